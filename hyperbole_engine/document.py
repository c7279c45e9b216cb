"""A document that is read a little at a time, and that remembers across edits what it has read."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from .control import Cancel, never
from .errors import InputError
from .pipeline.detector import Detector
from .pipeline.mask import TOO_LONG, Reading
from .restraint import Verdict, judge
from .text.edits import Edit, applied
from .text.exempt import switches
from .text.formats import FORMATS, format_of, paragraphs
from .text.formats.dialect import Dialect
from .text.formats.latex_syntax import inputs as latex_inputs
from .text.passages import Located, Passage, passages
from .text.prose import Paragraph, structure
from .text.words import folded

__all__ = [
    "FORMATS",
    "MAX_DOCUMENT",
    "Dialect",
    "Document",
    "Edit",
    "Judged",
    "Located",
    "check_size",
    "format_of",
    "latex_inputs",
]

MAX_DOCUMENT = 2_500_000  # Characters.


class Judged(NamedTuple):
    """A sentence, what the detector made of it, and what restraint allows there."""

    sentence: Located
    reading: Reading
    verdict: Verdict


def check_size(source: str) -> None:
    if len(source) > MAX_DOCUMENT:
        raise InputError(f"{len(source):,} characters is over the limit of {MAX_DOCUMENT:,}")


class Document:
    """One version of a text, from `Engine.open`. It takes over from `previous` whatever the two still share.

    Only `read` and `scan` run a model; the rest answers at once, from what those have read.
    """

    def __init__(
        self,
        detector: Detector,
        source: str,
        format_name: str,
        previous: "Document | None" = None,
        dialect: Dialect | None = None,
    ) -> None:
        check_size(source)
        self.source, self.format, self.calibration = source, format_name, detector.calibration
        self._detector = detector
        self.dialect = dialect
        self._paragraphs = found = paragraphs(source, format_name, dialect)
        self._one_message = format_name == "chat"
        self._blocks = [found] if found and self._one_message else [[paragraph] for paragraph in found]
        self._passages: dict[int, list[Passage]] = {}  # By block.
        self._splits: dict[str, list[tuple[int, int, str]]] = {}
        self._readings: dict[str, Reading] = {}
        # What earlier versions had: a changed paragraph keeps most of its sentences.
        self._inherited: dict[str, Reading] = previous._inherited | previous._readings if previous else {}
        self._most: int = previous._most if previous else 0
        if previous:
            self._splits = {p.text: previous._splits[p.text] for p in found if p.text in previous._splits}

    @cached_property
    def switches(self) -> list[int]:
        return switches(self.source)

    @cached_property
    def lowered(self) -> str:
        """The source in lower case and on one line, in which to look for a figure that has been used."""
        return " ".join(folded(self.source).split())

    @cached_property
    def _structure(self) -> str:
        return structure(self.source, self._paragraphs)

    def edited(self, edits: Iterable[Edit]) -> "Document":
        return Document(self._detector, applied(self.source, edits), self.format, self, self.dialect)

    def harmless(self, edits: Sequence[Edit]) -> list[Edit]:
        """The one rule against damage: of edits that do not overlap, those after which it has the same structure."""
        with suppress(InputError):
            source = applied(self.source, edits)
            if not edits or structure(source, paragraphs(source, self.format, self.dialect)) == self._structure:
                return list(edits)
        half = len(edits) // 2
        return self.harmless(edits[:half]) + self.harmless(edits[half:]) if half else []

    def _sentences(self, paragraph: Paragraph) -> list[Located]:
        text = paragraph.text
        if text not in self._splits:
            self._splits[text] = [(start, end, text[start:end]) for start, end in self._detector.split(text)]
        return [Located(paragraph, *at) for at in self._splits[text]]

    def _passages_of(self, block: int, split: bool) -> list[Passage]:
        if block not in self._passages and (split or all(p.text in self._splits for p in self._blocks[block])):
            sentences = [sentence for paragraph in self._blocks[block] for sentence in self._sentences(paragraph)]
            self._passages[block] = passages(sentences, whole=self._one_message)
        return self._passages.get(block, [])

    def _block_at(self, offset: int) -> int:
        return bisect_left(self._blocks, offset, key=lambda block: block[-1].end)

    def passages(self, start: int = 0, end: int = MAX_DOCUMENT, split: bool = False) -> Iterator[Passage]:
        """Those that touch a range. Splitting is slow, so without `split` a paragraph not yet reached has none."""
        for block in range(self._block_at(start), len(self._blocks)):
            left, right = self._blocks[block][0].start, self._blocks[block][-1].end
            if left > end:
                break
            inside = start <= left and right <= end
            yield from (p for p in self._passages_of(block, split) if inside or p.touches(start, end))

    def reading(self, text: str) -> Reading | None:
        return self._readings.get(text) or self._inherited.get(text)

    def judge(self, passage: Passage) -> list[Judged]:
        """Nothing, until all of the passage has been read."""
        readings = [reading for text in passage.texts if (reading := self.reading(text))]
        if len(readings) < len(passage.texts):
            return []
        verdicts = judge(passage, readings, self.calibration)
        return list(map(Judged, passage.sentences, readings, verdicts))

    def judged(self, start: int = 0, end: int = MAX_DOCUMENT) -> Iterator[Judged]:
        """The sentences that touch a range of the source."""
        for item in chain.from_iterable(map(self.judge, self.passages(start, end))):
            left, right = item.sentence.to_source()
            if left <= end and start <= right:
                yield item

    def read(self, wanted: Iterable[Passage], cancel: Cancel = never) -> None:
        self._read([text for passage in wanted for text in passage.texts if not self.reading(text)], cancel)

    def _read(self, texts: list[str], cancel: Cancel = never) -> None:
        self._readings.update(zip(texts, self._detector.read(texts, cancel), strict=True))

    def scan(self, focus: Callable[[], int] = lambda: 0, batch: int = 12) -> Iterator[int]:
        """Read all that is new, from the offset in `focus` on. Yields the characters in each batch."""
        start = focus()
        unread = self._unread(start)
        while texts := list(islice(unread, batch)):
            self._read(texts)
            yield sum(map(len, texts))
            if focus() != start:
                unread = self._unread(start := focus())
        self._forget_old_readings()

    def _unread(self, start: int) -> Iterator[str]:
        first = self._block_at(start)
        for block in chain(range(first, len(self._blocks)), range(first)):
            for text in (text for passage in self._passages_of(block, split=True) for text in passage.texts):
                if reading := self.reading(text):
                    self._readings[text] = reading
                else:
                    yield text

    def _forget_old_readings(self) -> None:
        """An unclosed fence hides the rest for a moment, so as many as the document has ever had are kept."""
        self._most = max(self._most, len(self._readings))
        gone = [(text, r) for text, r in self._inherited.items() if text not in self._readings and r.unread != TOO_LONG]
        self._inherited = dict(gone[len(gone) - min(len(gone), self._most - len(self._readings)) :])
