"""An open document: its text as the editor has it, and what has been worked out about it."""

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine
from hyperbole_engine.document import MAX_DOCUMENT, Document
from hyperbole_engine.flags import Flag

from ..positions import Positions
from ..settings import Settings, dialect_of


@dataclass(frozen=True)
class Version:
    """The text at one moment. `cursor` is where the last edit ended, while the writer may still be typing there."""

    number: int
    positions: Positions
    cursor: int | None = None
    mid_word: bool = False

    @property
    def text(self) -> str:
        return self.positions.text

    @cached_property
    def checksum(self) -> int:
        """Identifies the text; a version number starts again when the file is reopened."""
        return zlib.crc32(self.text.encode(errors="surrogatepass"))


@dataclass(frozen=True)
class View:
    """What a scan has found so far in one text."""

    document: Document
    flags: list[Flag] = field(default_factory=list)

    def flag_at(self, start: int, end: int) -> Flag | None:
        return next((flag for flag in self.flags if flag.start <= end and start <= flag.end), None)


@dataclass(eq=False)
class Buffer:
    """The event loop replaces `version`, the inference thread replaces `view`; neither is changed in place."""

    uri: str
    format: str
    folder: Path | None  # Where the search for a project file starts.
    version: Version
    view: View | None = None
    focus: int = 0  # Where the writer was last: scans start there.
    deleted: bool = False  # Its file is gone: no flags until it is edited or saved.

    @property
    def too_large(self) -> bool:
        return len(self.version.text) > MAX_DOCUMENT

    def view_of(self, version: Version) -> View | None:
        view = self.view
        return view if view and view.document.source is version.text else None

    def parsed(self, engine: Engine, version: Version, settings: Settings) -> View:
        """For the inference thread alone."""
        dialect, view = dialect_of(settings, self.format, self.folder), self.view_of(version)
        if view and view.document.dialect == dialect:
            return view
        self.view = View(engine.open(version.text, self.format, self.view.document if self.view else None, dialect))
        return self.view


def _shared(a: str, b: str) -> int:
    """The length of the common start."""
    return bisect_left(range(len(a)), True, key=lambda last: not b.startswith(a[: last + 1]))


def changed_range(old: str, new: str) -> tuple[int, int, str]:
    """The edit that turns `old` into `new`, for clients that send the whole text."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    return head, len(old) - tail, new[head : len(new) - tail]


def apply_changes(positions: Positions, changes: Sequence[Any]) -> tuple[Positions, int, str, int]:
    """The new text, and of the last change: where it starts, what it put there and how much it removed.

    Replace All sends thousands of changes from the end backwards. Those share one index and one copy of the text.
    """
    tail: list[str] = []  # What follows the untouched head, last part first.
    head = len(positions.text)
    start, end, new = 0, 0, ""

    def joined() -> Positions:
        return Positions(positions.text[:head] + "".join(reversed(tail)), positions.encoding) if tail else positions

    for change in changes:
        where = getattr(change, "range", None)
        if tail and (not where or positions.offsets(where)[1] + 1 >= head):
            positions = joined()
            tail, head = [], len(positions.text)
        start, end, new = (
            (*positions.offsets(where), change.text) if where else changed_range(positions.text, change.text)
        )
        tail += [positions.text[end:head], new]
        head = start
    return joined(), start, new, end - start
