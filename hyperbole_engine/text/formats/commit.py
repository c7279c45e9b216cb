"""A commit message: without comments, trailers, indented code or the diff below the scissors."""

import re
from collections.abc import Iterator

from ..prose import Paragraph
from .plain import Line, from_lines, lines

_END = re.compile(r"# -+ >8 -+|diff --git ")
_SKIPPED = re.compile(r"#|\t| {4}")
_TRAILER = re.compile(r"(?:\w+(?:-\w+)+|Fixes|Closes|Refs|Link|Cc): ")


def _kept(source: str) -> Iterator[Line]:
    for number, line in enumerate(lines(source)):
        if _END.match(line.text):
            return
        yield Line(line.start, "") if _SKIPPED.match(line.text) or (number and _TRAILER.match(line.text)) else line
        if number == 0:
            yield Line(line.start, "")  # The subject stands alone.


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, _kept(source))
