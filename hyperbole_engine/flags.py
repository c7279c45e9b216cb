"""What is flagged. Every way in gets its answer from `flags`."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal

from .document import MAX_DOCUMENT, Document, Judged, Located
from .models.bundle import Calibration
from .pipeline.mask import MAX_SPAN_WORDS
from .records import ADVICE, Category, Kind, Span
from .text.exempt import quotation_marks, within
from .text.passages import Passage
from .text.words import FUNCTION_WORDS, WORD, occurrences, words

Kinds = Literal["literal", "hyperbole", "both", "none"]
Sensitivity = Literal["low", "normal", "high"]
Density = Literal["paragraph", "sentence", "all"]

KINDS_OF: dict[Kinds, tuple[Kind, ...]] = {
    "literal": ("literal",),
    "hyperbole": ("hyperbole",),
    "both": ("literal", "hyperbole"),
    "none": (),
}
_ODDS: dict[Sensitivity, float] = {"low": 3.0, "normal": 1.0, "high": 1 / 3}  # Times the calibrated threshold's.
_VERDICTS: dict[Category | None, str] = {
    None: "could be exaggerated",
    "figure": "reads as an exaggeration",
    "promotional": "is promotional",
    "superlative": "is a superlative without support",
    "absolute": "is a sweeping claim",
    "certainty": "overclaims certainty",
    "custom": "is on this project's list",
}
_JOINING = FUNCTION_WORDS - {"and", "or"}


@dataclass(frozen=True)
class Policy:
    """The default is every flag, which is what `Engine.score` gives."""

    flag: Kinds = "both"
    sensitivity: Sensitivity = "normal"
    density: Density = "all"
    quotations: bool = False  # Whether dialogue and block quotes are flagged too.
    disable: tuple[Category, ...] = ()
    allow: tuple[str, ...] = ()  # Phrases that are never flagged.
    deny: tuple[str, ...] = ()  # Phrases that always are.
    ignored: frozenset[str] = frozenset()  # Keys.


@dataclass(frozen=True)
class Flag:
    """`start` and `end` are the document's offsets; `span` has the sentence's."""

    start: int
    end: int
    sentence: Located
    span: Span

    @property
    def phrase(self) -> str:
        return self.sentence.written(self.span.start, self.span.end)

    @property
    def message(self) -> str:
        return f"“{self.phrase}” {_VERDICTS[self.span.category]}"

    @property
    def key(self) -> str:
        """Names this flag for as long as its sentence keeps its words, wherever it moves. It reveals no text."""
        text = self.sentence.text
        return _key(self.span.kind, words(text), words(text[self.span.start : self.span.end]))


def _key(kind: Kind, sentence: list[str], phrase: list[str]) -> str:
    return hashlib.sha256(" ".join([kind, *sentence, "|", *phrase]).encode()).hexdigest()[:20]


@lru_cache(maxsize=4096)
def _ignored_ranges(sentence: str, kind: Kind, keys: frozenset[str]) -> list[tuple[int, int]]:
    """Every phrase is tried, since another detector may have given the ignored flag other ends."""
    found, places = words(sentence), [word.span() for word in WORD.finditer(sentence)]
    return [
        (places[first][0], places[last][1])
        for first in range(len(places))
        for last in range(first, min(first + MAX_SPAN_WORDS, len(places)))
        if _key(kind, found, found[first : last + 1]) in keys
    ]


def _one_figure(sentence: str, a: Span, b: Span) -> bool:
    """Whether only a small word or two stand between them, as in "*went* on *for ever*"."""
    gap = sentence[min(a.end, b.end) : max(a.start, b.start)].lower().split()
    return a.kind == b.kind and len(gap) <= 2 and _JOINING.issuperset(gap)


def _is_ignored(item: Judged, span: Span, keys: frozenset[str]) -> bool:
    ranges = _ignored_ranges(item.sentence.text, span.kind, keys) if keys else []
    ignored = [Span(start, end, span.kind, 0) for start, end in ranges]
    return any(_one_figure(item.sentence.text, span, other) for other in ignored)


def _thresholds(calibration: Calibration, policy: Policy) -> dict[Kind, float]:
    factor = _ODDS[policy.sensitivity]
    return {kind: factor / (factor - 1 + 1 / max(calibration.flag[kind], 1e-6)) for kind in KINDS_OF[policy.flag]}


def _may_flag(item: Judged, span: Span) -> bool:
    """A flat phrase is flagged only where a rewrite would be offered."""
    if item.verdict.personal:
        return False
    if span.kind == "literal":
        return not item.verdict.silence and item.sentence.editable(span.start, span.end)
    return not item.sentence.is_only_code(span.start, span.end)


def _denied(sentence: str, policy: Policy) -> list[Span]:
    found = occurrences(sentence, policy.deny if "hyperbole" in KINDS_OF[policy.flag] else ())
    return [Span(start, end, "hyperbole", 1.0, "custom", ADVICE["custom"]) for start, end in found]


def _spans(item: Judged, thresholds: dict[Kind, float], policy: Policy) -> list[Span]:
    """One for each figure, and none of a category that is switched off."""
    text, kept = item.sentence.text, list[Span]()
    for span in _denied(text, policy) + [s for kind, least in thresholds.items() for s in item.reading.of(kind, least)]:
        scrap = any(other.category == span.category == "figure" and _one_figure(text, span, other) for other in kept)
        if not scrap and not any(other.kind == span.kind and _overlap(span, other.start, other.end) for other in kept):
            kept.append(span)
    return [span for span in kept if span.category not in policy.disable]


def _overlap(span: Span, start: int, end: int) -> bool:
    return span.start < end and start < span.end


def _has_a_span(document: Document, passage: Passage, thresholds: dict[Kind, float]) -> bool:
    """Each edit asks this of every passage, and most have none to judge."""
    readings = (document.reading(sentence.text) for sentence in passage.sentences)
    return any(span.score >= thresholds.get(span.kind, 2) for r in readings if r for span in r.spans)


_quotation_marks = lru_cache(maxsize=4)(quotation_marks)


def is_exempt(document: Document, policy: Policy, sentence: Located, start: int, end: int) -> bool:
    """Whether a range of a sentence is someone else's words, is allowed by the settings, or is switched off."""
    paragraph = sentence.paragraph
    quoted = not policy.quotations and (
        paragraph.quoted or within(_quotation_marks(paragraph.text), sentence.start + start)
    )
    allowed = any(left < end and start < right for left, right in occurrences(sentence.text, policy.allow))
    return quoted or allowed or within(document.switches, sentence.to_source(start, end)[0])


def _all_flags(document: Document, policy: Policy, start: int, end: int) -> Iterator[Flag]:
    thresholds = _thresholds(document.calibration, policy)
    likely = (p for p in document.passages(start, end) if policy.deny or _has_a_span(document, p, thresholds))
    for item in chain.from_iterable(map(document.judge, likely)):
        for span in _spans(item, thresholds, policy):
            exempt = is_exempt(document, policy, item.sentence, span.start, span.end)
            if not exempt and _may_flag(item, span) and not _is_ignored(item, span, policy.ignored):
                yield Flag(*item.sentence.to_source(span.start, span.end), item.sentence, span)


def flags(
    document: Document,
    policy: Policy,
    start: int = 0,
    end: int = MAX_DOCUMENT,
    held: Located | None = None,
    only_inside: bool = False,
) -> list[Flag]:
    """In order, for the passages that touch a range and have been read. `held` is a sentence to leave alone."""
    best: dict[object, Flag] = {}
    for flag in sorted(_all_flags(document, policy, start, end), key=lambda flag: -flag.span.score):
        group = {"paragraph": flag.sentence.paragraph, "sentence": flag.sentence, "all": flag}[policy.density]
        if flag.sentence != held and (not only_inside or start <= flag.start <= flag.end <= end):
            best.setdefault(group, flag)
    return sorted(best.values(), key=lambda flag: flag.start)
