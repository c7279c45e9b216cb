"""Mail: without headers, quoted lines, their attribution, the signature or a forwarded message."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..prose import Paragraph
from .plain import Line, from_lines, lines

_FIRST_HEADER = re.compile(
    r"""\ufeff?(?:From\ \S+\ +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\  # A mailbox's separator.
    |(?:from|to|b?cc|subject|date|received|return-path|user-agent|[a-z-]+-(?:to|id|version|signature|results)
    |(?:x|content|arc|list)-[a-z-]+):)""",
    re.IGNORECASE | re.VERBOSE,
)
_END = re.compile(r"(?:--|-{3,} ?(?:Original|Forwarded) message ?-{3,}|Begin forwarded message:)$", re.IGNORECASE)
_QUOTED = re.compile(r"\s*[>|]|(?:.* )?(?:wrote|writes):$")
# Such a body is not a draft, and an edit could break its encoding.
_ENCODED = re.compile(r"content-(?:type: *multipart|transfer-encoding: *(?:quoted-printable|base64))", re.IGNORECASE)


def _kept(source: str) -> Iterator[Line]:
    in_headers = bool(_FIRST_HEADER.match(source))
    for line, following in pairwise([*lines(source), Line(len(source), "")]):
        if _END.match(line.text) or (in_headers and _ENCODED.match(line.text)):
            return
        attribution = line.text.startswith("On ") and following.text.endswith("wrote:")
        yield Line(line.start, "") if in_headers or attribution or _QUOTED.match(line.text) else line
        in_headers = in_headers and line.text not in ("", "--text follows this line--")


def paragraphs(source: str) -> Iterator[Paragraph]:
    return from_lines(source, _kept(source))
