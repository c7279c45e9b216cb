"""The one thread of the language server that runs the models. What someone has asked for goes ahead of any scan."""

import asyncio
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from hyperbole_engine.control import Cancel

T = TypeVar("T")


def log_failure(error: BaseException) -> None:
    """The traceback without the exception's message, which might quote the writer."""
    print("".join(traceback.format_tb(error.__traceback__)) + type(error).__name__, file=sys.stderr)


class Worker:
    def __init__(self) -> None:
        self._wake = threading.Condition()
        self._jobs: deque[Callable[[], None]] = deque()
        self._scans: dict[Hashable, Iterator[None]] = {}
        threading.Thread(target=self._run, name="inference", daemon=True).start()

    async def do(self, work: Callable[[Cancel], T]) -> T:
        """Cancelling the caller drops the work if it is waiting, and tells it to stop if it has begun."""
        future: Future[T] = Future()
        withdrawn = threading.Event()

        def job() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(withdrawn.is_set))
                except Exception as error:
                    future.set_exception(error)

        with self._wake:
            self._jobs.append(job)
            self._wake.notify()
        try:
            return await asyncio.wrap_future(future)
        finally:
            withdrawn.set()

    def is_wanted(self) -> bool:
        """Whether a request is waiting."""
        return bool(self._jobs)

    def scan(self, key: Hashable, steps: Iterator[None] | None, last: bool = False) -> None:
        """Replace the scan under `key`, or with None just drop it. The newest runs first, unless it is `last`."""
        with self._wake:
            self._scans.pop(key, None)
            if steps:
                self._scans = {key: steps} | self._scans if last else self._scans | {key: steps}
                self._wake.notify()

    def _run(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._jobs or self._scans)
                job = self._jobs.popleft() if self._jobs else None
                newest = None if job else next(reversed(self._scans.items()))
            if job:
                job()
            elif newest:
                self._step(*newest)

    def _step(self, key: Hashable, steps: Iterator[None]) -> None:
        try:
            next(steps)
            return
        except StopIteration:
            pass
        except Exception as error:
            log_failure(error)
        with self._wake:
            if self._scans.get(key) is steps:
                del self._scans[key]
