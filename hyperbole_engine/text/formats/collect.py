"""What the parsers' walkers share: a twin of the source to parse, and a collector of paragraphs."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from ..prose import PLACEHOLDER, Paragraph, Piece

_BREAK = re.compile(r"[ \t]*+(?:\r\n|[\r\n])\s*+|[ \t]++")


class Cut(NamedTuple):
    start: int
    end: int
    stand_in: str


class Twin:
    """The source with one byte to a character, so that a parser's offsets are ours.

    What the parser does not know can be painted over in it, or cut out of the prose.
    """

    def __init__(self, source: str) -> None:
        text = re.sub(r"\r(?!\n)", "\n", source).replace("\r", " ")
        if text.startswith("\ufeff"):
            text = "\n" + text[1:]
        self.data = bytearray(re.sub(r"[^\x01-\x7f]", lambda c: "x" if c[0].isalnum() else ",", text), "ascii")
        self.cuts: list[Cut] = []

    @property
    def text(self) -> str:
        return self.data.decode("ascii")

    def paint(self, start: int, end: int, opening: str = "") -> None:
        """With spaces, after `opening`. Line breaks stay."""
        self.data[start:end] = re.sub(rb"[^\n]", b" ", self.data[start:end])
        self.data[start : start + len(opening)] = opening.encode()
        self.cuts.append(Cut(start, end, ""))

    def cut(self, start: int, end: int, stand_in: str = "") -> None:
        self.data[start:end] = b"?" * (end - start)
        self.cuts.append(Cut(start, end, stand_in))


class Collector:
    """Takes a document's prose in order. Whatever is not added is markup, across which nothing is edited."""

    def __init__(self, source: str, cuts: list[Cut] | None = None, escape: Callable[[str], str] = str) -> None:
        self.source, self.found, self.pieces = source, list[Paragraph](), list[Piece]()
        self._cuts, self._escape = list[Cut](), escape
        for cut in sorted(cuts or (), key=lambda cut: (cut.start, -cut.end, cut.stand_in)):
            reached = self._cuts[-1].end if self._cuts else 0
            if cut.end > reached:
                self._cuts.append(cut._replace(start=max(cut.start, reached)))

    def add(self, piece: Piece) -> None:
        if piece.text and (self.pieces or piece.text.strip()):
            self.pieces.append(piece)

    def stand_in(self, start: int, end: int, text: str = PLACEHOLDER) -> None:
        self.add(Piece(start, end, text, "fixed"))

    def text(self, start: int, end: int, fixed: bool = False) -> None:
        """A range that may wrap, less the cuts in it."""
        for index in range(bisect_right(self._cuts, start, key=lambda cut: cut.end), len(self._cuts)):
            cut = self._cuts[index]
            if cut.start >= end:
                break
            self._lines(start, cut.start, fixed)
            self.stand_in(cut.start, cut.end, cut.stand_in if cut.start >= start else "")
            start = cut.end
        self._lines(start, end, fixed)

    def _lines(self, start: int, end: int, fixed: bool) -> None:
        for space in _BREAK.finditer(self.source, start, end) if start < end else ():
            if "\n" in space[0] or "\r" in space[0]:
                self._line(start, space.start(), fixed)
                self.add(Piece(*space.span(), " ", "wrap"))
                start = space.end()
        self._line(start, end, fixed)

    def _line(self, start: int, end: int, fixed: bool) -> None:
        self.add(Piece(start, end, self.source[start:end], "fixed" if fixed else "text"))

    def end(self, quoted: bool = False, fixed: bool = False) -> None:
        """The paragraph in hand is complete. If it is `fixed`, it is read and never edited."""
        while self.pieces and not self.pieces[-1].text.strip():
            self.pieces.pop()
        if self.pieces:
            pieces = [piece._replace(role="fixed") for piece in self.pieces] if fixed else self.pieces
            self.found.append(Paragraph(self.source, pieces, self._escape, quoted))
        self.pieces = []
