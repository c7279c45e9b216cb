"""The Markdown cells of a Jupyter notebook, in the offsets of its JSON."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from ...errors import InputError
from ..prose import Paragraph, Piece
from . import markdown

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.", re.DOTALL)


def _markdown_cells(source: str) -> Iterator[list[int]]:
    """The offsets of each one's strings. The parser gives none, so every value is first swapped for its own."""
    try:
        located = _STRING.sub(lambda string: string[0] if string[1] else str(string.start()), source)
        cells = json.loads(located.lstrip("\ufeff"))["cells"] if source.strip() else []
        for cell in cells:
            if source.startswith('"markdown"', cell["cell_type"]):
                yield cell["source"] if isinstance(cell["source"], list) else [cell["source"]]
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
        raise InputError("not a Jupyter notebook of format 4") from error


def _characters(source: str, strings: list[int]) -> Iterator[tuple[str, int, int]]:
    for start in strings:
        if not isinstance(start, int) or not (string := _STRING.match(source, start)):
            raise InputError("not a Jupyter notebook: a cell's source is not text")
        for written in _CHARACTER.finditer(source, start + 1, string.end() - 1):
            try:
                yield json.loads(f'"{written[0]}"')[0] if len(written[0]) > 1 else written[0], *written.span()
            except ValueError as error:
                raise InputError(f"not a Jupyter notebook: {written[0]} is no escape of JSON") from error


def _placed(piece: Piece, cell: list[tuple[str, int, int]]) -> Iterator[Piece]:
    """Text is edited only where JSON has it letter for letter."""
    if piece.role != "text":
        following = cell[piece.end][1] if piece.role == "wrap" and piece.end < len(cell) else cell[piece.end - 1][2]
        yield piece._replace(start=cell[piece.start][1], end=following)
        return
    runs = groupby(range(piece.start, piece.end), key=lambda i: (cell[i][1] - i, cell[i][2] - i))
    for (start, end), run in runs:
        indexes = list(run)
        text = "".join(cell[i][0] for i in indexes)
        yield Piece(cell[indexes[0]][1], cell[indexes[-1]][2], text, "text" if end - start == 1 else "fixed")


def _escape(text: str) -> str:
    return json.dumps(markdown.escape(text), ensure_ascii=False)[1:-1]


def paragraphs(source: str) -> Iterator[Paragraph]:
    for strings in _markdown_cells(source):
        cell = list(_characters(source, strings))
        for found in markdown.paragraphs("".join(character for character, _, _ in cell)):
            pieces = [placed for piece in found.pieces for placed in _placed(piece, cell)]
            yield Paragraph(source, pieces, _escape, found.quoted)
