"""Reading text as people save it: UTF-8, UTF-16 or UTF-32 with or without a BOM, or Windows-1252."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from .errors import InputError

LONGEST_LINE = 100_000
LINE_END = re.compile(r"\r\n|\r|\n")
_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def _encodings(data: bytes) -> list[str]:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return [encoding]
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > min(even, odd) * 8:  # Latin text in UTF-16: every other byte is 0.
        return ["utf-16-be" if even > odd else "utf-16-le"]
    return ["utf-8", "cp1252"]


def is_wide(head: bytes) -> bool:
    """Whether text that starts so is in UTF-16 or UTF-32."""
    return not _encodings(head)[0].startswith("utf-8")


def decode(data: bytes, name: str) -> str:
    """The text without its BOM. Line ends stay as they are."""
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text and len(_CONTROL.findall(text)) <= len(text) / 100:
            return text
    raise InputError(f"{name}: binary, or not text in UTF-8, UTF-16 or Windows-1252")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Numbered lines that are not blank, without surrounding space."""
    lines = enumerate(LINE_END.split(read_text(path)), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def stream_lines(path: Path, strip: str | None = None) -> Iterator[tuple[int, str]]:
    """As `read_lines`, in bounded memory: a very long line comes in pieces, each with its number.

    `strip` names the characters to take off a line's ends, if not all space.
    """
    with path.open("rb") as head:
        encoding = _encodings(head.read(4096))[0]
    narrow, number = encoding.startswith("utf-8"), 1
    with path.open(encoding=encoding, errors="surrogateescape" if narrow else "replace") as file:
        while line := file.readline(LONGEST_LINE):
            if "\0" in line:
                raise InputError(f"{path}:{number}: binary, or not text in UTF-8, UTF-16 or Windows-1252")
            if re.search("[\udc80-\udcff]", line):
                line = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
            if line.strip():
                yield number, line.strip(strip)
            number += line.endswith("\n")
