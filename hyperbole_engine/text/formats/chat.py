"""A chat message, the default for the API: plain text with code, and Slack's and Discord's <…> references.

Nobody wraps a chat message by hand, and few end a line with a full stop, so each line stands alone.
"""

import re
from collections.abc import Iterator

from ..prose import Paragraph
from .plain import CODE, PROTECTED, from_lines, lines

# A fence may open and close anywhere in a line.
_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PROTECTED = re.compile(rf"{PROTECTED.pattern}|<(?:[@#!]|a?:|https?:)[^<>]*>|\]\([^()\s]*\)|\0+")


def _hidden_if_wrapped(code: re.Match[str]) -> str:
    """Code may run over a line break, but not over a blank line."""
    parts = code[0].splitlines()
    return "\0" * len(code[0]) if len(parts) > 1 and all(map(str.strip, parts)) else code[0]


def paragraphs(source: str) -> Iterator[Paragraph]:
    hidden = CODE.sub(_hidden_if_wrapped, _BLOCK.sub(lambda block: "\0" * len(block[0]), source))
    for line in lines(hidden):
        if line.text.strip("\0"):
            yield from from_lines(hidden, [line], _PROTECTED)
