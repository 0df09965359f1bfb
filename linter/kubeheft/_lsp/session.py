"""What is known of the open files, kept up to date as they and the disk change."""

import asyncio
import os
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from kubeheft._errors import InputError
from kubeheft._findings import Severity
from kubeheft._lsp.diagnostics import diagnostics, failure
from kubeheft._lsp.documents import Buffer, Document
from kubeheft._lsp.worker import Outdated, Worker
from kubeheft._project.kinds import kind_by_name
from kubeheft._project.reading import SIZE_LIMIT, as_saved
from kubeheft._project.workspace import Workspace
from kubeheft._run.check import Outcome
from kubeheft._run.inventory import Inventory
from kubeheft._run.open_files import OpenFiles
from kubeheft._settings.resolver import Flags


class Session:
    def __init__(self, server: LanguageServer, flags: Flags, least: Severity) -> None:
        self._server, self._least = server, least
        self._files, self._worker = OpenFiles(flags), Worker()
        self._buffers: dict[str, Buffer] = {}  # by path
        self._checked: dict[str, tuple[Document, Outcome]] = {}  # by URI
        self._inventories: dict[tuple[Path, ...], Inventory] = {}  # by the project's root
        self._checking: asyncio.Task[None] | None = None
        self._pricing = asyncio.Lock()

    def refresh(self) -> None:
        """Checks all open files again, as a change to any file may bear on them."""
        self._worker.outdate()
        if not self._checking or self._checking.done():
            self._checking = asyncio.create_task(self._check())

    async def checked(self, uri: str) -> tuple[Document, Outcome] | None:
        """It waits for the check of the latest change."""
        while self._checking and not self._checking.done():
            await asyncio.shield(self._checking)
        return self._checked.get(uri)

    async def priced(self, uri: str) -> tuple[Document, Inventory] | None:
        async with self._pricing:
            while known := await self.checked(uri):
                document, outcome = known
                project = outcome.survey.found.roots
                with suppress(Outdated):
                    if project not in self._inventories:
                        self._inventories[project] = await self._worker.run(partial(self._files.price, outcome))
                    return document, self._inventories[project]
        return None

    async def _check(self) -> None:
        results: dict[str, Outcome | InputError] | None = None
        while results is None:
            self._buffers = self._open_buffers()
            texts = {path: buffer.text for path, buffer in self._buffers.items()}
            try:
                results = await self._worker.run(partial(self._files.check, texts))
            except Outdated:
                self._worker.tidy_up()
            except Exception as error:  # the server must outlive it, and the user must hear of it
                self._server.window_log_message(types.LogMessageParams(types.MessageType.Error, traceback.format_exc()))
                results = dict.fromkeys(texts, InputError(f"{error!r}; please report this, with the server's log"))
        self._checked, self._inventories = {}, {}
        for path, result in results.items():
            self._publish(path, result)
        if get_capability(self._server.client_capabilities, "workspace.inlay_hint.refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)  # an editor only asks again for the file that changed
        self._worker.tidy_up()

    def _publish(self, path: str, result: Outcome | InputError) -> None:
        uri, version, _ = self._buffers[path]
        if isinstance(result, InputError):
            found = [failure(f"cannot run: {result}")]
        else:
            document = Document(path, self._buffers, result.survey, self._server.workspace.position_codec)
            self._checked[uri] = document, result.at_least(self._least)
            if document.is_half_typed:
                return  # the editor keeps the last findings, and moves them with the text
            found = diagnostics(*self._checked[uri])
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def _open_buffers(self) -> dict[str, Buffer]:
        """Those of files that kubeheft reads. One outside the editor's folders is some library's."""
        editor, disk, buffers = self._server.workspace, Workspace(), {}
        uris = filter(None, [*(folder.uri for folder in editor.folders.values()), editor.root_uri])
        folders = [disk.locate(Path(folder)) for folder in map(to_fs_path, uris) if folder]
        for document in editor.text_documents.values():
            name = to_fs_path(document.uri) or ""
            if not name or "\0" in name or not (kind_by_name(os.path.basename(name)) or disk.is_source(name)):
                continue
            path = disk.locate(Path(name))
            if (not folders or any(map(path.is_relative_to, folders))) and len(document.source) <= SIZE_LIMIT:
                buffers[str(path)] = Buffer(document.uri, document.version, as_saved(name, document.source))
        return buffers
