"""CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from hyperbole_engine.errors import InputError
from hyperbole_engine.textfiles import read_text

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
        return [(number, row) for number, row in rows if any(row) and not row[0].startswith(("sep=", "# "))]
    raise problem


def _trimmed(row: list[str]) -> list[str]:
    """Without the empty columns that spreadsheets leave on either side."""
    filled = [i for i, cell in enumerate(row) if cell]
    return row[filled[0] : filled[-1] + 1]


def read_rows(path: Path, first: set[str], second: set[str]) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows of two columns. Headings, if any, are among `first` and `second`, in either order."""
    text = read_text(path)
    readings = ([(n, _trimmed(row)) for n, row in _split(path, text, delimiter)] for delimiter in DELIMITERS)
    rows = max(readings, key=lambda rows: sum(len(row) == 2 for _, row in rows))
    for index, (_, row) in enumerate(rows[:TITLE_ROWS]):
        names = [cell.lower() for cell in row]
        for order in (1, -1):
            if len(row) == 2 and names[::order][0] in first and names[::order][1] in second:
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
