"""Sentences in their places, and the passages in which restraint judges them together."""

import textwrap
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .edits import Edit
from .prose import Paragraph
from .words import content_words

LONGEST = 3000  # Characters. A longer paragraph may be a whole chapter, so it is judged in parts.
PART = 12  # Sentences in such a part, on average.
WINDOW = 320  # Characters: about the longest message that the detector was trained on.
WINDOW_SENTENCES = 6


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

    def written(self, start: int, end: int) -> str:
        return self.paragraph.written(self.start + start, self.start + end)

    def is_only_code(self, start: int, end: int) -> bool:
        """Whether the range has code or an address, and no word of its own that matters."""
        prose = self.paragraph.written(self.start + start, self.start + end, code=False)
        return prose != self.text[start:end] and not content_words(prose) - {""}

    def editable(self, start: int, end: int) -> bool:
        return self.paragraph.editable(self.start + start, self.start + end)

    def edit(self, start: int, end: int, replacement: str) -> Edit | None:
        """The change to the document, if a safe one exists."""
        return self.paragraph.edit(self.start + start, self.start + end, replacement)


class Window(NamedTuple):
    """Neighbours that are read together, so that "they" and "it" have a meaning."""

    sentences: range
    text: str


@dataclass(frozen=True)
class Passage:
    """A chat message, or a paragraph of a document."""

    sentences: Sequence[Located]

    @cached_property
    def windows(self) -> list[Window]:
        """Each starts with the last sentence of the one before. A lone sentence needs none."""
        texts = [sentence.text for sentence in self.sentences]
        if len(texts) == 1:
            return []
        whole = sum(map(len, texts)) <= WINDOW
        found = []
        for run in [slice(0, len(texts))] if whole else runs(self.sentences, WINDOW // 2, WINDOW_SENTENCES):
            covered = range(max(0, run.start - 1), run.stop)
            text = " ".join(texts[covered.start : covered.stop])
            parts = textwrap.wrap(text[: 2 * LONGEST], WINDOW) if len(text) > 1.5 * WINDOW else [text]
            found += [Window(covered, part) for part in parts if len(covered) > 1 or len(parts) > 1]
        return found

    @cached_property
    def texts(self) -> list[str]:
        """All that the detector reads of it: the sentences, then the windows."""
        return [sentence.text for sentence in self.sentences] + [window.text for window in self.windows]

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
