"""What the writer never wants to see again: ignored flags and banned phrases.

Each is a line of JSON, appended and never rewritten, so that several editors can share a file and one
damaged line costs no other. In a project the file lies beside `.hyperbole.toml`, to be committed.
"""

import json
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import platformdirs

from hyperbole_engine import InputError
from hyperbole_engine.textfiles import is_wide, read_lines, read_text

from .settings import Warn, stamp

FORMAT = 1
PROJECT_IGNORES = ".hyperbole-ignores.jsonl"


@dataclass(frozen=True)
class Ignores:
    flags: frozenset[str]
    phrases: tuple[str, ...]


def _files(project: Path | None) -> list[Path]:
    home = Path(os.environ.get("HYPERBOLE_CONFIG") or platformdirs.user_config_dir("hyperbole", appauthor=False))
    return [home / "ignores.jsonl", *([project.with_name(PROJECT_IGNORES)] if project else [])]


@lru_cache(maxsize=64)
def _read(path: Path, version: object) -> tuple[list[tuple[str, str]], list[str]]:
    entries, problems = [], []
    try:
        lines = read_lines(path)
    except InputError as error:
        return [], [str(error)]
    for number, line in lines:
        try:
            record = json.loads(line)
            entries.append((record["kind"], str(record["value"])))
        except (ValueError, KeyError, TypeError):
            problems.append(f"{path}:{number}: this line is damaged and was passed over")
    return entries, problems[:1]


def read_ignores(project: Path | None, warn: Warn) -> Ignores:
    entries = []
    for path in _files(project):
        found, problems = _read(path, version) if (version := stamp(path)) else ([], [])
        entries += found
        for problem in problems:
            warn(problem)
    return Ignores(
        frozenset(v for kind, v in entries if kind == "flag"),
        tuple(v for kind, v in entries if kind == "phrase"),
    )


def remember(project: Path | None, kind: Literal["flag", "phrase"], value: str) -> None:
    path = _files(project)[-1]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and is_wide(path.read_bytes()):  # Saved again as UTF-16, to which UTF-8 cannot be added.
            converted = path.with_suffix(".partial")
            converted.write_bytes(read_text(path).encode())
            converted.replace(path)
        unfinished = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * unfinished + json.dumps({"format": FORMAT, "kind": kind, "value": value}) + "\n")
    except OSError as error:
        raise InputError(f"cannot remember that: {path}: {error.strerror}") from error
