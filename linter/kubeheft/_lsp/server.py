"""Answers the editor's messages."""

import gc
import signal
import sys
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from kubeheft import __version__
from kubeheft._findings import Severity
from kubeheft._lsp import prices
from kubeheft._lsp.actions import FIX_ALL, code_actions
from kubeheft._lsp.session import Session
from kubeheft._settings.resolver import Flags

_WATCHED = ("**/*.{go,py,mod,work,toml,cfg,json,yaml,yml,tpl,sh}", "**/*Dockerfile*", "**/{Makefile,.gitignore}")


def serve(flags: Flags, least: Severity) -> bool:
    """Runs until the editor ends it, and tells whether that asked it to shut down first."""
    # Whole texts are asked for, as pygls counts lines differently from editors where one holds a form feed.
    server = LanguageServer("kubeheft", __version__, types.TextDocumentSyncKind.Full)
    session, was_shut_down = Session(server, flags, least), False

    def can(capability: str) -> object:
        return get_capability(server.client_capabilities, capability)

    @server.feature(types.INITIALIZED)
    def watch_files(_: types.InitializedParams) -> None:
        if can("workspace.did_change_watched_files.dynamic_registration"):
            options = types.DidChangeWatchedFilesRegistrationOptions(list(map(types.FileSystemWatcher, _WATCHED)))
            watching = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([watching]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def refresh(_: Any) -> None:
        session.refresh()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def close(closed: types.DidCloseTextDocumentParams) -> None:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(closed.text_document.uri, []))
        session.refresh()

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(asked: types.HoverParams) -> types.Hover | None:
        is_plain = can("text_document.hover.content_format") in (None, [types.MarkupKind.PlainText])
        form = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
        known = await session.priced(asked.text_document.uri)
        return known and prices.hover(*known, asked.position, form)

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(asked: types.InlayHintParams) -> list[types.InlayHint]:
        known = await session.priced(asked.text_document.uri)
        return prices.inlay_hints(*known, asked.range) if known else []

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix, FIX_ALL]))
    async def actions(asked: types.CodeActionParams) -> list[types.CodeAction]:
        known = await session.checked(asked.text_document.uri)
        takes_versions = bool(can("workspace.workspace_edit.document_changes"))
        return code_actions(*known, asked, takes_versions) if known and not known[0].is_half_typed else []

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        nonlocal was_shut_down
        was_shut_down = True

    gc.freeze()  # so that collecting after each edit need not look at the libraries
    for ending in (signal.SIGINT, signal.SIGTERM):  # a handler would wait for the thread that reads the input
        signal.signal(ending, signal.SIG_DFL)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes it
        server.start_io(stdout=output)
    return was_shut_down
