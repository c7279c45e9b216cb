"""Loading the models behind the protocol, with progress, and again after a failure."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hyperbole_engine import Engine, HyperboleError

from .editor import Editor
from .worker import Worker


class Loader:
    def __init__(
        self, editor: Editor, worker: Worker, open_engine: Callable[..., Engine], ready: Callable[[Engine], None]
    ) -> None:
        self.engine: Engine | None = None
        self._editor, self._worker, self._open, self._ready = editor, worker, open_engine, ready
        self._task: asyncio.Task[None] | None = None
        self._installing = False
        self._token: str | None = None
        self._last = ("", -1)

    def start(self) -> None:
        """Does nothing if the models are loaded or loading."""
        if not self.engine and (not self._task or self._task.done()):
            self._task = asyncio.create_task(self._load())

    async def wait(self) -> Engine | None:
        """Waits for a load from disk, but not for a download."""
        self.start()
        while self._task and not self._task.done() and not self._installing:
            await asyncio.wait([self._task], timeout=0.2)
        return self.engine

    async def _load(self) -> None:
        loop = asyncio.get_running_loop()

        def progress(task: str, done: int, total: int) -> None:
            state = task, 100 * done // total if total else 0
            if state != self._last:
                self._last = state
                loop.call_soon_threadsafe(self._report, *state)

        def load(_: object) -> Engine:
            engine = self._open(progress=progress)
            engine.fetch_all()
            engine.score("Ready. Set.")
            return engine

        try:
            self.engine = await self._worker.do(load)
            self._ready(self.engine)
        except Exception as error:
            cause = str(error) if isinstance(error, HyperboleError) else f"the models did not load: {error!r}"
            self._editor.tell(f"{cause}. It tries again when you save or open a file.", types.MessageType.Error)
        finally:
            self._send({"kind": "end"})
            self._installing, self._token, self._last = False, None, ("", -1)

    def _report(self, task: str, percentage: int) -> None:
        if not self._installing:
            self._installing = True
            if self._editor.can("window.work_done_progress"):
                self._editor.spawn(self._begin())
            else:
                self._editor.tell("Setting up its models. This happens once, and may download 1.2 GB.")
        self._send({"kind": "report", "message": task, "percentage": percentage})

    async def _begin(self) -> None:
        token = str(uuid.uuid4())
        with suppress(JsonRpcException):
            await self._editor.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
            if self._installing:
                self._token = token
                self._send({"kind": "begin", "title": "Hyperbole", "message": self._last[0], "percentage": 0})

    def _send(self, value: dict[str, Any]) -> None:
        if self._token:
            self._editor.protocol.send_plain(types.PROGRESS, {"token": self._token, "value": value})
