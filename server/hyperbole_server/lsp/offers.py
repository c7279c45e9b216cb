"""The rewrites for a place in a document: what to rewrite there, and the suggestions made for it so far."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from hyperbole_engine import Engine, InputError, Level, Suggestion
from hyperbole_engine.bundle import Calibration
from hyperbole_engine.engine import MAX_SPAN_WORDS, Located, choose
from hyperbole_engine.flags import Flag
from hyperbole_engine.mask import Reading
from hyperbole_engine.prompts import Mask
from hyperbole_engine.prose import Edit
from hyperbole_engine.rewrite import MAX_AVOID, Request, masks_for, rewrite, targets
from hyperbole_engine.runtime import Cancel
from hyperbole_engine.words import contains, words

from .buffer import View

MOST = 5
MAX_SENTENCES = 30  # Of a long selection, only the first are looked at.
CACHED = 200
UPWARD: tuple[Level, ...] = ("mild", "strong", "absurd")


@dataclass(frozen=True)
class Subject:
    sentence: Located
    reading: Reading
    masks: tuple[Mask, ...]
    down: bool  # To tone down, not to exaggerate.


@dataclass(frozen=True)
class Offer:
    level: Level
    phrase: str
    replacement: str
    edit: Edit

    @property
    def title(self) -> str:
        return f"“{self.phrase}” → “{self.replacement}” ({'tone down' if self.level == 'plain' else self.level})"


def flag_at(view: View, start: int, end: int) -> Flag | None:
    return next((flag for flag in view.flags if flag.start <= end and start <= flag.end), None)


def is_selection(start: int, end: int) -> bool:
    return end - start > 1  # Helix's cursor is a selection of one character.


def sentences_at(view: View, start: int, end: int, split: bool) -> list[Located]:
    return list(islice(view.document.between(start, end, split), MAX_SENTENCES))


def find_subject(
    view: View, calibration: Calibration, start: int, end: int, down: bool | None, roam: bool
) -> Subject | None:
    """From what has been read already: a selected phrase, else a span at the cursor or inside the selection.

    With `roam`, a cursor that is on no span stands for its whole sentence. `down` None means: as fits.
    """
    read = {s: reading for s in sentences_at(view, start, end, split=False) if (reading := view.document.reading(s))}
    flag, chosen = flag_at(view, start, end), None
    if flag and flag.start <= start and end <= flag.end and len(words(view.document.source[start:end])) == 1:
        end = start  # Eglot sends the word at the cursor; inside a flag, that means the flag.
    if is_selection(start, end):
        try:
            sentence, mask = choose(list(read), start, end)
            loud = read[sentence].of("hyperbole", calibration.flag["hyperbole"])
            overlaps = any(span.start < mask.end and mask.start < span.end for span in loud)
            chosen = Subject(sentence, read[sentence], (mask,), overlaps if down is None else down)
            if len(words(mask.phrase)) < min(len(words(mask.sentence)), MAX_SPAN_WORDS // 2):
                return chosen
        except InputError:
            pass  # More than a phrase: the detector picks within it.
    elif flag and flag.sentence in read:
        mask = Mask(flag.sentence.text, flag.span.start, flag.span.end)
        if flag.sentence.editable(mask.start, mask.end):
            return Subject(
                flag.sentence,
                read[flag.sentence],
                (mask,),
                flag.span.kind == "hyperbole" if down is None else down,
            )

    options = []
    for sentence, reading in read.items():
        loud = reading.of("hyperbole", (calibration.flag if down is None else calibration.offer)["hyperbole"])
        for span in (loud if down is not False else []) + (targets(reading, "strong", calibration) if not down else []):
            left, right = sentence.to_source(span.start, span.end)
            touched = left <= end and start <= right
            if (touched or (roam and not is_selection(start, end))) and (
                masks := masks_for(sentence.text, reading, [span], sentence.editable)
            ):
                subject = Subject(sentence, reading, tuple(masks), span.kind == "hyperbole" if down is None else down)
                options.append(((touched, span.score), subject))
    return max(options, key=lambda option: option[0])[1] if options else chosen


class Offers:
    """Suggestions by sentence and masks, so that they outlive edits elsewhere."""

    def __init__(self) -> None:
        self._made: OrderedDict[object, tuple[list[tuple[Level, Suggestion]], tuple[str, ...]]] = OrderedDict()

    def cached(self, subject: Subject, level: Level, avoid: Sequence[str]) -> list[Offer] | None:
        made, _ = self._made.get((subject.masks, subject.down, level), (None, ()))
        if made is None or any(contains(s.replacement, phrase) for _, s in made for phrase in avoid):
            return None
        edits = ((at, s, subject.sentence.edit(s)) for at, s in made)
        return [Offer(at, subject.sentence.text[s.start : s.end], s.replacement, edit) for at, s, edit in edits if edit]

    def make(
        self, engine: Engine, subject: Subject, level: Level, avoid: Sequence[str], more: bool, cancel: Cancel
    ) -> list[Offer]:
        """With `more`, new ones take the place of those offered so far, until there are no others."""
        if not more and (offers := self.cached(subject, level, avoid)) is not None:
            return offers
        if subject.sentence.near_slur and not subject.down:
            return []
        key = subject.masks, subject.down, level
        seen = self._made.get(key, ([], ()))[1] if more else ()
        made: list[tuple[Level, Suggestion]] = []

        def add(at: Level, n: int, quick: bool) -> None:
            banned = (*avoid, *seen, *(s.replacement for _, s in made))[-MAX_AVOID:]
            request = Request(at, n, banned, quick=quick)
            made.extend((at, s) for s in rewrite(engine.models, subject.masks, subject.reading, request, cancel))

        add("plain" if subject.down else level, MOST if subject.down else MOST - 2, quick=False)
        others = [] if subject.down else [other for other in UPWARD if other != level]
        for other in others[: len(made) - 1 if made else 1]:  # Most stay at the preferred level.
            add(other, 1, quick=True)
        if more and not made:
            return []
        self._made[key] = made, (*seen, *(s.replacement for _, s in made))
        while len(self._made) > CACHED:
            self._made.popitem(last=False)
        return self.cached(subject, level, ()) or []
