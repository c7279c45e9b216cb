"""A chat message, the default for the API: plain text with code, and Slack's and Discord's <…> references."""

import re
from collections.abc import Iterator

from ..prose import Paragraph
from .plain import PROTECTED, Line, from_lines, lines

# A fence may open and close anywhere in a line.
_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PROTECTED = re.compile(rf"{PROTECTED.pattern}|<(?:[@#!]|a?:|https?:)[^<>]*>|\]\([^()\s]*\)|\0+")


def paragraphs(source: str) -> Iterator[Paragraph]:
    hidden = _BLOCK.sub(lambda block: "\0" * len(block[0]), source)
    kept = (line if line.text.strip("\0") else Line(line.start, "") for line in lines(hidden))
    return from_lines(hidden, kept, _PROTECTED)
