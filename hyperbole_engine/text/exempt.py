"""Prose that is read but not flagged: between `off` and `on` comments, and inside quotation marks."""

import re
from bisect import bisect_right

from .formats.plain import CODE, lines

_SWITCH = re.compile(r"(?:<!--|%|#|//|/\*|^[ \t]*+\.\.)[ \t]*+hyperbole:[ \t]*(off|on)\b", re.IGNORECASE | re.MULTILINE)
_QUOTATION = re.compile(
    r"""“[^“”]*”? | «[^«»]*» | (?<!\w)"(?=\S)[^"]*"?
    | (?<!\w)[‘'](?=\w)(?:[^‘’']|[’'](?=\w)){0,300}[’'](?!\w)""",
    re.VERBOSE,
)


def switches(source: str) -> list[int]:
    """The offsets at which comments turn checking off, on, off, … Those shown as code do not count."""
    offsets: list[int] = []
    for line in lines(source) if _SWITCH.search(source) else ():
        for match in _SWITCH.finditer(CODE.sub(lambda code: " " * len(code[0]), line.text)):
            if (match[1].lower() == "off") == (len(offsets) % 2 == 0):
                offsets.append(line.start + match.start())
    return offsets


def quotation_marks(paragraph: str) -> list[int]:
    """The offsets at which a quotation opens, closes, opens, …"""
    if not any(mark in paragraph for mark in "“«\"‘'"):
        return []
    return [at for quotation in _QUOTATION.finditer(paragraph) for at in quotation.span()]


def within(edges: list[int], offset: int) -> bool:
    return bisect_right(edges, offset) % 2 == 1
