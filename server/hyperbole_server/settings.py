"""Settings, from an editor and from a project's `.hyperbole.toml`. A bad value gives a message and the default."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from hyperbole_engine import InputError, Level
from hyperbole_engine.flags import Density, Policy, Sensitivity, Which
from hyperbole_engine.formats import FORMATS
from hyperbole_engine.rewrite import MAX_AVOID
from hyperbole_engine.textfiles import read_text

PROJECT_FILE = ".hyperbole.toml"
CHOICES: dict[str, tuple[str, ...]] = {
    "flag": get_args(Which),
    "sensitivity": get_args(Sensitivity),
    "density": get_args(Density),
    "level": ("mild", "strong", "absurd"),
    "severity": ("error", "warning", "information", "hint"),
}
_ELSEWHERE = {"path", "trace", "models", "threads"}  # The VS Code extension's own, which share the section.

Warn = Callable[[str], None]
Layer = dict[str, dict[str, Any]]  # Valid settings by format, with "" for all formats.


@dataclass(frozen=True)
class Settings(Policy):
    level: Level = "strong"
    severity: str = "information"  # VS Code all but hides a hint.
    avoid: tuple[str, ...] = ()


def _valid(table: Any, where: str, warn: Warn) -> dict[str, Any]:
    if not isinstance(table, dict):
        if table not in (None, []):  # Lua sends an empty table as a list.
            warn(f"{where}: expected a table of settings, not {table!r}")
        return {}
    valid: dict[str, Any] = {}
    for name, value in table.items():
        if value is None or name in _ELSEWHERE or name == "formats":
            continue
        if name == "avoid":
            if isinstance(value, list) and len(value) <= MAX_AVOID and all(isinstance(item, str) for item in value):
                valid[name] = tuple(value)
            elif value != {}:
                warn(f"{where}: avoid must be a list of at most {MAX_AVOID} phrases; using the default")
        elif name not in CHOICES:
            warn(f"{where}: there is no setting {name!r}; there are {', '.join(CHOICES)}, avoid and formats")
        elif value in CHOICES[name]:
            valid[name] = value
        else:
            warn(f"{where}: {name} is {value!r}, not one of {', '.join(CHOICES[name])}; using the default")
    return valid


def parse(table: Any, where: str, warn: Warn) -> Layer:
    layer = {"": _valid(table, where, warn)}
    formats = (table.get("formats") if isinstance(table, dict) else None) or {}
    for name in formats if isinstance(formats, dict) else [None]:
        if name in FORMATS:
            layer[name] = _valid(formats[name], f"{where}, formats.{name}", warn)
        else:
            warn(f"{where}: formats must be a table with the keys {', '.join(FORMATS)}; found {name or formats!r}")
    return layer


def find_project(folder: Path | None) -> Path | None:
    """The nearest project file, in `folder` or above it."""
    places = (folder, *folder.parents) if folder else ()
    return next((place / PROJECT_FILE for place in places if stamp(place / PROJECT_FILE)), None)


def stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file does; None if it is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=64)
def _read_project(path: Path, version: object) -> tuple[Layer, list[str]]:
    problems: list[str] = []
    try:
        return parse(
            tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n")),
            str(path),
            problems.append,
        ), problems
    except tomllib.TOMLDecodeError as error:
        return {}, [f"{path}: {error}; using the defaults"]
    except InputError as error:
        return {}, [f"{error}; using the defaults"]


def read_project(path: Path | None, warn: Warn) -> Layer:
    layer, problems = _read_project(path, stamp(path)) if path else ({}, [])
    for problem in problems:
        warn(problem)
    return layer


def resolve(layers: Sequence[Layer], format_name: str) -> Settings:
    """Later layers win, and a setting for the format wins over any general one. Phrases to avoid add up."""
    general = {name: value for layer in layers for name, value in layer.get("", {}).items()}
    if format_name == "commit":  # Nobody wants to be urged to exaggerate there.
        general["flag"] = "hyperbole" if general.get("flag") in ("hyperbole", "both") else "none"
    specific = {name: value for layer in layers for name, value in layer.get(format_name, {}).items()}
    avoid = [
        phrase for layer in layers for part in ("", format_name) for phrase in layer.get(part, {}).get("avoid", ())
    ]
    specific["avoid"] = tuple(dict.fromkeys(avoid))
    return Settings(**general | specific)
