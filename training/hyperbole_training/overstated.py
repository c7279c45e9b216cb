"""Sentences with their overstatement marked: lines of our own, and labels that refer to other people's documents."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines, read_text
from hyperbole_engine.models.prompts import CATEGORIES, Mask
from hyperbole_engine.pipeline.seams import mended
from hyperbole_engine.records import Category
from hyperbole_engine.text.formats import paragraphs
from hyperbole_engine.text.prose import Paragraph

_PLACE = re.compile(rf"\{{([^{{}}|]+)\|([^{{}}|]*)\|({'|'.join(CATEGORIES)})\}}")
_LABEL = re.compile(r"(\d+)-(\d+)\|([^|]*)\|(\w+)")


class Mark(NamedTuple):
    """An empty `plain` deletes the words."""

    start: int
    end: int
    plain: str
    category: Category


@dataclass(frozen=True)
class Marked:
    """Without marks, the sentence is sober."""

    sentence: str
    marks: tuple[Mark, ...]

    @property
    def masks(self) -> list[Mask]:
        return [Mask(self.sentence, mark.start, mark.end) for mark in self.marks]

    def sober(self) -> list[Mask]:
        """The sentence with all of its places toned down, masked for each. Empty if they cannot all be."""
        text, ranges = self.sentence, list[tuple[int, int]]()
        for mark in reversed(self.marks):
            fills = (
                mended(Mask(text, mark.start, mark.end), mark.plain)
                if text[: mark.end] == self.sentence[: mark.end]
                else []
            )
            if not fills:
                return []
            mask, replacement = fills[0]
            shift, text = len(replacement) - len(mask.phrase), mask.fill(replacement)
            ranges = [(start + shift, end + shift) for start, end in ranges if start >= mask.end]
            ranges.append((mask.start, mask.start + len(replacement)))
        return [Mask(text, *at) for at in ranges]


def read_marked(path: Path) -> Iterator[Marked]:
    """Each place is written `{loud|plain|category}`."""
    for number, line in read_lines(path):
        text, *rest = _PLACE.split(line)
        marks = []
        for loud, plain, category, after in zip(*[iter(rest)] * 4, strict=True):
            marks.append(Mark(len(text), len(text) + len(loud), plain.strip(), cast(Category, category)))
            text += loud + after
        if "{" in text or "}" in text:
            raise InputError(f"{path}:{number}: expected {{loud|plain|category}}, of {', '.join(CATEGORIES)}")
        yield Marked(text, tuple(marks))


class Labelled(NamedTuple):
    """A sentence of a document. Its range and its marks are in the offsets of the file."""

    document: str
    start: int
    end: int
    marks: tuple[Mark, ...]


def read_labelled(path: Path) -> list[Labelled]:
    """Each line is `name:start-end`, then a tab and `start-end|plain|category` for each place."""
    rows = []
    for _, line in read_lines(path):
        reference, *cells = line.split("\t")
        name, _, place = reference.partition(":")
        start, end = place.split("-")
        labels = (label.groups() for cell in cells if (label := _LABEL.fullmatch(cell)))
        marks = tuple(Mark(int(a), int(b), plain, cast(Category, category)) for a, b, plain, category in labels)
        rows.append(Labelled(name, int(start), int(end), marks))
    return rows


class RealDocument:
    """A Markdown file of the data folder."""

    def __init__(self, data_dir: Path, name: str) -> None:
        path = data_dir / "documents" / f"{name}.md"
        if not path.is_file():
            raise InputError(f"{path} is missing; run: hyperbole data fetch --data-dir {data_dir}")
        self.source = read_text(path)
        self._paragraphs = paragraphs(self.source, "markdown")

    def _paragraph(self, row: Labelled) -> Paragraph:
        return self._paragraphs[bisect_left(self._paragraphs, row.end, key=lambda paragraph: paragraph.end)]

    def paragraph_of(self, row: Labelled) -> tuple[int, int]:
        return self._paragraph(row).start, self._paragraph(row).end

    def marked(self, row: Labelled) -> Marked:
        """The sentence as the models read it."""
        paragraph = self._paragraph(row)
        start, at = paragraph.from_source(row.start), paragraph.from_source
        marks = tuple(mark._replace(start=at(mark.start) - start, end=at(mark.end) - start) for mark in row.marks)
        return Marked(paragraph.text[start : at(row.end)], marks)
