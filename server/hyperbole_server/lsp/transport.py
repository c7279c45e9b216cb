"""pygls on standard input and output, without the habits that hurt a long-running prose server."""

import asyncio
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, BinaryIO

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcParseError
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

PARENT_POLL = 2.0  # Seconds.
_SYNC = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class Protocol(LanguageServerProtocol):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # pygls's own copy of a document splits lines wrongly, and reads unopened ones from disk.
        for method in (*_SYNC, types.WORKSPACE_EXECUTE_COMMAND, types.EXIT):
            del self.fm.builtin_features[method]

    def _execute_handler(self, msg_id: Any, handler: Any, callback: Any, args: Any = None, kwargs: Any = None) -> None:
        def finish(future: Any) -> None:
            self._request_futures.pop(msg_id, None)  # pygls would keep one for each notification.
            callback(future)

        super()._execute_handler(msg_id, handler, finish, args, kwargs)

    def receive(self, body: bytes) -> None:
        """Every request gets an answer, a malformed one too."""
        try:
            data = json.loads(body)
            method, request_id = data.get("method"), data.get("id")
        except (ValueError, AttributeError, RecursionError):
            self._refuse(None, JsonRpcParseError())
            return
        if method == types.EXIT:
            self.end()
        try:
            if self._shutdown and method:
                raise JsonRpcException("the server is shutting down", types.ErrorCodes.InvalidRequest)
            if self._workspace is None and method not in (None, types.INITIALIZE):
                raise JsonRpcException("initialize comes first", types.ErrorCodes.ServerNotInitialized)
            self.handle_message(self.structure_message({"jsonrpc": self.VERSION, **data}))
        except JsonRpcException as error:
            if method and request_id is not None:
                malformed = error.code in (JsonRpcInvalidParams.CODE, types.ErrorCodes.InternalError)
                self._refuse(request_id, JsonRpcInvalidParams(f"malformed params for {method}") if malformed else error)

    def _refuse(self, request_id: Any, error: JsonRpcException) -> None:
        self._send_data(
            {
                "jsonrpc": self.VERSION,
                "id": request_id,
                "error": {"code": error.code, "message": error.message},
            }
        )

    def send_plain(self, method: str, params: dict[str, Any]) -> None:
        """A notification that is already plain data: converting thousands of typed objects takes too long."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def end(self) -> None:
        """At once, whatever the inference thread is doing."""
        os._exit(0 if self._shutdown else 1)


def watch_parent(pid: int | None, end: Callable[[], None]) -> None:
    """An editor that is killed may leave the pipe open in a child of its own."""

    def watch(parent: psutil.Process) -> None:
        try:
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(PARENT_POLL)
        except psutil.AccessDenied:
            return
        except psutil.NoSuchProcess:
            pass
        end()

    if pid and psutil.pid_exists(pid):  # If not, the editor is outside this container.
        threading.Thread(target=watch, args=(psutil.Process(pid),), daemon=True).start()


def _read_messages(stream: BinaryIO, deliver: Callable[[bytes], object]) -> None:
    length = 0
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length and not line.strip():
            deliver(stream.read(length))
            length = 0


async def serve(server: LanguageServer, out: BinaryIO) -> None:
    protocol, loop = server.protocol, asyncio.get_running_loop()
    assert isinstance(protocol, Protocol)
    logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)  # It logs whole messages.
    sys.setswitchinterval(0.0005)  # So that an answer never waits long for the thread that scans.
    protocol.set_writer(StdoutWriter(out))
    await asyncio.to_thread(
        _read_messages, sys.stdin.buffer, lambda body: loop.call_soon_threadsafe(protocol.receive, body)
    )
    protocol.end()
