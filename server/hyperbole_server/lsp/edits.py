"""Getting an edit into the editor. None reaches a text that has changed since the edit was offered.

A follow-up request carries all that it needs, with a checksum of the text that it was made for.
"""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from .buffer import Buffer, Version
from .server import Server

STALE = "The text has changed since that rewrite was offered. Ask again."
Json = dict[str, Any]


def address(buffer: Buffer, version: Version, start: int, end: int) -> Json:
    return {"uri": buffer.uri, "checksum": version.checksum, "range": version.positions.lsp_range(start, end)}


def fresh(server: Server, data: Json) -> Buffer | None:
    """The buffer at an address, unless its text has changed; the writer is then told so."""
    buffer = server.buffers.get(data["uri"])
    if buffer and data.get("checksum", buffer.version.checksum) == buffer.version.checksum:
        return buffer
    server.tell(STALE)
    return None


def workspace_edit(server: Server, data: Json) -> Json | None:
    if not (buffer := fresh(server, data)):
        return None
    edits = data.get("edits") or [{"range": data["range"], "newText": data["newText"]}]
    if server.can("workspace.workspace_edit.document_changes"):
        document = {"uri": buffer.uri, "version": buffer.version.number}
        return {"documentChanges": [{"textDocument": document, "edits": edits}]}
    return {"changes": {buffer.uri: edits}}


def resolve(server: Server, action: types.CodeAction) -> types.CodeAction:
    if isinstance(action.data, dict) and "newText" in action.data:
        if not (edit := workspace_edit(server, action.data)):
            # VS Code takes this error for a cancellation and shows nothing, so `fresh` sends a message too.
            raise JsonRpcException(STALE, types.LSPErrorCodes.ContentModified)
        action.edit = server.typed(edit, types.WorkspaceEdit)
    return action


async def apply(server: Server, data: Json) -> None:
    if edit := workspace_edit(server, data):
        params = types.ApplyWorkspaceEditParams(server.typed(edit, types.WorkspaceEdit), "Hyperbole")
        await server.workspace_apply_edit_async(params)
