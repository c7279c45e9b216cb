"""String offsets to lines and columns and back, in UTF-8, UTF-16 or UTF-32 units. Lines end at LF, CRLF or CR only."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from hyperbole_engine.files import LINE_END

_WIDE = {"utf-8": re.compile(r"[^\x00-\x7f]"), "utf-16": re.compile(r"[\U00010000-\U0010ffff]")}


class Positions:
    """After one pass over the text, each conversion is a binary search, however long its line."""

    def __init__(self, text: str, encoding: str = "utf-32") -> None:
        self.text, self.encoding = text, encoding

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(end.end() for end in LINE_END.finditer(self.text))]

    @cached_property
    def _wide(self) -> tuple[list[int], list[int]]:
        """Where the characters of more than one unit are, and the extra units before each."""
        if self.encoding not in _WIDE or self.text.isascii():
            return [], [0]
        offsets = [match.start() for match in _WIDE[self.encoding].finditer(self.text)]
        extra = (
            len(self.text[at].encode(errors="surrogatepass")) - 1 if self.encoding == "utf-8" else 1 for at in offsets
        )
        return offsets, list(accumulate(extra, initial=0))

    def units(self, offset: int) -> int:
        """The units before `offset`, from the start of the text."""
        offsets, extra = self._wide
        return offset + extra[bisect_left(offsets, offset)]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 0."""
        line = bisect_right(self._starts, offset) - 1
        return line, self.units(offset) - self.units(self._starts[line])

    def line_range(self, line: int) -> tuple[int, int]:
        """Without its line end."""
        if line + 1 == len(self._starts):
            return self._starts[line], len(self.text)
        after = self._starts[line + 1]
        return self._starts[line], after - (2 if self.text.endswith("\r\n", 0, after) else 1)

    def offset(self, line: int, column: int) -> int:
        """A column past the end of its line means that end, and one inside a character means its start."""
        if line >= len(self._starts):
            return len(self.text)
        start, end = self.line_range(line)
        return start + bisect_right(range(start, end + 1), self.units(start) + column, key=self.units) - 1

    def offsets(self, lsp_range: Any) -> tuple[int, int]:
        start, end = (self.offset(at.line, at.character) for at in (lsp_range.start, lsp_range.end))
        return min(start, end), max(start, end)

    def lsp_range(self, start: int, end: int) -> dict[str, dict[str, int]]:
        (line, column), (end_line, end_column) = self.position(start), self.position(end)
        return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}
