"""Plain text: hard-wrapped lines are joined; headings, bullets and quoted lines stand apart."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..prose import Paragraph, Piece, split_out
from ..words import FUNCTION_WORDS

WRAPPED = 45  # A shorter line that is followed by a capital was ended on purpose, as a heading is.

_LINE = re.compile(r"[^\r\n\u2028\u2029\x85\f]*(?:\r\n|[\r\n\u2028\u2029\x85\f]|\Z)")
_LEAD = re.compile(r"[\s\ufeff]*(?P<quote>(?:>[ \t]*)*)(?P<bullet>(?:[-*+•]|\d{1,3}[.)]|#{1,6})[ \t]+)?")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~~~(?=[\w\s]*$))")  # A longer row of tildes underlines a heading.
_RULE = re.compile(r"[-=~_*#:>\s]*")
_OPENERS = frozenset("The A An This That These It We You They He She There Our My In If When".split())
CODE = re.compile(r"```.*?```|``[^`]+``|`[^`]+`")


class Line(NamedTuple):
    start: int
    text: str  # Without its line end or trailing space.


def lines(source: str) -> Iterator[Line]:
    """Without a BOM, and with fenced code made blank."""
    opened, last = "", ""
    for match in _LINE.finditer(source, int(source.startswith("\ufeff"))):
        text = match[0].rstrip()
        if opened:
            opened, text = "" if text.lstrip().startswith(opened) and not text.strip(" \t" + opened[0]) else opened, ""
        elif (fence := _FENCE.match(text)) and not (fence[1] == "~~~" and len(last) == len(text)):
            opened, text = fence[1], ""
        yield Line(match.start(), last := text)


def _ends_paragraph(last: str, following: str) -> bool:
    """Whether a line break was meant, as after a heading, and is not just where the line was wrapped."""
    final, first = last[-20:].rpartition(" ")[2], following.partition(" ")[0]
    if following[:1].islower() or final.endswith(",") or final in FUNCTION_WORDS:
        return False
    return len(last) < WRAPPED or (final[-1:].isalnum() and first in _OPENERS)


def from_lines(source: str, kept: Iterable[Line], protect: re.Pattern[str] = CODE) -> Iterator[Paragraph]:
    """Paragraphs from lines. To leave a line out, pass it with empty text."""
    pieces: list[Piece] = []
    last, quoted = "", False
    for line in kept:
        lead = _LEAD.match(line.text)
        assert lead
        body = line.text[lead.end() :]
        blank = bool(_RULE.fullmatch(body))
        row = body.startswith("|")
        ended = row or last.lstrip().startswith("|") or _ends_paragraph(last, body)
        if pieces and (blank or lead["bullet"] or ended or bool(lead["quote"]) != quoted):
            yield Paragraph(source, pieces, quoted=quoted)
            pieces = []
        if row:
            cells = (cell.span() for cell in re.finditer(r"[^|]+", line.text) if not _RULE.fullmatch(cell[0]))
            yield from (
                Paragraph(
                    source, split_out(source, line.start + a, line.start + b, protect), quoted=bool(lead["quote"])
                )
                for a, b in cells
            )
        elif not blank:
            if pieces:
                pieces.append(Piece(pieces[-1].end, line.start + lead.end(), " ", "wrap"))
            pieces += split_out(source, line.start + lead.end(), line.start + len(line.text), protect)
            last, quoted = line.text, bool(lead["quote"])
    if pieces:
        yield Paragraph(source, pieces, quoted=quoted)


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, lines(source))
