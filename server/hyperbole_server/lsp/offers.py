"""The rewrites that an editor lists at a place, kept so that they outlive edits elsewhere."""

from collections import OrderedDict, deque
from dataclasses import dataclass, field, replace

from hyperbole_engine import Engine, Level, Suggestion
from hyperbole_engine.control import Cancel
from hyperbole_engine.document import Document
from hyperbole_engine.places import Place
from hyperbole_engine.request import MAX_AVOID, Request

MOST = 5
CACHED = 200
RECENT = 30
UPWARD: tuple[Level, ...] = ("mild", "strong", "absurd")


@dataclass(frozen=True)
class Offer:
    """`new_text` takes the place of the document's `start` to `end`."""

    note: str
    phrase: str
    replacement: str
    start: int
    end: int
    new_text: str

    @property
    def title(self) -> str:
        return f"“{self.phrase}” → “{self.replacement}” ({self.note})"


@dataclass(frozen=True)
class _Made:
    suggestions: list[tuple[Level, Suggestion]] = field(default_factory=list)
    seen: tuple[str, ...] = ()  # These replacements, and those that "More suggestions…" has pushed out.


def _note(place: Place, level: Level, suggestion: Suggestion) -> str:
    notes = "tone down" if level == "plain" else level, "yours" if suggestion.source == "own" else None, place.warning
    return "; ".join(filter(None, notes))


def _offers(place: Place, made: _Made) -> list[Offer]:
    sentence = place.at.sentence
    edits = ((level, s, sentence.edit(s.start, s.end, s.replacement)) for level, s in made.suggestions)
    return [
        Offer(_note(place, level, s), sentence.text[s.start : s.end], s.replacement, *edit)
        for level, s, edit in edits
        if edit
    ]


def _mixed_levels(
    engine: Engine, document: Document, place: Place, wish: Request, cancel: Cancel
) -> list[tuple[Level, Suggestion]]:
    """Most at the preferred level, and one at each of the others."""
    made: list[tuple[Level, Suggestion]] = []

    def add(level: Level, n: int, quick: bool = False) -> None:
        banned = (*wish.avoid, *(s.replacement for _, s in made))[-MAX_AVOID:]
        request = replace(wish, level=level, n=n, avoid=banned, quick=quick)
        made.extend((level, s) for s in engine.rewrites_at(document, place, request, cancel))

    if place.direction == "down":
        add("plain", MOST)
        return made
    add(wish.level, MOST - 2)
    for other in [level for level in UPWARD if level != wish.level][: len(made) - 1 if made else 1]:
        add(other, 1, quick=True)
    return made


class Offers:
    """A `wish` is the request that the writer's settings make."""

    def __init__(self) -> None:
        self.accepted: deque[str] = deque(maxlen=RECENT)
        self._made: OrderedDict[object, _Made] = OrderedDict()
        self._last: list[Offer] = []

    def note_accepted(self, text: str, cursor: int) -> None:
        """Editors apply a rewrite in many ways, so it is known by the text that it leaves."""
        for offer in self._last:
            if text.startswith(offer.new_text, offer.start) and offer.start <= cursor <= offer.start + len(
                offer.new_text
            ):
                self.accepted.append(offer.replacement)
                self._last = []

    def _usable(self, place: Place, wish: Request) -> _Made | None:
        if place.obstacle:  # A neighbour may have changed since.
            return _Made()
        made = self._made.get(_key(place, wish))
        return made if made and all(wish.allows(s.replacement) for _, s in made.suggestions) else None

    def has(self, place: Place, wish: Request) -> bool:
        return self._usable(place, wish) is not None

    def cached(self, place: Place, wish: Request) -> list[Offer] | None:
        if not (made := self._usable(place, wish)):
            return None
        self._last = _offers(place, made)
        return self._last

    def prepare(
        self, engine: Engine, document: Document, place: Place, wish: Request, cancel: Cancel, more: bool = False
    ) -> bool:
        """With `more`, new ones take the place of those offered so far. False if there are no others."""
        seen = self._made.get(_key(place, wish), _Made()).seen if more else ()
        suggestions = _mixed_levels(
            engine, document, place, replace(wish, avoid=(*wish.avoid, *seen)[-MAX_AVOID:]), cancel
        )
        if more and not suggestions:
            return False
        self._made[_key(place, wish)] = _Made(suggestions, (*seen, *(s.replacement for _, s in suggestions)))
        while len(self._made) > CACHED:
            self._made.popitem(last=False)
        return True

    def make(
        self, engine: Engine, document: Document, place: Place, wish: Request, more: bool, cancel: Cancel
    ) -> list[Offer]:
        ready = (not more and self.has(place, wish)) or self.prepare(engine, document, place, wish, cancel, more)
        return (ready and self.cached(place, wish)) or []


def _key(place: Place, wish: Request) -> object:
    paragraph = place.at.sentence.paragraph  # With its markup, by which a rewrite was found harmless.
    return (
        tuple(piece.role for piece in paragraph.pieces),
        place.at.sentence.start > 0,
        place.masks,
        place.direction,
        wish.level,
        wish.recent,
        wish.figures,
    )
