"""The process that a browser starts. Each message is JSON after its length in four bytes; none is logged or kept.

In: `{"id", "route", "body"}` with a body as for HTTP, or `{"cancel": id}`.
Out: `{"id", "answer"}` or `{"id", "error"}`, and `{"state", "detail"}` whenever the engine's state changes.
"""

import asyncio
import json
import os
import struct
import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NoReturn

from pydantic import ValidationError

from hyperbole_engine import Engine, HyperboleError

from ..api.schema import Question, RewriteRequest, ScoreRequest, SuggestRequest
from ..api.turns import Turns

ROUTES: dict[str, type[Question]] = {"score": ScoreRequest, "suggest": SuggestRequest, "rewrite": RewriteRequest}
LENGTH = struct.Struct("=I")
MAX_MESSAGE = 1 << 20  # Bytes. A browser drops a host that sends more.
MAX_QUEUE = 64


def _messages(stream: BinaryIO) -> Iterator[bytes]:
    while len(head := stream.read(LENGTH.size)) == LENGTH.size:
        yield stream.read(LENGTH.unpack(head)[0])


def _cause(error: Exception) -> str:
    """Another error's own words might quote the writer."""
    if isinstance(error, ValidationError):
        return f"the request cannot be used: {error.errors()[0]['msg']}"
    return str(error) if isinstance(error, HyperboleError) else f"an unexpected {type(error).__name__}"


def _end(status: int = 0) -> NoReturn:
    """At once, whatever the other threads are doing."""
    os._exit(status)


class Host:
    def __init__(self, out: BinaryIO, open_engine: Callable[..., Engine], idle_seconds: float) -> None:
        self._out, self._open, self._idle_seconds = out, open_engine, idle_seconds
        self._turns, self._sending = Turns(), threading.Lock()
        self._requests: dict[object, asyncio.Task[None]] = {}
        self._idle: asyncio.TimerHandle | None = None
        self._state: dict[str, str] = {}
        self._engine = asyncio.create_task(self._load())

    def _send(self, message: dict[str, Any]) -> None:
        data = json.dumps(message, separators=(",", ":")).encode()
        if len(data) > MAX_MESSAGE:
            return self._send({"id": message["id"], "error": "this text has too many sentences"})
        with self._sending:
            self._out.write(LENGTH.pack(len(data)) + data)
            self._out.flush()

    def _become(self, state: str, detail: str = "") -> None:
        if self._state != (now := {"state": state, "detail": detail}):
            self._state = now
            self._send(now)

    def _progress(self, task: str, done: int, total: int) -> None:
        self._become("downloading", f"{task}: {100 * done // total}%" if total else task)

    async def _load(self) -> Engine:
        def load() -> Engine:
            engine = self._open(progress=self._progress)
            engine.warm_up()
            return engine

        try:
            engine = await asyncio.to_thread(load)
        except Exception as error:
            self._become("failed", _cause(error))
            _end(2)
        self._become("ready")
        self._wait_for_more()
        return engine

    def _wait_for_more(self) -> None:
        if self._idle:
            self._idle.cancel()
        if not self._requests and self._state.get("state") == "ready":
            self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, _end)

    async def _answer(self, number: object, route: str, body: object) -> None:
        try:
            question = ROUTES[route].model_validate(body)
            engine = await asyncio.shield(self._engine)
            self._send({"id": number, "answer": await self._turns.do(lambda cancel: question.answer(engine, cancel))})
        except Exception as error:
            self._send({"id": number, "error": _cause(error)})

    def _finished(self, number: object) -> None:
        self._requests.pop(number, None)
        self._wait_for_more()

    def receive(self, data: bytes) -> None:
        match json.loads(data):
            case {"cancel": int(number)}:
                if number in self._requests:
                    self._requests[number].cancel()
            case {"id": int(number)} if len(self._requests) >= MAX_QUEUE:
                self._send({"id": number, "error": "the engine is busy"})
            case {"id": int(number), "route": str(route), "body": body} if route in ROUTES:
                self._requests[number] = task = asyncio.create_task(self._answer(number, route, body))
                task.add_done_callback(lambda _: self._finished(number))
                self._wait_for_more()
            case {"id": int(number)}:
                self._send({"id": number, "error": "the engine does not know this request; upgrade Hyperbole"})


async def serve(source: BinaryIO, out: BinaryIO, open_engine: Callable[..., Engine], idle_seconds: float) -> None:
    """Until the browser closes the pipe, or nothing has been asked for `idle_seconds`."""
    host, loop = Host(out, open_engine, idle_seconds), asyncio.get_running_loop()

    def listen() -> None:
        for data in _messages(source):
            loop.call_soon_threadsafe(host.receive, data)

    await asyncio.to_thread(listen)
    _end()
