"""Reading a text file of any size, in bounded memory."""

from collections.abc import Iterator
from pathlib import Path

from hyperbole_engine.files import detect

LONGEST_LINE = 100_000
HEAD = 1 << 20  # Bytes that decide the encoding.


def stream_lines(path: Path, strip: str | None = None) -> Iterator[tuple[int, str]]:
    """Numbered lines that are not blank. A very long one comes in pieces, each with its number.

    `strip` names the characters to take off a line's ends, if not all space.
    """
    with path.open("rb") as raw:
        head = raw.read(HEAD)
    end = len(head)
    while len(head) == HEAD and end and head[end - 1] > 127:  # Not in the middle of a character.
        end -= 4
    number = 1
    with path.open(encoding=detect(head[:end], str(path)).encoding, errors="replace") as file:
        while line := file.readline(LONGEST_LINE):
            if line.strip():
                yield number, line.lstrip("\ufeff").strip(strip)
            number += line.endswith("\n")
