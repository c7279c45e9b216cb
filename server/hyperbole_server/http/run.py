"""Running the HTTP server: it listens at once, loads the models behind /readyz, and drains on SIGTERM."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from hyperbole_engine import Engine, InputError

from .app import Service, create
from .guard import Access

DRAIN_SECONDS = 60
HEADER_SECONDS = 10


class _Impatient(H11Protocol):
    """Closes a connection whose next request does not finish its headers. uvicorn would wait for ever."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._deadline: asyncio.TimerHandle | None = None
        self._expect_headers()

    def on_response_complete(self) -> None:
        self._expect_headers()
        super().on_response_complete()

    def _expect_headers(self) -> None:
        def close_if_idle(last: object) -> None:
            if self.cycle is last:
                self.transport.close()

        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(HEADER_SECONDS, close_if_idle, self.cycle)


def serve(host: str, port: int, access: Access, max_queue: int, load: Callable[[], Engine]) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host} port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms for an ACK.
    sys.setswitchinterval(0.0005)  # So that a short request never waits long for a thread that has a long one.
    service = Service(max_queue)
    # No access log: a mistaken caller might put text in the address.
    config = uvicorn.Config(
        create(service, access),
        http=_Impatient,
        access_log=False,
        log_level="warning",
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)

    def start(_: object) -> None:
        try:
            engine = load()
            engine.warm_up()
            service.engine = engine
        finally:
            server.should_exit = server.should_exit or not service.engine
            service.loading_over.set()

    async def main() -> None:
        loading = asyncio.create_task(service.turns.do(start))
        await server.serve([listener])
        await loading  # Only a failure to load gets here; this raises it.

    for number in (signal.SIGTERM, signal.SIGINT):
        # uvicorn drains, then passes the signal on to this. The inference thread may still be loading.
        signal.signal(number, lambda *_: os._exit(0))
    print(
        f"Hyperbole is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/",
        file=sys.stderr,
        flush=True,
    )
    asyncio.run(main())
