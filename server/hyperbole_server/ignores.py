"""What the writer never wants to see again: ignored flags and banned phrases.

Each is a line of JSON, appended, so that several editors can share a file and one
damaged line costs no other. In a project the file lies beside `.hyperbole.toml`, to be committed.
"""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import platformdirs

from hyperbole_engine import InputError
from hyperbole_engine.files import decode, numbered_lines, read_bytes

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


def _text(path: Path) -> str:
    """Without the runs of NULs that a crash leaves in place of the last lines."""
    if not path.is_file():
        raise InputError(f"{path}: not a regular file")
    return decode(re.sub(rb"(?:\0\0){2,}|(?<=\}\n)\0+(?=\{)", b"", read_bytes(path)), str(path)).rstrip("\0")


@lru_cache(maxsize=64)
def _read(path: Path, version: object) -> tuple[list[tuple[str, str]], list[str]]:
    entries, problems = [], []
    try:
        lines = numbered_lines(_text(path))
    except InputError as error:
        return [], [str(error)]
    for number, line in lines:
        try:
            record = json.loads(line)
            entries.append((record["kind"], str(record["value"])))
        except (ValueError, KeyError, TypeError, RecursionError):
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


def _make_plain(path: Path) -> str:
    """Rewrite a list that is not plain UTF-8, since nothing could be added to it. Returns its text."""
    text = _text(path)
    if text.encode() != path.read_bytes():
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as converted:
            converted.write(text.encode())
        os.chmod(converted.name, path.stat().st_mode)
        os.replace(converted.name, path)
    return text


def remember(project: Path | None, kind: Literal["flag", "phrase"], value: str) -> None:
    path = _files(project)[-1]
    if project and path.is_symlink():  # Someone else's repository could point it at any file of the writer's.
        raise InputError(f"cannot remember that: {path} is a link; put an ordinary file in its place")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.exists() and _make_plain(path.resolve())[-1:] not in ("", "\n")
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * unfinished + json.dumps({"format": FORMAT, "kind": kind, "value": value}) + "\n")
    except OSError as error:
        raise InputError(f"cannot remember that: {path}: {error.strerror}") from error
