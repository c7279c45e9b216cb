"""Sentences in their places, and the passages in which restraint judges them together."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .prose import Edit, Paragraph

LONGEST = 3000  # Characters. A longer paragraph may be a whole chapter, so it is judged in parts.
PART = 12  # Sentences in such a part, on average.


class Located(NamedTuple):
    """A sentence of a paragraph. Its methods take the sentence's own offsets."""

    paragraph: Paragraph
    start: int
    end: int
    text: str

    def to_source(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        return self.paragraph.to_source(self.start + start, self.end if end is None else self.start + end)

    def from_source(self, offset: int) -> int:
        return self.paragraph.from_source(offset) - self.start

    def editable(self, start: int, end: int) -> bool:
        return self.paragraph.editable(self.start + start, self.start + end)

    def edit(self, start: int, end: int, replacement: str) -> Edit | None:
        """The change to the document, if a safe one exists."""
        return self.paragraph.edit(self.start + start, self.start + end, replacement)


class Passage(NamedTuple):
    """A chat message, or a paragraph of a document."""

    sentences: Sequence[Located]

    @property
    def texts(self) -> list[str]:
        """All that the detector reads of it."""
        return [sentence.text for sentence in self.sentences]

    def touches(self, start: int, end: int) -> bool:
        return self.sentences[0].to_source()[0] <= end and start <= self.sentences[-1].to_source()[1]


def runs(sentences: Sequence[Located], most: int, usual: int) -> Iterator[slice]:
    """Runs that stop at `most` characters, or else after about `usual` sentences.

    Those places depend on the sentences' own text, so that an edit moves no run but its own.
    """
    start = length = 0
    for end, sentence in enumerate(sentences, 1):
        length += len(sentence.text)
        chosen = zlib.crc32(sentence.text.encode(errors="replace")) % usual == 0
        if chosen or length >= most or end == len(sentences):
            yield slice(start, end)
            start, length = end, 0


def passages(sentences: Sequence[Located], whole: bool) -> list[Passage]:
    if whole or sum(len(sentence.text) for sentence in sentences) <= LONGEST:
        return [Passage(sentences)] if sentences else []
    return [Passage(sentences[run]) for run in runs(sentences, LONGEST, PART)]
