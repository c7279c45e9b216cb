"""Opening a file as `check` and `rewrite` do: with its format, and its project's settings and ignores."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine, InputError
from hyperbole_engine.document import MAX_DOCUMENT, Document, check_size, format_of
from hyperbole_engine.files import decode, read_bytes
from hyperbole_engine.flags import Density, Kinds

from .finding_files import STDIN
from .ignores import read_ignores
from .settings import Settings, dialect_of, find_project, read_project, resolve

MAX_BYTES = 4 * MAX_DOCUMENT + 4


@dataclass(frozen=True)
class Source:
    path: Path
    data: bytes
    document: Document  # Not yet read.
    settings: Settings
    project: Path | None


def _read(path: Path) -> bytes:
    if path == STDIN:
        data: bytes | None = sys.stdin.buffer.read(MAX_BYTES + 1)
    elif os.path.exists(path) and not os.path.isfile(path):
        raise InputError("not a regular file")
    else:
        data = read_bytes(path) if not os.path.exists(path) or os.path.getsize(path) <= MAX_BYTES else None
    if data is None or len(data) > MAX_BYTES:
        raise InputError(f"over the limit of {MAX_DOCUMENT:,} characters")
    return data


class Sources:
    """It keeps the errors, so that one bad file stops no other."""

    def __init__(
        self,
        load: Callable[[], Engine],
        flag: Kinds,
        overrides: dict[str, Any],
        syntax: str | None,
        complain: Callable[[str], None],
        density: Density = "all",
    ) -> None:
        self.errors: list[str] = []
        self.engine, self.warn = cache(load), cache(complain)
        self._density = density  # Where neither an option nor the project says.
        self._flag, self._overrides, self._syntax, self._complain = flag, overrides, syntax, complain

    def fail(self, message: str) -> None:
        self.errors.append(message)
        self._complain(message)

    def fail_on(self, path: Path, error: InputError) -> None:
        self.fail(str(error) if str(error).startswith(str(path)) else f"{path}: {error}")

    def _settings(self, project: Path | None, format_name: str) -> Settings:
        """What an editor flags is not what should fail a build, so of that setting only "none" carries over."""
        layer, ignores = read_project(project, self.warn), read_ignores(project, self.warn)
        off = layer.get(format_name, {}).get("flag", layer.get("", {}).get("flag")) == "none"
        flag = "none" if off else resolve([{"": {"flag": self._flag}}], format_name).flag
        settings = resolve([{"": {"density": self._density}}, layer], format_name)
        return replace(
            settings, flag=flag, ignored=ignores.flags, avoid=(*settings.avoid, *ignores.phrases), **self._overrides
        )

    def open(self, path: Path) -> Source:
        data = _read(path)
        check_size(text := decode(data, str(path)))
        folder = Path(os.path.abspath(path)).parent
        format_name, project = (
            self._syntax or ("markdown" if path == STDIN else format_of(path.name)) or "text",
            find_project(folder),
        )
        settings = self._settings(project, format_name)
        document = self.engine().open(text, format_name, dialect=dialect_of(settings, format_name, folder))
        return Source(path, data, document, settings, project)
