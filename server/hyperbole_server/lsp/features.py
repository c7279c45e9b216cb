"""One handler for each protocol feature."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from hyperbole_engine import Engine
from hyperbole_engine.document import format_of
from hyperbole_engine.flags import flags

from ..ignores import PROJECT_IGNORES
from ..settings import NAMES, PROJECT_FILE
from . import actions, commands, edits
from .buffer import Buffer, Version, apply_changes
from .hover import describe
from .server import Server
from .transport import watch_parent


def initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.push_settings(params.initialization_options)
    watch_parent(params.process_id, ls.protocol.end)


def initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.loader.start()
    if ls.can("workspace.configuration"):
        ls.spawn(ls.pull_settings())
    if ls.can("workspace.did_change_watched_files.dynamic_registration"):
        options = {"watchers": [{"globPattern": f"**/{name}"} for name in (PROJECT_FILE, PROJECT_IGNORES)]}
        ls.client_register_capability(
            types.RegistrationParams(
                [types.Registration("settings", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)]
            )
        )


def did_change_configuration(ls: Server, params: types.DidChangeConfigurationParams) -> None:
    settings = params.settings
    if isinstance(settings, dict) and ("hyperbole" in settings or settings.keys() & {*NAMES, "formats"}):
        ls.push_settings(settings)
    elif ls.can("workspace.configuration"):
        ls.spawn(ls.pull_settings())


def did_change_watched_files(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.rescan_all()


def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if item.uri.startswith(("git:", "gitlens:")):  # The old side of a diff would be listed as a file of its own.
        return
    path = to_fs_path(item.uri) if item.uri.startswith("file:") else None
    folder = Path(path).parent if path else Path(ls.workspace.root_path) if ls.workspace.root_path else None
    format_name = (
        format_of(item.uri.partition("?")[0], str(getattr(item.language_id, "value", item.language_id))) or "text"
    )
    ls.stop_scanning(item.uri)
    ls.buffers[item.uri] = Buffer(item.uri, format_name, folder, Version(item.version, ls.positions(item.text)))
    ls.loader.start()
    ls.note_cursor(ls.buffers[item.uri], 0)
    ls.rescan(ls.buffers[item.uri])


def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if not (buffer := ls.buffers.get(params.text_document.uri)):
        return
    positions, start, new, removed = apply_changes(buffer.version.positions, params.content_changes)
    cursor = start + len(new)
    mid_word = max(len(new), removed) == 1 and positions.text[cursor - 1 : cursor].isalnum()
    buffer.version, buffer.deleted = Version(params.text_document.version, positions, cursor, mid_word), False
    ls.note_cursor(buffer, start)
    ls.offers.note_accepted(positions.text, cursor)
    ls.edited(buffer)


def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if buffer := ls.buffers.get(params.text_document.uri):
        buffer.deleted = False
    ls.loader.start()
    ls.rescan_all()  # The project file may have changed, unannounced.


def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.stop_scanning(params.text_document.uri)
    ls.buffers.pop(params.text_document.uri, None)
    ls.publish(params.text_document.uri, None, [])


def did_delete_files(ls: Server, params: types.DeleteFilesParams) -> None:
    for uri in [uri for uri in ls.buffers if any(f"{uri}/".startswith(f"{file.uri}/") for file in params.files)]:
        ls.buffers[uri].deleted = True
        ls.stop_scanning(uri)
        ls.publish(uri, None, [])


def hover(ls: Server, params: types.HoverParams) -> dict[str, Any] | None:
    buffer = ls.buffers.get(params.text_document.uri)
    if not buffer or not (view := buffer.view_of(buffer.version)):
        return None
    offset = buffer.version.positions.offset(params.position.line, params.position.character)
    ls.note_cursor(buffer, offset)
    if not (item := next(view.document.judged(offset, offset), None)):
        return None
    every = replace(ls.preferences(buffer), flag="both", density="all")
    found = [flag for flag in flags(view.document, every, offset, offset) if flag.sentence == item.sentence]
    markdown = types.MarkupKind.Markdown in (ls.can("text_document.hover.content_format") or ())
    contents = {"kind": "markdown" if markdown else "plaintext", "value": describe(item, found, markdown)}
    return {"contents": contents, "range": buffer.version.positions.lsp_range(*item.sentence.to_source())}


async def code_action(ls: Server, params: types.CodeActionParams) -> list[Any]:
    return await actions.code_action(ls, params)


def code_action_resolve(ls: Server, action: types.CodeAction) -> types.CodeAction:
    return edits.resolve(ls, action)


async def execute_command(ls: Server, params: types.ExecuteCommandParams) -> Any:
    return await commands.execute(ls, params)


def create(open_engine: Callable[..., Engine]) -> Server:
    server = Server(open_engine)
    everything = types.FileOperationRegistrationOptions([types.FileOperationFilter(types.FileOperationPattern("**"))])
    features: list[tuple[str, Any, Any]] = [
        (types.INITIALIZE, initialize, None),
        (types.INITIALIZED, initialized, None),
        (types.WORKSPACE_DID_CHANGE_CONFIGURATION, did_change_configuration, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, did_change_watched_files, None),
        (types.WORKSPACE_DID_DELETE_FILES, did_delete_files, everything),
        (types.TEXT_DOCUMENT_DID_OPEN, did_open, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, did_change, None),
        (types.TEXT_DOCUMENT_DID_SAVE, did_save, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, did_close, None),
        (types.TEXT_DOCUMENT_HOVER, hover, None),
        (
            types.TEXT_DOCUMENT_CODE_ACTION,
            code_action,
            types.CodeActionOptions([*actions.KINDS, actions.WHOLE], resolve_provider=True),
        ),
        (types.CODE_ACTION_RESOLVE, code_action_resolve, None),
        (types.WORKSPACE_EXECUTE_COMMAND, execute_command, None),
    ]
    for method, handler, options in features:
        server.feature(method, options)(handler)
    for command in commands.COMMANDS:
        server.command(command)(execute_command)  # Only so that pygls lists it among the capabilities.
    return server
