"""The rewrites that an editor lists at a place, kept so that they outlive edits elsewhere."""

from collections import OrderedDict
from dataclasses import dataclass, field

from hyperbole_engine import Engine, Level, Suggestion
from hyperbole_engine.control import Cancel
from hyperbole_engine.places import Place
from hyperbole_engine.request import MAX_AVOID, Request

from ..settings import Settings

MOST = 5
CACHED = 200
UPWARD: tuple[Level, ...] = ("mild", "strong", "absurd")


@dataclass(frozen=True)
class Offer:
    """`new_text` takes the place of the document's `start` to `end`."""

    level: Level
    phrase: str
    replacement: str
    start: int
    end: int
    new_text: str

    @property
    def title(self) -> str:
        return f"“{self.phrase}” → “{self.replacement}” ({'tone down' if self.level == 'plain' else self.level})"


@dataclass(frozen=True)
class _Made:
    suggestions: list[tuple[Level, Suggestion]] = field(default_factory=list)
    seen: tuple[str, ...] = ()  # These replacements, and those that "More suggestions…" has pushed out.


def _offers(place: Place, made: _Made) -> list[Offer]:
    sentence = place.at.sentence
    edits = ((level, s, sentence.edit(s.start, s.end, s.replacement)) for level, s in made.suggestions)
    return [Offer(level, sentence.text[s.start : s.end], s.replacement, *edit) for level, s, edit in edits if edit]


def _mixed_levels(
    engine: Engine, place: Place, settings: Settings, seen: tuple[str, ...], cancel: Cancel
) -> list[tuple[Level, Suggestion]]:
    """Most at the preferred level, and one at each of the others."""
    made: list[tuple[Level, Suggestion]] = []

    def add(level: Level, n: int, quick: bool = False) -> None:
        banned = (*settings.avoid, *seen, *(s.replacement for _, s in made))[-MAX_AVOID:]
        made.extend((level, s) for s in engine.rewrites_at(place, Request(level, n, banned, quick=quick), cancel))

    if place.direction == "down":
        add("plain", MOST)
        return made
    add(settings.level, MOST - 2)
    for other in [level for level in UPWARD if level != settings.level][: len(made) - 1 if made else 1]:
        add(other, 1, quick=True)
    return made


class Offers:
    def __init__(self) -> None:
        self._made: OrderedDict[object, _Made] = OrderedDict()

    def cached(self, place: Place, settings: Settings) -> list[Offer] | None:
        if place.obstacle:  # A neighbour may have changed since.
            return []
        made, request = self._made.get(_key(place, settings)), Request(avoid=settings.avoid[-MAX_AVOID:])
        return (
            _offers(place, made) if made and all(request.allows(s.replacement) for _, s in made.suggestions) else None
        )

    def make(self, engine: Engine, place: Place, settings: Settings, more: bool, cancel: Cancel) -> list[Offer]:
        """With `more`, new ones take the place of those offered so far, until there are no others."""
        if not more and (offers := self.cached(place, settings)) is not None:
            return offers
        seen = self._made.get(_key(place, settings), _Made()).seen if more else ()
        suggestions = _mixed_levels(engine, place, settings, seen, cancel)
        if more and not suggestions:
            return []
        self._made[_key(place, settings)] = made = _Made(suggestions, (*seen, *(s.replacement for _, s in suggestions)))
        while len(self._made) > CACHED:
            self._made.popitem(last=False)
        return _offers(place, made)


def _key(place: Place, settings: Settings) -> object:
    return place.masks, place.direction, settings.level
