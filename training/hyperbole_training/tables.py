"""Two-column CSV and TSV files, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from hyperbole_engine.errors import InputError
from hyperbole_engine.textfiles import read_text


def read_rows(path: Path, first: set[str], second: set[str]) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows, whatever the delimiter. Headings, if any, are among `first` and `second`, in either order."""
    text = read_text(path)

    def split(delimiter: str) -> list[tuple[int, list[str]]]:
        # In a hand-made TSV a quotation mark is just a character; a spreadsheet's quoting parses strictly.
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            reader = csv.reader(
                io.StringIO(text, newline=""),
                delimiter=delimiter,
                quoting=quoting,
                strict=True,
                skipinitialspace=True,
            )
            try:
                rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
            except csv.Error as error:
                problem = InputError(f"{path}:{reader.line_num}: {error}")
                continue
            return [(n, _trimmed(row)) for n, row in rows if any(row) and not row[0].startswith(("sep=", "# "))]
        raise problem

    rows = max(map(split, "\t,;|"), key=lambda rows: sum(len(row) == 2 for _, row in rows))
    for index, (_, row) in enumerate(rows[:5]):  # Titles may stand above the headings.
        names = [cell.lower() for cell in row]
        for order in (1, -1):
            if len(row) == 2 and names[::order][0] in first and names[::order][1] in second:
                return ((number, cells[::order]) for number, cells in rows[index + 1 :])
    return iter(rows)


def _trimmed(row: list[str]) -> list[str]:
    """Without the empty columns that spreadsheets leave on either side."""
    filled = [i for i, cell in enumerate(row) if cell]
    return row[filled[0] : filled[-1] + 1]
