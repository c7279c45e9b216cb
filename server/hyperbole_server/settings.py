"""Settings, from an editor and from a project's `.hyperbole.toml`. A bad value gives a message and the default."""

import re
import subprocess
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBool, TypeAdapter, ValidationError

from hyperbole_engine import InputError
from hyperbole_engine.document import FORMATS, Dialect
from hyperbole_engine.figures import Figure, read_own
from hyperbole_engine.files import LINE_END, read_text
from hyperbole_engine.flags import Density, Kinds, Policy
from hyperbole_engine.request import MAX_AVOID

PROJECT_FILE = ".hyperbole.toml"
MAX_PROJECT_BYTES = 1_000_000
_ELSEWHERE = {"path", "trace", "models", "threads"}  # The VS Code extension's own, which share the section.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+[\w"'-]++[ \t]*+){100}""")  # The parser's time grows with its square.

Warn = Callable[[str], None]
Layer = dict[str, dict[str, Any]]  # Valid settings by format, with "" for all formats.
Severity = Literal["error", "warning", "information", "hint"]
Phrases = Annotated[tuple[str, ...], Field(max_length=MAX_AVOID)]


@dataclass(frozen=True)
class Settings(Policy):
    flag: Kinds = "literal"
    density: Density = "paragraph"
    quotations: StrictBool = False
    level: Literal["mild", "strong", "absurd"] = "strong"
    severity: Severity = "information"  # VS Code all but hides a hint.
    avoid: Phrases = ()
    allow: Phrases = ()
    deny: Phrases = ()
    exclude: Phrases = ()  # For `check` and `rewrite`: patterns as in .gitignore.
    prose: Phrases = ()
    not_prose: Phrases = ()
    figures: Annotated[Phrases, BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = ()


NAMES = [field.name for field in fields(Settings) if field.name != "ignored"]
_LISTS = ("avoid", "allow", "deny", "disable", "figures", "exclude", "prose", "not_prose")
_VALIDATOR = TypeAdapter(Settings)


def _valid(table: Any, where: str, warn: Warn) -> dict[str, Any]:
    """Each setting is validated alone, so that a bad one costs no other."""
    if not isinstance(table, dict):
        if table not in (None, []):  # Lua sends an empty table as a list, and an empty list as a table.
            warn(f"{where}: expected a table of settings")
        return {}
    valid: dict[str, Any] = {}
    for name, value in table.items():
        if value in (None, {}) or name in _ELSEWHERE or name == "formats":
            continue
        if name not in NAMES:
            warn(f"{where}: there is no setting {name[:40]!r}; there are {', '.join(NAMES)} and formats")
            continue
        try:
            valid[name] = getattr(_VALIDATOR.validate_python({name: value}), name)
        except ValidationError as error:
            shown = repr(value[:40]) if isinstance(value, str) else "wrong"
            cause = error.errors()[0]["msg"].replace("Input", "it").replace("valid tuple", "list")
            warn(f"{where}: {name} is {shown}: {cause}; using the default")
    return valid


def parse(table: Any, where: str, warn: Warn) -> Layer:
    layer = {"": _valid(table, where, warn)}
    formats = (table.get("formats") if isinstance(table, dict) else None) or {}
    for name in formats if isinstance(formats, dict) else [None]:
        if name in FORMATS:
            layer[name] = _valid(formats[name], f"{where}, formats.{name}", warn)
        else:
            warn(
                f"{where}: formats must be a table with the keys {', '.join(FORMATS)}"
                + (f", not {name[:40]!r}" if name else "")
            )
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


def _toml(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > MAX_PROJECT_BYTES:
        raise InputError(f"{path}: not a regular file of at most {MAX_PROJECT_BYTES:,} bytes")
    text = LINE_END.sub("\n", read_text(path))
    try:
        if _DEEP_KEY.search(text):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from error
    except ValueError:
        raise InputError(f"{path}: a number has too many digits") from None


@lru_cache(maxsize=64)
def _read_project(path: Path, version: object) -> tuple[Layer, list[str]]:
    problems: list[str] = []
    try:
        layer = parse(_toml(path), str(path), problems.append)
    except InputError as error:
        return {}, [f"{error}; using the defaults"]
    for table in layer.values():
        table["figures"] = tuple(str(path.parent / name) for name in table.get("figures", ()))
    return layer, problems


def read_project(path: Path | None, warn: Warn) -> Layer:
    layer, problems = _read_project(path, stamp(path)) if path else ({}, [])
    for problem in problems:
        warn(problem)
    return layer


@lru_cache(maxsize=16)
def _read_figures(path: Path, version: object) -> tuple[tuple[Figure, ...], list[str]]:
    return read_own(path)


def read_figures(path: Path, warn: Warn) -> tuple[Figure, ...]:
    """A bad line costs no other."""
    figures, problems = _read_figures(path, stamp(path))
    for problem in problems[:5]:
        warn(problem)
    return figures


def resolve(layers: Sequence[Layer], format_name: str) -> Settings:
    """Later layers win, and a setting for the format wins over any general one. Lists add up."""
    general = {name: value for layer in layers for name, value in layer.get("", {}).items()}
    if format_name == "commit":  # Nobody wants to be urged to exaggerate there.
        general["flag"] = "hyperbole" if general.get("flag") in ("hyperbole", "both") else "none"
    specific = {name: value for layer in layers for name, value in layer.get(format_name, {}).items()}
    tables = [layer.get(part, {}) for layer in layers for part in ("", format_name)]
    specific |= {
        name: tuple(dict.fromkeys(item for table in tables for item in table.get(name, ()))) for name in _LISTS
    }
    return Settings(**general | specific)


@lru_cache(maxsize=16)
def _comment_mark(folder: Path | None) -> str:
    try:
        asked = subprocess.run(
            ["git", "-C", str(folder or "."), "config", "--get-regexp", "^core.comment(char|string)$"],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
        )
    except OSError:  # There is no git.
        return "#"
    return ([line.partition(" ")[2] for line in asked.stdout.splitlines()] or [""])[-1] or "#"


def dialect_of(settings: Settings, format_name: str, folder: Path | None) -> Dialect:
    return Dialect(settings.prose, settings.not_prose, _comment_mark(folder) if format_name == "commit" else "#")
