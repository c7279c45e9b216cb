"""The editor at the other end: what it can do, and telling it things."""

import asyncio
import sys
from collections.abc import Coroutine
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ..positions import Positions
from .transport import Protocol
from .worker import log_failure

T = TypeVar("T")


class Editor(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("hyperbole", version("hyperbole"), protocol_cls=Protocol)
        self._warned: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def can(self, capability: str) -> Any:
        return get_capability(self.client_capabilities, capability)

    def typed(self, data: Any, kind: type[T]) -> T:
        return self.protocol._converter.structure(data, kind)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"Hyperbole: {message}"))

    def warn(self, message: str) -> None:
        """Once for each message."""
        if message not in self._warned:
            self._warned.add(message)
            self.tell(message, types.MessageType.Warning)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if not isinstance(error, JsonRpcException) or error.code == types.ErrorCodes.InternalError:
            log_failure(sys.exception() or error)

    def positions(self, text: str) -> Positions:
        encoding = self.workspace.position_encoding
        return Positions(text, str(getattr(encoding, "value", encoding)))
