"""Checking files, with the language server's formats, settings and ignores. One file is in memory at a time."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from hyperbole_engine import Category, Engine, InputError, Kind
from hyperbole_engine.document import MAX_DOCUMENT, check_size, format_of
from hyperbole_engine.files import read_text
from hyperbole_engine.flags import Flag, Kinds, flags

from ..ignores import read_ignores
from ..positions import Positions
from ..settings import Settings, find_project, read_project, resolve

SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}
EXCERPT = 100  # Characters shown on each side of a phrase in a very long line.


@dataclass(frozen=True)
class Finding:
    """Lines and columns count from 1, columns in code points; the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    kind: Kind
    category: Category | None
    phrase: str
    score: float
    message: str
    advice: str | None
    key: str
    excerpt: tuple[str, int, int]  # The source line, and the phrase's range in it.


def find_files(paths: Sequence[Path], fail: Callable[[str], None]) -> list[Path]:
    """A file that is named is always taken; a folder gives its files of known formats, but not hidden ones."""
    found = []
    for path in paths:
        if not os.path.isdir(path):
            found.append(path)
            continue
        for folder, folders, names in os.walk(path, onerror=lambda error: fail(f"{error.filename}: {error.strerror}")):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in SKIPPED_FOLDERS)
            found += [Path(folder, name) for name in sorted(names) if not name.startswith(".") and format_of(name)]
    return list({os.path.abspath(path): path for path in found}.values())


class Checker:
    def __init__(
        self,
        load: Callable[[], Engine],
        flag: Kinds,
        overrides: dict[str, Any],
        syntax: str | None,
        complain: Callable[[str], None],
    ) -> None:
        self.errors: list[str] = []
        self._engine, self._flag, self._overrides, self._syntax = cache(load), flag, overrides, syntax
        self._complain, self._warn = complain, cache(complain)

    def fail(self, message: str) -> None:
        self.errors.append(message)
        self._complain(message)

    def findings(self, files: Sequence[Path]) -> Iterator[Finding]:
        if not files:
            self._complain("found no file of a known format")
        sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in files]
        interval = 0.2 if sys.stderr.isatty() else 30
        with tqdm(
            desc="Checking",
            total=sum(sizes),
            unit="B",
            unit_scale=True,
            delay=max(2, interval / 3),
            mininterval=interval,
            leave=False,
        ) as bar:
            for path, size in zip(files, sizes, strict=True):
                goal = bar.n + size
                try:
                    yield from self._check(path, size, lambda done, goal=goal: bar.update(min(done, goal - bar.n)))
                except InputError as error:
                    self.fail(str(error) if str(error).startswith(str(path)) else f"{path}: {error}")
                bar.update(goal - bar.n)

    def _check(self, path: Path, size: int, advance: Callable[..., object]) -> Iterator[Finding]:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError("not a regular file")
        if size > 4 * MAX_DOCUMENT + 4:
            raise InputError(f"{size:,} bytes is over the limit of {MAX_DOCUMENT:,} characters")
        check_size(source := read_text(path))
        format_name = self._syntax or format_of(path.name) or "text"
        if not (settings := self._settings(path, format_name)):
            return
        document = self._engine().open(source, format_name)
        for characters in document.scan(batch=64):
            advance(characters // 2)  # Most are read twice: alone, and with their neighbours.
        positions = Positions(source)
        yield from (_finding(path, positions, flag) for flag in flags(document, settings))

    def _settings(self, path: Path, format_name: str) -> Settings | None:
        """What an editor flags is not what should fail a build, so of that setting only "none" carries over."""
        project = find_project(Path(os.path.abspath(path)).parent)
        layer = read_project(project, self._warn)
        if layer.get(format_name, {}).get("flag", layer.get("", {}).get("flag")) == "none":
            return None
        flag = resolve([{"": {"flag": self._flag}}], format_name).flag
        ignored = read_ignores(project, self._warn).flags
        return replace(
            resolve([{"": {"density": "all"}}, layer], format_name), flag=flag, ignored=ignored, **self._overrides
        )


def _finding(path: Path, positions: Positions, flag: Flag) -> Finding:
    (line, column), (end_line, end_column) = positions.position(flag.start), positions.position(flag.end)
    left = max(positions.line_range(line)[0], flag.start - EXCERPT)
    right = min(positions.line_range(end_line)[1], flag.end + EXCERPT)
    excerpt = positions.text[left:right], flag.start - left, flag.end - left
    place = line + 1, column + 1, end_line + 1, end_column + 1
    span = flag.span
    return Finding(
        str(path),
        *place,
        span.kind,
        span.category,
        flag.phrase,
        span.score,
        flag.message,
        span.advice,
        flag.key,
        excerpt,
    )
