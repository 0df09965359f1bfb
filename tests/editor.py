"""An editor for tests and the benchmark: a real protocol client that starts `kubeheft server`."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.samples import tool

PATIENCE = 120  # seconds
CAPABLE = types.ClientCapabilities(
    types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
        inlay_hint=types.InlayHintWorkspaceClientCapabilities(refresh_support=True),
    ),
    types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    ),
)


class Editor:
    def __init__(self, root):
        self.root, self.client = root, LanguageClient("editor", "1")
        self.texts, self.versions = {}, defaultdict(int)
        self.published = defaultdict(list)  # by URI
        self.watchers, self.hint_refreshes, self.complaints = [], [], []
        self._news = asyncio.Event()

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published[params.uri].append(params)
            self._news.set()

        @self.client.feature(types.WINDOW_SHOW_MESSAGE)
        @self.client.feature(types.WINDOW_LOG_MESSAGE)
        def complain(params):
            self.complaints.append(params.message)

        @self.client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.watchers += [each["globPattern"] for each in params.registrations[0].register_options["watchers"]]

        @self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)
        def refresh(_):
            self.hint_refreshes.append(None)

    def uri(self, name):
        return (self.root / name).as_uri()

    def open(self, name, text=None):
        self.texts[name] = (self.root / name).read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(self.uri(name), "any", self.versions[name], self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, name, text):
        self.texts[name] = text
        self.versions[name] += 1
        version = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        whole = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [whole]))

    def replace(self, name, old, new):
        assert old in self.texts[name]
        self.change(name, self.texts[name].replace(old, new))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._id(name)))

    def save(self, name):
        (self.root / name).write_bytes(self.texts[name].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self._id(name)))

    def write_on_disk(self, name, text):
        (self.root / name).write_text(text)
        event = types.FileEvent(self.uri(name), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def next_diagnostics(self, name):
        """The first that are published for the latest text."""
        published = self.published[self.uri(name)]
        while not published or published[-1].version != self.versions[name]:
            self._news.clear()
            await asyncio.wait_for(self._news.wait(), PATIENCE)
        return published[-1].diagnostics

    async def diagnostics(self, name):
        """The last that were published, once the server has caught up. It answers for actions only then."""
        await self.actions(name, 0)
        return list(self.published[self.uri(name)][-1].diagnostics)

    async def found(self, name):
        return [f"{each.range.start.line + 1} {each.code}" for each in await self.diagnostics(name)]

    async def hover(self, name, line, character):
        params = types.HoverParams(self._id(name), types.Position(line, character))
        return await asyncio.wait_for(self.client.text_document_hover_async(params), PATIENCE)

    async def hints(self, name):
        params = types.InlayHintParams(self._id(name), types.Range(types.Position(0, 0), types.Position(99_999, 0)))
        return await asyncio.wait_for(self.client.text_document_inlay_hint_async(params), PATIENCE)

    async def actions(self, name, line, only=None):
        at = types.Range(types.Position(line, 0), types.Position(line, 0))
        params = types.CodeActionParams(self._id(name), at, types.CodeActionContext([], only))
        return await asyncio.wait_for(self.client.text_document_code_action_async(params), PATIENCE)

    def apply(self, name, action):
        """As an editor that counts in UTF-16 does."""
        [change] = action.edit.document_changes
        assert (change.text_document.uri, change.text_document.version) == (self.uri(name), self.versions[name])
        [edit] = change.edits
        lines = [line.decode().encode("utf-16-le") for line in self.texts[name].encode().splitlines(keepends=True)]
        start, end = (sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end))
        whole = b"".join(lines)
        self.change(name, whole[:start].decode("utf-16-le") + edit.new_text + whole[end:].decode("utf-16-le"))

    def _id(self, name):
        return types.TextDocumentIdentifier(self.uri(name))


@asynccontextmanager
async def editing(root, *flags, capabilities=CAPABLE, program=None):
    editor = Editor(root)
    await editor.client.start_io(program or tool("kubeheft"), "server", *flags, cwd=root)
    editor.process = editor.client._server
    try:
        await editor.client.initialize_async(types.InitializeParams(capabilities, root_uri=root.as_uri()))
        editor.client.initialized(types.InitializedParams())
        yield editor
        # A check that is under way ends with a request of the server's, whose answer must not follow the shutdown.
        await editor.actions("none", 0)
        assert not editor.complaints, editor.complaints
        await editor.client.shutdown_async(None)
        editor.client.exit(None)
        ending = await asyncio.wait_for(editor.process.wait(), PATIENCE), await editor.process.stderr.read()
        assert ending == (0, b""), ending
    finally:
        if editor.process.returncode is None:
            editor.process.kill()
        await editor.client.stop()
