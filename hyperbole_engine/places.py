"""What is rewritten at a place. Every way in gets its answer from here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from .document import Document, Judged
from .errors import InputError
from .flags import Flag
from .models.bundle import Calibration
from .models.prompts import Mask
from .records import Kind, Span
from .restraint import SENSITIVE_SUBJECT
from .text.words import WORD, words

MAX_CHOSEN_WORDS = 20
MAX_SENTENCES = 30  # Of a long selection, only the first are looked at.
SECOND_SPAN = 0.4  # A second span is tried if it has this share of the best one's score.
CLEARLY = 0.7  # The hyperbole score from which an exaggeration is offered a larger one.
NONE_GOOD_ENOUGH = "no rewrite was good enough"

Direction = Literal["up", "down"]  # To exaggerate, or to tone down.
_MENDS: dict[Kind, Direction] = {"literal": "up", "hyperbole": "down"}


@dataclass(frozen=True)
class Place:
    """Phrases of one sentence. If it is `chosen`, the writer picked the phrase, and no other is touched."""

    at: Judged
    masks: tuple[Mask, ...]
    direction: Direction
    chosen: bool = False

    @property
    def obstacle(self) -> str | None:
        """Why nothing is offered here."""
        verdict, up = self.at.verdict, self.direction == "up"
        if self.at.reading.unread:
            return self.at.reading.unread
        if up and self.chosen and verdict.refusal:
            return f"refused, because {verdict.refusal}"
        return verdict.silence if not self.chosen and (up or verdict.personal) else None

    @property
    def warning(self) -> str | None:
        return "the subject looks sensitive" if self.direction == "up" and self.at.verdict.silence else None


def _targets(item: Judged, direction: Direction, calibration: Calibration) -> list[Span]:
    """An exaggeration can itself be made larger."""
    kind: Kind = "hyperbole" if direction == "down" else "literal"
    spans = item.reading.of(kind, calibration.offer[kind])
    if not spans and item.reading.hyperbole >= CLEARLY:
        spans = item.reading.of("hyperbole", calibration.flag["hyperbole"])
    return [span for span in spans if span.score >= SECOND_SPAN * spans[0].score]


def _around(item: Judged, spans: Sequence[Span], direction: Direction) -> Place:
    extents = [(span.start, span.end) for span in spans]
    extents += [item.reading.other_extents[span] for span in spans[:1] if span in item.reading.other_extents]
    masks = [Mask(item.sentence.text, *extent) for extent in extents if item.sentence.editable(*extent)]
    return Place(item, tuple(masks[:3]), direction)


def best_places(document: Document, direction: Direction) -> list[Place]:
    """Where the writer has picked nothing: a place in each sentence that has one, the likeliest first."""
    own = (item for item in document.judged() if not item.sentence.paragraph.quoted)
    found = [(item, spans) for item in own if (spans := _targets(item, direction, document.calibration))]
    places = (_around(item, spans, direction) for item, spans in sorted(found, key=lambda at: -at[1][0].score))
    return [place for place in places if place.masks and not place.obstacle]


def flagged_place(document: Document, flag: Flag) -> Place:
    """A rewrite may also take the span's second extent."""
    item = next(item for item in document.judged(flag.start, flag.end) if item.sentence == flag.sentence)
    return _around(item, [flag.span], "down" if flag.span.kind == "hyperbole" else "up")


def why_nothing(document: Document, direction: Direction) -> str:
    """For a text without a best place. The reason is that of the sentence that is its cause."""
    judged = list(document.judged())
    reasons = [reason for item in judged if (reason := Place(item, (), direction).obstacle)]
    if reasons:
        return SENSITIVE_SUBJECT if SENSITIVE_SUBJECT in reasons else reasons[0]
    if all(item.sentence.paragraph.quoted for item in judged):
        return "no prose of the writer's own"
    return "no phrase seems overstated" if direction == "down" else "no phrase seems worth exaggerating"


def find_phrase(text: str, span: str | tuple[int, int]) -> tuple[int, int]:
    if not isinstance(span, str):
        if not 0 <= span[0] < span[1] <= len(text):
            raise InputError(f"the range {span[0]}–{span[1]} is empty, or outside the text of {len(text)} characters")
        return span
    if (count := len(span.split())) > MAX_CHOSEN_WORDS:
        raise InputError(f"the chosen phrase has {count} words; the limit is {MAX_CHOSEN_WORDS}")
    phrase = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in span.split())
    for flags in (re.NOFLAG, re.IGNORECASE):
        if phrase and (match := re.search(rf"(?<!\w){phrase}(?!\w)", text, flags)):
            return match.span()
    raise InputError(f"the phrase {span!r} is not in the text as whole words")


def _overlaps(item: Judged, start: int, end: int) -> bool:
    left, right = item.sentence.to_source()
    return left < end and start < right


def chosen_place(document: Document, start: int, end: int, direction: Direction | None) -> Place:
    """A range of the source, widened to whole words. With no direction, an exaggeration is toned down."""
    touched = list(islice((item for item in document.judged(start, end) if _overlaps(item, start, end)), 2))
    if len(touched) > 1:
        raise InputError("the chosen phrase runs over more than one sentence")
    for item in touched:
        left, right = item.sentence.from_source(start), item.sentence.from_source(end)
        inside = [word for word in WORD.finditer(item.sentence.text) if word.start() < right and left < word.end()]
        if len(inside) > MAX_CHOSEN_WORDS:
            raise InputError(f"the chosen phrase has {len(inside)} words; the limit is {MAX_CHOSEN_WORDS}")
        if inside and item.sentence.editable(inside[0].start(), inside[-1].end()):
            mask = Mask(item.sentence.text, inside[0].start(), inside[-1].end())
            loud = item.reading.of("hyperbole", document.calibration.flag["hyperbole"])
            fitting: Direction = "down" if any(map(mask.overlaps, loud)) else "up"
            return Place(item, (mask,), direction or fitting, chosen=True)
    raise InputError("the chosen phrase is not plain prose: code, links, mentions and markup are never rewritten")


def is_selection(start: int, end: int) -> bool:
    return end - start > 1  # Helix's cursor is a selection of one character.


def _selected(document: Document, start: int, end: int, direction: Direction | None) -> Place | None:
    try:
        return chosen_place(document, start, end, direction) if is_selection(start, end) else None
    except InputError:
        return None  # More than a phrase: the detector picks within it.


def _is_a_phrase(mask: Mask) -> bool:
    return len(words(mask.phrase)) < min(len(words(mask.sentence)), MAX_CHOSEN_WORDS // 2)


def _detected(document: Document, start: int, end: int, direction: Direction | None, anywhere: bool) -> Place | None:
    """The best span that the range touches or else, with `anywhere`, in the same sentence."""
    calibration, options = document.calibration, []
    for item in islice(document.judged(start, end), MAX_SENTENCES):
        loud = item.reading.of("hyperbole", (calibration.offer if direction else calibration.flag)["hyperbole"])
        flat = _targets(item, "up", calibration)
        for span in {"up": flat, "down": loud, None: loud + flat}[direction]:
            left, right = item.sentence.to_source(span.start, span.end)
            touched = left <= end and start <= right
            place = _around(item, [span], direction or _MENDS[span.kind])
            if place.masks and (touched or anywhere):
                options.append(((not place.obstacle, touched, span.score), place))
    return max(options, key=lambda option: option[0])[1] if options else None


def place_at(
    document: Document, start: int, end: int, flag: Flag | None, direction: Direction | None, whole_sentence: bool
) -> Place | None:
    """For an editor's cursor or selection: a selected phrase, else the flag there, else the detector's choice.

    With `whole_sentence`, a cursor that is on no span stands for its sentence.
    """
    if (
        flag
        and flag.start <= start
        and end <= flag.end
        and ((start, end) == (flag.start, flag.end) or len(words(document.source[start:end])) == 1)
    ):
        end = start  # A quick fix sends the flag's range, and Eglot the word at the cursor: both mean the flag.
    selected = _selected(document, start, end, direction)
    if selected and _is_a_phrase(selected.masks[0]):
        return selected
    if flag and not is_selection(start, end):
        flagged = flagged_place(document, flag)
        if flagged.masks:
            return replace(flagged, direction=direction or flagged.direction, chosen=True)
    return _detected(document, start, end, direction, whole_sentence and not is_selection(start, end)) or selected
