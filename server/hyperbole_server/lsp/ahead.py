"""Making the rewrites for the flags at the cursor before they are asked for."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import nsmallest

from hyperbole_engine import Cancelled, Engine
from hyperbole_engine.control import Cancel
from hyperbole_engine.places import place_at
from hyperbole_engine.request import Request

from .buffer import Buffer
from .offers import Offers

NEAREST = 2  # Some editors never say where the cursor is, and the last edit is only a guess.


def make_ahead(engine: Engine, offers: Offers, buffer: Buffer, wish: Request, give_way: Cancel) -> Iterator[None]:
    """A scan for the worker. What has to give way to a request starts again after it; an edit ends it."""
    version, cursor = buffer.version, buffer.focus
    if not (view := buffer.view_of(version)):
        return

    def outdated() -> bool:
        return buffer.version.text is not version.text

    for flag in nsmallest(NEAREST, view.flags, key=lambda flag: max(flag.start - cursor, cursor - flag.end)):
        place = place_at(view.document, flag.start, flag.start, flag, None, whole_sentence=False)
        done = False
        while place and not done and not outdated():
            with suppress(Cancelled):
                done = offers.has(place, wish) or offers.prepare(
                    engine, view.document, place, wish, lambda: outdated() or give_way()
                )
            yield
