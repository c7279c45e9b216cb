"""Which of a document's spans to show the writer: few, and worth it."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from .bundle import Calibration
from .document import Document
from .engine import Located
from .formats.plain import CODE, lines
from .mask import Reading
from .prose import Paragraph
from .records import Kind, Span
from .words import words

Which = Literal["literal", "hyperbole", "both", "none"]
Sensitivity = Literal["low", "normal", "high"]
Density = Literal["paragraph", "sentence", "all"]

KINDS_OF: dict[Which, tuple[Kind, ...]] = {
    "literal": ("literal",),
    "hyperbole": ("hyperbole",),
    "both": ("literal", "hyperbole"),
    "none": (),
}
_ODDS: dict[Sensitivity, float] = {
    "low": 3.0,
    "normal": 1.0,
    "high": 1 / 3,
}  # Times the calibrated threshold's.
_SWITCH = re.compile(r"(?:<!--|%|#|//)[ \t]*hyperbole:[ \t]*(off|on)\b", re.IGNORECASE)
_QUOTATION = re.compile(
    r"""“[^“”]*”? | «[^«»]*» | (?<!\w)"(?=\S)[^"]*"?
    | (?<!\w)[‘'](?=\w)(?:[^‘’']|[’'](?=\w)){0,300}[’'](?!\w)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Policy:
    flag: Which = "literal"
    sensitivity: Sensitivity = "normal"
    density: Density = "paragraph"


@dataclass(frozen=True)
class Flag:
    """`start` and `end` are the document's offsets; `span` has the sentence's."""

    start: int
    end: int
    sentence: Located
    span: Span

    @property
    def phrase(self) -> str:
        return self.sentence.text[self.span.start : self.span.end]

    @property
    def message(self) -> str:
        return (
            f"“{self.phrase}” {'could be exaggerated' if self.span.kind == 'literal' else 'reads as an exaggeration'}"
        )

    @property
    def key(self) -> str:
        """Names this flag for as long as its sentence keeps its words, wherever it moves. It reveals no text."""
        parts = self.span.kind, *words(self.sentence.text), "|", *words(self.phrase)
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:20]


def _switches(source: str) -> list[int]:
    """The offsets at which comments turn checking off, on, off, … Those shown as code do not count."""
    offsets: list[int] = []
    for line in lines(source) if _SWITCH.search(source) else ():
        for match in _SWITCH.finditer(CODE.sub(lambda code: " " * len(code[0]), line.text)):
            if (match[1].lower() == "off") == (len(offsets) % 2 == 0):
                offsets.append(line.start + match.start())
    return offsets


def _spans(
    document: Document, paragraph: Paragraph, thresholds: dict[Kind, float]
) -> list[tuple[Located, Reading, Span]]:
    """Best first, and none in someone else's words."""
    found = [
        (sentence, reading, span)
        for sentence in (() if paragraph.quoted else document.sentences(paragraph, split=False))
        if (reading := document.reading(sentence)) and not reading.skipped
        for span in reading.spans
        if span.score >= thresholds.get(span.kind, 2)
    ]
    if found and any(mark in paragraph.text for mark in "“«\"‘'"):
        quoted = [at for quotation in _QUOTATION.finditer(paragraph.text) for at in quotation.span()]
        found = [(s, r, span) for s, r, span in found if bisect_right(quoted, s.start + span.start) % 2 == 0]
    return sorted(found, key=lambda item: -item[2].score)


def flags(
    document: Document,
    calibration: Calibration,
    policy: Policy,
    ignored: Container[str] = (),
    held: Located | None = None,
) -> list[Flag]:
    """Flags in what has been read so far, in order. `ignored` holds keys; `held` is a sentence to leave alone."""
    factor = _ODDS[policy.sensitivity]
    thresholds = {kind: factor / (factor - 1 + 1 / max(calibration.flag[kind], 1e-6)) for kind in KINDS_OF[policy.flag]}
    switches = _switches(document.source)
    chosen: list[Flag] = []
    for paragraph in document.paragraphs:
        best: dict[int, Flag] = {}
        for sentence, reading, span in _spans(document, paragraph, thresholds):
            group = {"paragraph": 0, "sentence": sentence.start, "all": sentence.start + span.start}[policy.density]
            if group in best or sentence == held:  # The costlier checks are for a span that would be shown.
                continue
            flag = Flag(*sentence.to_source(span.start, span.end), sentence, span)
            hidden = bisect_right(switches, flag.start) % 2 or (ignored and flag.key in ignored)
            if not hidden and sentence.may_flag(span, reading, calibration):
                best[group] = flag
        chosen += sorted(best.values(), key=lambda flag: flag.start)
    return chosen
