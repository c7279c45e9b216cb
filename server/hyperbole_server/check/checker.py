"""Checking files. One is in memory at a time."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from hyperbole_engine import Category, InputError, Kind, ModelError
from hyperbole_engine.flags import Flag, flags
from hyperbole_engine.request import MAX_AVOID, Request

from ..positions import Positions
from ..sources import Source, Sources

EXCERPT = 100  # Characters shown on each side of a phrase in a very long line.


@dataclass(frozen=True)
class Region:
    """Lines and columns count from 1, columns in code points; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, positions: Positions, start: int, end: int) -> "Region":
        (line, column), (end_line, end_column) = positions.position(start), positions.position(end)
        return cls(line + 1, column + 1, end_line + 1, end_column + 1)


@dataclass(frozen=True)
class Fix:
    region: Region
    original: str
    replacement: str


@dataclass(frozen=True)
class Finding:
    path: str
    region: Region
    kind: Kind
    category: Category | None
    phrase: str
    score: float
    message: str
    advice: str | None
    key: str
    excerpt: tuple[str, int, int]  # The source line, and the phrase's range in it.
    fix: Fix | None
    project: Path | None


class Checker:
    def __init__(self, sources: Sources, suggest: bool) -> None:
        self.checked = 0
        self._sources, self._suggest = sources, suggest

    def findings(self, files: Sequence[Path]) -> Iterator[Finding]:
        sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in files]
        quiet = not sys.stderr.isatty()
        with tqdm(
            desc="Checking", total=sum(sizes), unit="B", unit_scale=True, delay=2, leave=False, disable=quiet
        ) as bar:
            for path, size in zip(files, sizes, strict=True):
                goal = bar.n + size
                try:
                    source = self._sources.open(path)
                    for characters in source.document.scan(batch=64) if source.settings.flag != "none" else ():
                        bar.update(
                            min(characters // 2, goal - bar.n)
                        )  # Most are read alone, and again with neighbours.
                    yield from self._findings_in(source)
                    self.checked += source.settings.flag != "none"
                except InputError as error:
                    self._sources.fail_on(path, error)
                except ModelError as error:  # The report is still finished, so that it can be parsed.
                    return self._sources.fail(str(error))
                bar.update(goal - bar.n)

    def _findings_in(self, source: Source) -> Iterator[Finding]:
        positions, found = Positions(source.document.source), flags(source.document, source.settings)
        request = Request("plain", 1, source.settings.avoid[-MAX_AVOID:])
        reviser = self._sources.engine().reviser(source.document, source.settings, request)
        edits = reviser.best([flag for flag in found if self._suggest and flag.span.kind == "hyperbole"])
        for flag in found:
            edit = edits.get(flag)
            fix = (
                Fix(Region.of(positions, *edit[:2]), positions.text[edit.start : edit.end], edit.text) if edit else None
            )
            yield self._finding(source, positions, flag, fix)

    def _finding(self, source: Source, positions: Positions, flag: Flag, fix: Fix | None) -> Finding:
        region, span = Region.of(positions, flag.start, flag.end), flag.span
        left = max(positions.line_range(region.line - 1)[0], flag.start - EXCERPT)
        right = min(positions.line_range(region.end_line - 1)[1], flag.end + EXCERPT)
        return Finding(
            path=str(source.path),
            region=region,
            kind=span.kind,
            category=span.category,
            phrase=flag.phrase,
            score=span.score,
            message=flag.message,
            advice=span.advice,
            key=flag.key,
            excerpt=(positions.text[left:right], flag.start - left, flag.end - left),
            fix=fix,
            project=source.project,
        )
