"""A document that is read a little at a time, and that remembers across edits what it has read."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, islice

from .engine import Engine, Located
from .errors import InputError
from .formats import paragraphs
from .mask import TOO_LONG, Reading
from .prose import Paragraph
from .runtime import Cancel, never
from .sentences import split_sentences

MAX_DOCUMENT = 2_500_000  # Characters.


class Document:
    """One version of a text. It takes over from `previous` whatever the two still share."""

    def __init__(self, source: str, format_name: str, previous: "Document | None" = None) -> None:
        if len(source) > MAX_DOCUMENT:
            raise InputError(f"{len(source):,} characters is over the limit of {MAX_DOCUMENT:,}")
        self.source, self.format = source, format_name
        self.paragraphs = paragraphs(source, format_name)
        self._splits: dict[str, list[tuple[int, int, str]]] = {}
        self._readings: dict[str, Reading] = {}
        # What earlier versions had: a changed paragraph keeps most of its sentences.
        self._inherited: dict[str, Reading] = previous._inherited | previous._readings if previous else {}
        self._most: int = previous._most if previous else 0
        if previous:
            self._splits = {p.text: previous._splits[p.text] for p in self.paragraphs if p.text in previous._splits}

    def sentences(self, paragraph: Paragraph, split: bool = True) -> list[Located]:
        """Without `split`, a paragraph that has not been reached yet has none: that answer is immediate."""
        text = paragraph.text
        if split and text not in self._splits:
            self._splits[text] = [(start, end, text[start:end]) for start, end in split_sentences(text)]
        return [Located(paragraph, *at) for at in self._splits.get(text, ())]

    def between(self, start: int, end: int, split: bool = True) -> Iterator[Located]:
        """The sentences that touch a range of the source."""
        for paragraph in self.paragraphs[bisect_left(self.paragraphs, start, key=lambda p: p.end) :]:
            if paragraph.start > end:
                break
            left, right = paragraph.from_source(start), paragraph.from_source(end)
            yield from (s for s in self.sentences(paragraph, split) if s.start <= right and left <= s.end)

    def reading(self, sentence: Located) -> Reading | None:
        """Never runs a model."""
        return self._readings.get(sentence.text) or self._inherited.get(sentence.text)

    def read(self, engine: Engine, sentences: list[Located], cancel: Cancel = never) -> list[Reading]:
        new = [sentence.text for sentence in sentences if not self.reading(sentence)]
        self._readings.update(zip(new, engine.read(new, cancel), strict=True))
        return [self.reading(sentence) or Reading() for sentence in sentences]

    def scan(self, engine: Engine, focus: Callable[[], int] = lambda: 0, batch: int = 12) -> Iterator[int]:
        """Read every sentence that is new, from the offset in `focus` on. Yields the characters in each batch."""
        start = focus()
        unread = self._unread(start)
        while sentences := list(islice(unread, batch)):
            self.read(engine, sentences)
            yield sum(len(sentence.text) for sentence in sentences)
            if focus() != start:
                unread = self._unread(start := focus())
        # An unclosed fence hides the rest for a moment, so as many as the document has ever had are kept.
        self._most = max(self._most, len(self._readings))
        gone = [
            item for item in self._inherited.items() if item[0] not in self._readings and item[1].skipped != TOO_LONG
        ]
        self._inherited = dict(gone[len(gone) - min(len(gone), self._most - len(self._readings)) :])

    def _unread(self, start: int) -> Iterator[Located]:
        first = bisect_left(self.paragraphs, start, key=lambda p: p.end)
        order = self.paragraphs[first:] + self.paragraphs[:first]
        for sentence in chain.from_iterable(map(self.sentences, order)):
            if reading := self.reading(sentence):
                self._readings[sentence.text] = reading
            else:
                yield sentence
