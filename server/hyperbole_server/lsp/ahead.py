"""Making the rewrites for the flags at the cursor before they are asked for."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from heapq import nsmallest

from hyperbole_engine import Cancelled, Engine
from hyperbole_engine.control import Cancel
from hyperbole_engine.document import Document
from hyperbole_engine.flags import Flag
from hyperbole_engine.places import place_at
from hyperbole_engine.request import Request

from .buffer import Buffer
from .offers import Offers

NEAREST = 2  # Some editors never say where the cursor is, and the last edit is only a guess.


def _prepare(engine: Engine, offers: Offers, document: Document, flag: Flag, wish: Request, cancel: Cancel) -> bool:
    """False if it was interrupted."""
    place = place_at(document, flag.start, flag.start, flag, None, whole_sentence=False)
    with suppress(Cancelled):
        return not place or offers.has(place, wish) or offers.prepare(engine, document, place, wish, cancel)
    return False


def make_ahead(engine: Engine, offers: Offers, buffer: Buffer, wish: Request, is_wanted: Cancel) -> Iterator[None]:
    """A scan for the worker. An edit or a move of the cursor ends it, and what gives way to a request starts again."""
    version, cursor = buffer.version, buffer.focus
    if not (view := buffer.view_of(version)):
        return

    def outdated() -> bool:
        return buffer.version.text is not version.text or buffer.focus != cursor

    def must_stop(flag: Flag) -> bool:
        if buffer.version.text is version.text and flag.start <= buffer.focus <= flag.end:
            return False  # A request would be for these very rewrites.
        return outdated() or is_wanted()

    for flag in nsmallest(NEAREST, view.flags, key=lambda flag: max(flag.start - cursor, cursor - flag.end)):
        done = False
        while not done and not outdated():
            done = _prepare(engine, offers, view.document, flag, wish, partial(must_stop, flag))
            yield
