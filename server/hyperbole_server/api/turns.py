"""Requests take turns at the models, and those that have had the least time go first.

Each runs on a thread of its own, and waits for its turn wherever the engine polls for cancellation.
"""

import asyncio
import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from hyperbole_engine.control import Cancel, stop_if

T = TypeVar("T")
SLICE = 0.05  # Seconds. A request falls back in the queue when it has had this long, and at each doubling.


@dataclass(eq=False)
class _Job:
    number: int
    used: float = 0.0
    resumed: float | None = None
    withdrawn: bool = False
    woken: threading.Event = field(default_factory=threading.Event)

    @property
    def rank(self) -> tuple[int, int]:
        return int(self.used / SLICE).bit_length(), self.number


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: set[_Job] = set()
        self._numbers = itertools.count()

    def _first(self) -> _Job | None:
        """Wakes the job whose turn it is. It need not wait for another's step to end."""
        first = min(self._jobs, key=lambda job: job.rank, default=None)
        if first:
            first.woken.set()
        return first

    def _wait(self, job: _Job) -> bool:
        """Returns whether the job has been withdrawn."""
        job.used += time.monotonic() - job.resumed if job.resumed else 0
        while True:
            with self._lock:
                job.woken.clear()
                if job.withdrawn or self._first() is job:
                    job.resumed = time.monotonic()
                    return job.withdrawn
            job.woken.wait()

    async def do(self, work: Callable[[Cancel], T]) -> T:
        """Cancelling the caller stops the work."""
        job, future = _Job(next(self._numbers)), Future[T]()

        def run() -> None:
            try:
                stop_if(lambda: self._wait(job))
                future.set_result(work(lambda: self._wait(job)))
            except Exception as error:
                future.set_exception(error)
            finally:
                with self._lock:
                    self._jobs.remove(job)
                    self._first()

        future.set_running_or_notify_cancel()
        with self._lock:
            self._jobs.add(job)
        threading.Thread(target=run, name="inference", daemon=True).start()
        try:
            return await asyncio.wrap_future(future)
        finally:
            with self._lock:
                job.withdrawn = True
                job.woken.set()
