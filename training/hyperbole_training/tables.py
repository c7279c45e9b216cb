"""CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from hyperbole_engine.errors import InputError
from hyperbole_engine.textfiles import read_text, stream_lines

Rows = list[tuple[int, list[str]]]
DELIMITERS = "\t,;|"
TITLE_ROWS = 5  # Titles may stand above the headings.


def _split(path: Path, text: str, delimiter: str) -> Rows:
    # In a hand-made TSV a quotation mark is just a character; a spreadsheet's quoting parses strictly.
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        file = io.StringIO(text, newline="")
        reader = csv.reader(file, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            problem = InputError(f"{path}:{reader.line_num}: {error}")
            continue
        if quoting == csv.QUOTE_MINIMAL and any("\t" in cell and "\n" in cell for _, row in rows for cell in row):
            continue  # A stray quotation mark has swallowed whole rows.
        return [(number, row) for number, row in rows if any(row) and not row[0].startswith(("sep=", "# "))]
    raise problem


def _trimmed(row: list[str]) -> list[str]:
    """Without the empty columns that spreadsheets leave on either side."""
    filled = [i for i, cell in enumerate(row) if cell]
    return row[filled[0] : filled[-1] + 1]


def _heading_words(cell: str) -> set[str]:
    """Empty if the cell is too much like a sentence to be a heading."""
    found = re.findall(r"[a-z]+", cell.lower())
    return set(found) if len(found) <= 3 and not cell.endswith((".", "!", "?")) else set()


def read_rows(path: Path, first: set[str], second: set[str]) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows of two columns. Headings, if any, have a word of `first` and of `second`, in either order."""
    text = read_text(path)
    readings = ([(n, _trimmed(row)) for n, row in _split(path, text, delimiter)] for delimiter in DELIMITERS)
    rows = max(readings, key=lambda rows: sum(len(row) == 2 for _, row in rows))
    for index, (_, row) in enumerate(rows[:TITLE_ROWS]):
        names = [_heading_words(cell) for cell in row]
        for order in (1, -1):
            if len(row) == 2 and names[::order][0] & first and names[::order][1] & second:
                return ((number, cells[::order]) for number, cells in rows[index + 1 :])
    return iter(rows)


def read_columns(path: Path, *required: str) -> list[tuple[int, dict[str, str]]]:
    """Numbered rows by their lower-cased headings, which must include `required`."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        rows = _split(path, text, delimiter)
        for index, (_, headings) in enumerate(rows[:TITLE_ROWS]):
            names = [cell.lower() for cell in headings]
            if set(required) <= set(names):
                body = [(number, row) for number, row in rows[index + 1 :] if row != headings]
                return [(n, dict(zip(names, row + [""] * len(names), strict=False))) for n, row in body]
    raise InputError(f"{path}: expected columns with the headings {', '.join(required)}")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def _delimiter(head: list[str]) -> str:
    """The one that most lines have, or else a tab: a lone "1,000" does not make columns."""
    for delimiter in DELIMITERS:
        # A comma with a space after it is prose, except in a line of one-word headings.
        cuts = sum(bool(re.search(rf"[{delimiter}](?! |(?<=\d,)\d{{3}}\b )", line)) for line in head)
        if 2 * cuts >= len(head) or any(re.fullmatch(rf"\w+(?:[{delimiter}] ?\w+)+", line) for line in head):
            return delimiter
    return "\t"


def _stream_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    lines: Iterator[tuple[int, str]] = (item for item in stream_lines(path, " \n") if not item[1].startswith("sep="))
    head = list(islice(lines, 20))
    delimiter = _delimiter([line for _, line in head])
    lines = chain(head, lines)
    for number, line in lines:
        # Only in a CSV file does a quoted cell go on over several lines.
        rest = (f" {more}" for _, more in lines) if delimiter != "\t" else ()
        try:
            row = next(csv.reader(chain([line], rest), delimiter=delimiter, skipinitialspace=True))
            yield number, [cell.strip() for cell in row]
        except csv.Error as error:
            raise InputError(f"{path}:{number}: {error}") from error


def stream_texts(path: Path) -> Iterator[tuple[int, str]]:
    """The column headed `text` or `sentence`, or else the first, in bounded memory."""
    rows, column = _stream_rows(path), 0
    head = list(islice(rows, TITLE_ROWS))
    for index, (_, row) in enumerate(head):
        if headed := [i for i, cell in enumerate(row) if cell.lower() in ("text", "sentence")]:
            column, head = headed[0], head[index + 1 :]
            break
    return ((number, row[column]) for number, row in chain(head, rows) if column < len(row))
