"""Reading text as people save it: UTF-8, UTF-16 or UTF-32 with or without a BOM, or Windows-1252."""

import math
import re
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from .errors import InputError

LINE_END = re.compile(r"\r\n|\r|\n")
# Left to choose among all code pages, the library takes one short English text in ten for Big5 or the like.
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


def _may_be(match: CharsetMatch, data: bytes) -> bool:
    """Almost any bytes make Chinese in UTF-16, where real text has a BOM or the NULs of its spaces."""
    return match.bom or b"\0" in data or match.encoding in ("utf_8", "cp1252")


def detect(data: bytes, name: str) -> CharsetMatch:
    """Of the library's readings, the first in our order: its own ranking puts Windows-1252 above some real UTF-8."""
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if texts := [match for match in readings if "\0" not in str(match).rstrip("\0") and _may_be(match, data)]:
        return min(texts, key=lambda match: (not match.bom, match.encoding != "utf_8", match.encoding != "cp1252"))
    raise InputError(f"{name}: binary, or not text in UTF-8, UTF-16 or Windows-1252")


def decode(data: bytes, name: str) -> str:
    """The text without its BOM. Line ends stay as they are."""
    return str(detect(data, name))


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """Those that are not blank, without surrounding space."""
    return [(number, line.strip()) for number, line in enumerate(LINE_END.split(text), 1) if line.strip()]


def read_lines(path: Path) -> list[tuple[int, str]]:
    return numbered_lines(read_text(path))
