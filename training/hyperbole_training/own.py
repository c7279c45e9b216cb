"""What a user brings to training, and the files that hold it. Pairs have a module of their own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hyperbole_engine.bundle import TAGGER
from hyperbole_engine.errors import InputError
from hyperbole_engine.textfiles import read_lines

from .pairs import MAX_CHARACTERS, Pair
from .tables import read_rows

_LABELS = dict.fromkeys(("1", "yes", "y", "true", "hyperbole"), True) | dict.fromkeys(
    ("0", "no", "n", "false", "literal"), False
)


@dataclass(frozen=True)
class Own:
    pairs: Sequence[Pair] = ()
    labels: Sequence[tuple[str, bool]] = ()  # Whether each sentence is hyperbolic.
    hyperboles: Sequence[str] = ()  # For MOVER's infiller: a mined corpus, or HYPO-XL.
    tagger: str = TAGGER
    vectors: Path | None = None  # In place of the tagger's own.


def read_labels(path: Path) -> list[tuple[str, bool]]:
    """Two columns, a sentence and its label. Rows that are not labelled yet are passed over."""
    labels, problems = [], []
    for number, row in read_rows(path, {"sentence", "text"}, {"label", "hyperbole", "hyperbolic"}):
        if len(row) == 2 and row[1].lower() in _LABELS and len(row[0]) <= MAX_CHARACTERS:
            labels.append((row[0], _LABELS[row[1].lower()]))
        elif len(row) > 1:
            problems.append(f"{path}:{number}: expected a sentence (up to {MAX_CHARACTERS} characters), then 1 or 0")
    if problems or not labels:
        raise InputError("\n".join(problems) or f"{path}: no sentence has a label")
    return labels


def read_hyperboles(path: Path) -> list[str]:
    """A sentence a line, as in HYPO-XL. What follows a tab is ignored, so `mine`'s output will do."""
    sentences = [(number, line.split("\t")[0].strip()) for number, line in read_lines(path)]
    if long := [number for number, sentence in sentences if len(sentence) > MAX_CHARACTERS]:
        raise InputError(f"{path}:{long[0]}: longer than {MAX_CHARACTERS} characters; expected one sentence a line")
    if not (found := [sentence for _, sentence in sentences if re.search(r"\w\s+\S", sentence)]):
        raise InputError(f"{path}: no sentences in this file")
    return found
