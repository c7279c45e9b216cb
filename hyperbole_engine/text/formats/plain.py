"""Plain text: hard-wrapped lines are joined; headings, bullets and quoted lines stand apart."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..prose import Paragraph, Piece, split_out
from ..words import FUNCTION_WORDS

WRAPPED = 45  # A shorter line that is followed by a capital was ended on purpose, as a heading is.

_LINE = re.compile(r"[^\r\n\u2028\u2029\x85\f]*(?:\r\n|[\r\n\u2028\u2029\x85\f]|\Z)")
_LEAD = re.compile(r"[\s\ufeff]*(?P<quote>(?:>[ \t]*)*)(?P<bullet>(?:[-*+•]|\d{1,3}[.)]|#{1,6})[ \t]+)?")
# A longer row of tildes underlines a heading.
_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}+(?!.*`)|~~~(?=[\w\s]*$))")
_RULE = re.compile(r"[-=~_*#:>\s]*")
_OPENERS = frozenset("The A An This That These It We You They He She There Our My In If When".split())
CODE = re.compile(r"(?<!`)(?:`{3,}+[^\r\n]{1,2000}?```|``[^`]++``|`[^`]++`)")
_EMPHASIS = r"""(?<![^\s("“])[*_~]{1,3}(?=[^\s*_~])|(?<=[^\s*_~])[*_~]{1,3}(?=[.,;:!?)"”]{0,3}(?:\s|\Z))"""
PROTECTED = re.compile(rf"{CODE.pattern}|(?P<markup>{_EMPHASIS})")


class Line(NamedTuple):
    start: int
    text: str  # Without its line end or trailing space.


def lines(source: str, offset: int = 0) -> Iterator[Line]:
    """Without a BOM, and with fenced code made blank. `offset` is where the source lies in its document."""
    opened, last = "", ""
    for match in _LINE.finditer(source, int(source.startswith("\ufeff"))):
        text = match[0].rstrip()
        if opened:
            opened, text = "" if text.lstrip().startswith(opened) and not text.strip(" \t" + opened[0]) else opened, ""
        elif fence := _FENCE.match(text):
            # Three tildes may also underline a heading, or part two scenes.
            ornament = fence[1] == "~~~" and (len(last) == len(text) or source.find("~~~", match.end()) < 0)
            opened, text = ("", text) if ornament else (fence[1], "")
        yield Line(offset + match.start(), last := text)


def _ends_paragraph(last: str, following: str) -> bool:
    """Whether a line break was meant, as after a heading, and is not just where the line was wrapped."""
    final, first = last[-20:].rpartition(" ")[2], following.partition(" ")[0]
    if following[:1].islower() or final.endswith(",") or final in FUNCTION_WORDS:
        return False
    return len(last) < WRAPPED or (final[-1:].isalnum() and first in _OPENERS)


def _pieces(source: str, ranges: list[tuple[int, int]], protect: re.Pattern[str]) -> list[Piece]:
    """Of a paragraph, from the ranges of its lines. Code may run over a line break."""
    first = start = ranges[0][0]
    edges = [first + at for match in protect.finditer(source[first : ranges[-1][1]]) for at in match.span()]
    pieces: list[Piece] = []
    for (_, end), (following, _) in pairwise(ranges):
        if bisect_right(edges, end) % 2 == 0:
            pieces += [*split_out(source, start, end, protect), Piece(end, following, " ", "wrap")]
            start = following
    return pieces + split_out(source, start, ranges[-1][1], protect)


def from_lines(source: str, kept: Iterable[Line], protect: re.Pattern[str] = PROTECTED) -> Iterator[Paragraph]:
    """Paragraphs from lines. To leave a line out, pass it with empty text."""
    ranges: list[tuple[int, int]] = []
    last, quoted = "", False
    for line in kept:
        lead = _LEAD.match(line.text)
        assert lead
        body = line.text[lead.end() :]
        blank = bool(_RULE.fullmatch(body))
        row = body.startswith("|")
        ended = row or last.lstrip().startswith("|") or _ends_paragraph(last, body)
        if ranges and (blank or lead["bullet"] or ended or bool(lead["quote"]) != quoted):
            yield Paragraph(source, _pieces(source, ranges, protect), quoted=quoted)
            ranges = []
        if row:
            for cell in re.finditer(r"[^|]+", line.text):
                if not _RULE.fullmatch(cell[0]):
                    pieces = split_out(source, line.start + cell.start(), line.start + cell.end(), protect)
                    yield Paragraph(source, pieces, quoted=bool(lead["quote"]))
        elif not blank:
            ranges.append((line.start + lead.end(), line.start + len(line.text)))
            last, quoted = line.text, bool(lead["quote"])
    if ranges:
        yield Paragraph(source, _pieces(source, ranges, protect), quoted=quoted)


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, lines(source))
