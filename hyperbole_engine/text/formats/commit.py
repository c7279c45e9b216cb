"""A commit message: without comments, trailers, indented code or the diff below the scissors."""

import re
from collections.abc import Iterator

from ..prose import Paragraph
from .dialect import Dialect
from .plain import Line, from_lines, lines

_END = re.compile(r"\S+ -+ >8 -+|diff --git ")
_CODE = re.compile(r"\t| {4}")
_BORROWED = re.compile(
    r"(?:fixup|squash|amend)! |Revert \"|Merge (?:branch|pull|tag|remote)"
)  # Another commit's subject, which must stay as it is.
_SCOPE = re.compile(r"\w++\([^()]*+\)!?: ")
_GITS_OWN = re.compile(r"(?m)^([#;@!$%^&|:])\s*$")
TRAILER = re.compile(r"(?:\w++(?:-\w++)++|Fixes|Closes|Refs|Link|Cc): ")


def _kept(source: str, comment: str) -> Iterator[Line]:
    for number, line in enumerate(lines(source)):
        if _END.match(line.text):
            return
        skipped = line.text.startswith(comment) or _CODE.match(line.text) or _BORROWED.match(line.text)
        trailer = number and TRAILER.match(line.text) and ("@" in line.text or len(line.text.split()) < 6)
        prefix = len(scope[0]) if not number and (scope := _SCOPE.match(line.text)) else 0
        yield Line(line.start + prefix, "" if skipped or trailer else line.text[prefix:])
        if number == 0:
            yield Line(line.start, "")  # The subject stands alone.


def paragraphs(source: str, dialect: Dialect) -> Iterator[Paragraph]:
    """With `auto`, git's template shows its choice on a line of its own."""
    comment = (_GITS_OWN.findall(source) or ["#"])[-1] if dialect.comment == "auto" else dialect.comment
    return from_lines(source, _kept(source, comment))
