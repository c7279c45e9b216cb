"""Which of a document's spans to show the writer: few, and worth it."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Literal

from .bundle import Calibration
from .document import Document
from .engine import Located
from .formats.plain import CODE, lines
from .prose import Paragraph
from .records import Kind, Span
from .rewrite import off_limits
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


def _eligible(
    document: Document, paragraph: Paragraph, thresholds: dict[Kind, float], calibration: Calibration
) -> Iterator[Flag]:
    quoted: list[int] | None = None
    for sentence in document.sentences(paragraph, split=False):
        if not (reading := document.reading(sentence)):
            continue
        for span in (span for kind, threshold in thresholds.items() for span in reading.of(kind, threshold)):
            if span.kind == "literal" and (
                not sentence.editable(span.start, span.end) or off_limits(sentence.text, reading, "strong", calibration)
            ):
                continue
            if quoted is None:
                quoted = [at for quotation in _QUOTATION.finditer(paragraph.text) for at in quotation.span()]
            if bisect_right(quoted, sentence.start + span.start) % 2 == 0:
                yield Flag(*sentence.to_source(span.start, span.end), sentence, span)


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
        for flag in () if paragraph.quoted else _eligible(document, paragraph, thresholds, calibration):
            if flag.sentence == held or bisect_right(switches, flag.start) % 2 or (ignored and flag.key in ignored):
                continue
            group = {"paragraph": 0, "sentence": flag.sentence.start, "all": flag.start}[policy.density]
            if group not in best or flag.span.score > best[group].span.score:
                best[group] = flag
        chosen += sorted(best.values(), key=lambda flag: flag.start)
    return chosen
