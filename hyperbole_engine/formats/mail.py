"""Mail: without headers, quoted lines, their attribution, the signature or a forwarded message."""

import re
from collections.abc import Iterator

from ..prose import Paragraph
from .plain import Line, from_lines, lines

_FIRST_HEADER = re.compile(r"\ufeff?(?:From |(?:from|to|cc|subject|date|received|[a-z]+(?:-[a-z]+)+):)", re.IGNORECASE)
_END = re.compile(r"(?:--|-{3,} ?(?:Original|Forwarded) message ?-{3,}|Begin forwarded message:)$", re.IGNORECASE)
_QUOTED = re.compile(r"\s*[>|]|.* (?:wrote|writes):$")


def _kept(source: str) -> Iterator[Line]:
    in_headers = bool(_FIRST_HEADER.match(source))
    for line in lines(source):
        if _END.match(line.text):
            return
        yield Line(line.start, "") if in_headers or _QUOTED.match(line.text) else line
        in_headers = in_headers and line.text not in ("", "--text follows this line--")


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, _kept(source))
