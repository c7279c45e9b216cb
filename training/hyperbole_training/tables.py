"""CSV and TSV files, as people and spreadsheets save them. `rows` is the one reader; the rest find columns in it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from hyperbole_engine.errors import InputError

from .streams import stream_lines

Row = tuple[int, list[str]]  # With its line's number.
DELIMITERS = "\t;,|"
TITLE_ROWS = 5  # Titles may stand above the headings.
HEAD = 30  # Lines that decide the delimiter, and the most that a quoted cell may span.


def _cells(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The first row, and the lines that it takes. In a hand-made file a quotation mark may be just a character."""
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    with suppress(csv.Error):
        cells = next(reader)
        if reader.line_num == 1 or not any("\t" in cell for cell in cells):  # Else it has swallowed whole rows.
            return cells, reader.line_num
    return lines[0].split(delimiter), 1


def _parse(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    lines = iter(lines)
    ahead = deque(islice(lines, HEAD))
    while ahead:
        number, line = ahead[0]
        cells, taken = _cells(
            [f" {text}" if i else text for i, (_, text) in enumerate(ahead)] if '"' in line else [line], delimiter
        )
        yield number, [cell.strip() for cell in cells]
        for _ in range(taken):
            ahead.popleft()
        ahead.extend(islice(lines, taken))


def _delimiter(head: list[tuple[int, str]], columns: int) -> str:
    def cuts(delimiter: str) -> int:
        """Lines that it divides. Outside headings, a comma with a space after it is prose, as is "1,000"."""
        tight = re.compile(rf"[{delimiter}](?! [^\"]|(?<=\d,)\d{{3}}\b )")
        headed = any(re.fullmatch(rf"\w+(?:[{delimiter}] ?\w+)+", line) for _, line in head)
        return len(head) if headed else sum(bool(tight.search(line)) for _, line in head)

    def even_rows(delimiter: str) -> int:
        return max(Counter(len(row) for _, row in _parse(head, delimiter) if len(row) > 1).values(), default=0)

    likely = [delimiter for delimiter in DELIMITERS if 2 * cuts(delimiter) >= len(head)]
    return max(likely or (DELIMITERS if columns > 1 else "\t"), key=even_rows)


def rows(path: Path, columns: int = 2) -> Iterator[Row]:
    """The rows that are not empty, in bounded memory. `columns` is the fewest that the table may have."""
    try:
        lines: Iterator[tuple[int, str]] = (
            item for item in stream_lines(path, " \n") if not item[1].lstrip('"').startswith(("sep=", "# "))
        )
        head = list(islice(lines, HEAD))
        yield from (row for row in _parse(chain(head, lines), _delimiter(head, columns)) if any(row[1]))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def trimmed(row: list[str]) -> list[str]:
    """Without the empty columns that spreadsheets leave on either side."""
    filled = [i for i, cell in enumerate(row) if cell]
    return row[filled[0] : filled[-1] + 1]


def _heading_words(cell: str) -> set[str]:
    """Empty if the cell is too much like a sentence to be a heading."""
    found = re.findall(r"[a-z]+", cell.lower())
    return set(found) if len(found) <= 3 and not cell.endswith((".", "!", "?")) else set()


def read_rows(path: Path, first: set[str], second: set[str]) -> Iterator[Row]:
    """Rows of two columns. Headings, if any, have a word of `first` and of `second`, in either order."""
    found = [(number, trimmed(row)) for number, row in rows(path)]
    for index, (_, row) in enumerate(found[:TITLE_ROWS]):
        names = [_heading_words(cell) for cell in row]
        for order in (1, -1):
            if len(row) == 2 and names[::order][0] & first and names[::order][1] & second:
                return ((number, cells[::order]) for number, cells in found[index + 1 :])
    return iter(found)


def read_columns(path: Path, *required: str) -> list[tuple[int, dict[str, str]]]:
    """Numbered rows by their lower-cased headings, which must include `required`."""
    found = list(rows(path))
    for index, (_, headings) in enumerate(found[:TITLE_ROWS]):
        names = [cell.lower() for cell in headings]
        if set(required) <= set(names):
            body = [(number, row) for number, row in found[index + 1 :] if row != headings]
            return [(n, dict(zip(names, row + [""] * len(names), strict=False))) for n, row in body]
    raise InputError(f"{path}: expected columns with the headings {', '.join(required)}")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def stream_texts(path: Path) -> Iterator[tuple[int, str]]:
    """The column headed `text` or `sentence`, or else the first, in bounded memory."""
    found, column = rows(path, columns=1), 0
    head = list(islice(found, TITLE_ROWS))
    for index, (_, row) in enumerate(head):
        if headed := [i for i, cell in enumerate(row) if cell.lower() in ("text", "sentence")]:
            column, head = headed[0], head[index + 1 :]
            break
    return ((number, row[column]) for number, row in chain(head, found) if column < len(row))
