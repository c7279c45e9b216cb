"""Rewriting a selection or a whole document, as one edit of the editor's and so one step of undo."""

import asyncio
import threading
import uuid
from contextlib import suppress
from dataclasses import replace

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hyperbole_engine import Cancelled, Revision
from hyperbole_engine.control import Cancel

from . import edits
from .edits import Json
from .server import Server


class _Bar:
    """A progress bar with a button to cancel, where the editor has them."""

    def __init__(self, server: Server) -> None:
        self.cancelled = threading.Event()
        self._server, self._token, self._loop = server, "", asyncio.get_running_loop()
        self._last = "", 0

    async def begin(self) -> None:
        if self._server.can("window.work_done_progress"):
            with suppress(JsonRpcException):
                await self._server.work_done_progress.create_async(token := str(uuid.uuid4()))
                self._token = token
                self._server.work_done_progress.begin(
                    token, types.WorkDoneProgressBegin("Hyperbole", cancellable=True, percentage=0)
                )
                self._server.work_done_progress.tokens[token].add_done_callback(lambda _: self.cancelled.set())

    def report(self, task: str, done: int, total: int) -> None:
        """From the inference thread."""
        if self._token and (state := (task, 100 * done // total)) != self._last:
            self._last, value = state, types.WorkDoneProgressReport(cancellable=True, message=task, percentage=state[1])
            self._loop.call_soon_threadsafe(self._server.work_done_progress.report, self._token, value)

    def end(self) -> None:
        if self._token:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())


def _summary(revision: Revision) -> str:
    left = ", ".join(f"“{item.phrase[:40]}” ({item.reason})" for item in revision.left[:3])
    more = f" and {len(revision.left) - 3} more" if len(revision.left) > 3 else ""
    made = f"{len(revision.edits) or 'No'} edit{'s' * (len(revision.edits) != 1)}."
    return f"{made} Left for you: {left}{more}." if left else made


async def rewrite(server: Server, data: Json) -> None:
    """An empty range stands for the document."""
    buffer, engine = edits.fresh(server, data), await server.loader.wait()
    if not buffer or not engine:
        return server.tell("The models are not ready yet.") if buffer else None
    version, settings, bar = buffer.version, server.preferences(buffer), _Bar(server)
    start, end = version.positions.offsets(server.typed(data["range"], types.Range))
    request = replace(server.wish(buffer), level="plain" if data.get("down", True) else settings.level)
    policy = replace(settings, flag="both", density="all" if request.level == "plain" else settings.density)

    def work(cancel: Cancel) -> Revision:
        def stopped() -> bool:
            return cancel() or bar.cancelled.is_set() or buffer.version.text is not version.text

        reviser = engine.reviser(buffer.parsed(engine, version, settings).document, policy, request)
        return reviser.revise(*((start, end) if end > start else (0, len(version.text))), stopped, bar.report)

    await bar.begin()
    try:
        revision = await server.worker.do(work)
    except Cancelled:
        return None if bar.cancelled.is_set() else server.tell(edits.STALE)
    finally:
        bar.end()
    changes = [{"range": version.positions.lsp_range(e.start, e.end), "newText": e.replacement} for e in revision.edits]
    if changes:
        await edits.apply(server, edits.address(buffer, version, start, end) | {"edits": changes})
    server.tell(_summary(revision))
