"""Plain text: hard-wrapped lines are joined; headings, bullets and quoted lines stand apart."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..prose import Paragraph, Piece, split_out

WRAPPED = 45  # A shorter line that is followed by a capital was ended on purpose, as a heading is.

_LINE = re.compile(r"[^\r\n\u2028\u2029\x85\f]*(?:\r\n|[\r\n\u2028\u2029\x85\f]|\Z)")
_LEAD = re.compile(r"[\s\ufeff]*(?P<quote>(?:>[ \t]*)*)(?P<bullet>(?:[-*+•]|\d{1,3}[.)]|#{1,6})[ \t]+)?")
_FENCE = re.compile(r"\s*(?:```|~~~)(?!.*```)")
_RULE = re.compile(r"[-=~_*#\s]*")
CODE = re.compile(r"```.*?```|``[^`]+``|`[^`]+`")


class Line(NamedTuple):
    start: int
    text: str  # Without its line end or trailing space.


def lines(source: str) -> Iterator[Line]:
    """With fenced code made blank."""
    fenced = False
    for match in _LINE.finditer(source):
        fence = bool(_FENCE.match(match[0]))
        fenced ^= fence
        yield Line(match.start(), "" if fence or fenced else match[0].rstrip())


def from_lines(source: str, kept: Iterable[Line], protect: re.Pattern[str] = CODE) -> Iterator[Paragraph]:
    """Paragraphs from lines. To leave a line out, pass it with empty text."""
    pieces: list[Piece] = []
    last, quoted = "", False
    for line in kept:
        lead = _LEAD.match(line.text)
        assert lead
        body = line.text[lead.end() :]
        blank = bool(_RULE.fullmatch(body))
        ended = len(last) < WRAPPED and not body[:1].islower() and not last.endswith(",")
        if pieces and (blank or lead["bullet"] or ended or bool(lead["quote"]) != quoted):
            yield Paragraph(source, pieces, quoted=quoted)
            pieces = []
        if not blank:
            if pieces:
                pieces.append(Piece(pieces[-1].end, line.start + lead.end(), " ", "wrap"))
            pieces += split_out(source, line.start + lead.end(), line.start + len(line.text), protect)
            last, quoted = line.text, bool(lead["quote"])
    if pieces:
        yield Paragraph(source, pieces, quoted=quoted)


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, lines(source))
