"""Mail: the writer's own lines of each part that is plain text. Headers and MIME are the standard library's."""

import email
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ...errors import InputError
from ..prose import Paragraph
from .commit import TRAILER
from .plain import Line, from_lines, lines

_FIRST_HEADER = re.compile(
    r"""\ufeff?(?:From\ \S+\ +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\  # A mailbox's separator.
    |(?:from|to|b?cc|subject|date|received|return-path|user-agent|[a-z-]+-(?:to|id|version|signature|results)
    |(?:x|content|arc|list)-[a-z-]+):)""",
    re.IGNORECASE | re.VERBOSE,
)
_DRAFT_BORDER = "--text follows this line--"  # Emacs puts it in place of the blank line after the headers.
# What follows is someone else's, or a patch. Each is tried on a line and the next.
_END = re.compile(
    r"""-{3,}+\ ?(?:Original|Forwarded)\ message\ ?-{3,}\n|Begin\ forwarded\ message:\n|_{10,}+\n\*?(?:From|Von|De)\ ?:
    |\*?From:.*\n\*?(?:Sent|Date|To|Cc|Subject):|diff\ -
    |Index:\ \S+\n|---\ \S.*\n\+\+\+\ |@@\ -\d|---\n(?:diff\ -|\ \S.*\|)""",
    re.IGNORECASE | re.VERBOSE,
)
_DIFFSTAT = re.compile(r" \S+ +\| +(?:\d|Bin)| (?:create|delete) mode | \d+ files? changed")
_AUTHOR = re.compile(r"(?:(?:From|Date): .*\n)++")  # A patch may start with its own.
_SIGNATURE = re.compile(r"-- (?:[\r\n]|\Z)")


def _bodies(source: str) -> Iterator[tuple[int, str]]:
    """An encoded part is no draft, and an edit could break its encoding."""
    if not _FIRST_HEADER.match(source):
        yield 0, source
        return
    head, border, draft = source.partition(_DRAFT_BORDER)
    if border:
        yield len(head + border), draft
        return
    try:
        parts: list[Any] = [email.message_from_string(source.lstrip("\ufeff"))]
    except RecursionError:
        raise InputError("the message is nested too deeply") from None
    at = headers.end() if (headers := re.search(r"\n\r?\n|\r\r", source)) else 0
    while parts:
        part = parts.pop()
        body, encoding = part.get_payload(), str(part.get("Content-Transfer-Encoding", "")).strip().lower()
        if isinstance(body, list):
            parts += body[::-1] if part.get_content_maintype() == "multipart" else []
        elif isinstance(body, str) and (start := source.find(body, at)) >= 0:
            at = start + len(body)
            own = part.get_content_type() == "text/plain" and part.get_content_disposition() != "attachment"
            if own and encoding in ("", "7bit", "8bit", "binary"):
                yield start, body


def _kept(source: str, start: int, body: str) -> Iterator[Line]:
    if "diff --git" in body and (author := _AUTHOR.match(body)):
        start, body = start + author.end(), body[author.end() :]
    for line, following in pairwise([*lines(body, start), Line(len(source), "")]):
        if (
            _END.match(f"{line.text}\n{following.text}")
            or _DIFFSTAT.match(line.text)
            or _SIGNATURE.match(source, line.start)
        ):
            return
        attribution = line.text.endswith(("wrote:", "writes:")) or (
            line.text.startswith("On ") and following.text.endswith("wrote:")
        )
        theirs = (
            attribution or line.text.lstrip().startswith((">", "|")) or (TRAILER.match(line.text) and "@" in line.text)
        )
        yield Line(line.start, "") if theirs else line


def paragraphs(source: str) -> Iterator[Paragraph]:
    for start, body in _bodies(source):
        yield from from_lines(source, _kept(source, start, body))
