"""The files that hold pairs: the slot format, CSV and TSV."""

import re
from collections.abc import Sequence
from pathlib import Path

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines
from hyperbole_engine.models.prompts import Mask
from hyperbole_engine.records import LEVELS, Level
from hyperbole_engine.text.slots import MAX_CHARACTERS, Pair, parse_slots
from hyperbole_engine.text.words import WORD

from .tables import read_rows

_TOKEN = re.compile(rf"{WORD.pattern}|\S")
_LITERAL_HEADINGS = {"literal", "plain", "source", "input", "original", "paraphrase", "paraphrases"}
_HYPERBOLE_HEADINGS = {
    "hyperbole",
    "hyperbolic",
    "hypo",
    "target",
    "output",
    "rewrite",
    "exaggerated",
    "strong",
}


def _joined(tokens: list[re.Match[str]], at: int) -> bool:
    return tokens[at - 1].end() == tokens[at].start()


def diff_pair(literal: str, hyperbole: str) -> Pair:
    """One slot over every difference but the final stop. Raises ValueError with the cause."""
    ours, theirs = (list(_TOKEN.finditer(sentence.rstrip(".!? "))) for sentence in (literal, hyperbole))
    a, b = [token[0] for token in ours], [token[0] for token in theirs]
    if not a or not b:
        raise ValueError("a cell is empty")
    if a == b:
        raise ValueError("the two sentences are the same")
    shorter = min(len(a), len(b))
    head = next((i for i in range(shorter) if a[i] != b[i]), shorter)
    tail = next((i for i in range(shorter - head) if a[-1 - i] != b[-1 - i]), shorter - head)
    if head + tail == shorter:  # A pure insertion or deletion: take in a neighbouring word.
        if tail and (not head or WORD.match(a[-tail])):
            tail -= 1
        else:
            head -= 1
    # What stays around the slot must be spaced alike in both, which it is not where one has a comma.
    while head and _joined(ours, head) != _joined(theirs, head):
        head -= 1
    while tail and _joined(ours, -tail) != _joined(theirs, -tail):
        tail -= 1
    mask = Mask(literal, ours[head].start(), ours[-1 - tail].end())
    return Pair.around(
        mask, {"plain": mask.phrase, "strong": hyperbole[theirs[head].start() : theirs[-1 - tail].end()]}
    )


def read_pairs(path: Path, levels: Sequence[Level] = LEVELS) -> list[Pair]:
    """A `.csv` or `.tsv` file has two columns; any other has slot lines. All bad lines are reported at once."""
    tabular = path.suffix.lower() in (".csv", ".tsv")
    if tabular:
        rows = read_rows(path, _LITERAL_HEADINGS, _HYPERBOLE_HEADINGS)
    else:
        rows = ((n, [line]) for n, line in read_lines(path) if not line.startswith("# "))
    pairs, problems = [], []
    for number, row in rows:
        try:
            if max(map(len, row)) > MAX_CHARACTERS:
                raise ValueError(f"longer than {MAX_CHARACTERS} characters")
            if tabular and len(row) != 2:
                raise ValueError(f"{len(row)} filled column(s); expected 2: literal, hyperbole")
            pairs.append(diff_pair(*row) if tabular else parse_slots(row[0], levels))
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    if problems or not pairs:
        raise InputError("\n".join(problems) or f"{path}: no pairs in this file")
    return pairs
