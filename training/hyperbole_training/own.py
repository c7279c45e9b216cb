"""What a user brings to training, and the files that hold it. Pairs have a module of their own."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines
from hyperbole_engine.models.bundle import TAGGER
from hyperbole_engine.text.slots import MAX_CHARACTERS, Pair

from .tables import is_table, read_columns, read_rows, stream_texts

_LABELS = dict.fromkeys(("1", "yes", "y", "true", "hyperbole", "1.0"), True) | dict.fromkeys(
    ("0", "no", "n", "false", "literal", "0.0"), False
)


@dataclass(frozen=True)
class Own:
    pairs: Sequence[Pair] = ()
    labels: Sequence[tuple[str, bool]] = ()  # Whether each sentence is hyperbolic.
    hyperboles: Sequence[str] = ()  # For MOVER's infiller: a mined corpus, or HYPO-XL.
    tagger: str = TAGGER
    vectors: Path | None = None  # In place of the tagger's own.


def yes_or_no(cell: str, place: str) -> bool:
    if cell.lower() not in _LABELS:
        raise InputError(f"{place}: expected 1 or 0, not {cell[:40]!r}")
    return _LABELS[cell.lower()]


def _labelled_rows(path: Path) -> list[tuple[int, list[str]]]:
    for heading in ("sentence", "text"):
        with suppress(InputError):
            return [(number, [row[heading], row["label"]]) for number, row in read_columns(path, heading, "label")]
    return list(read_rows(path, {"sentence", "text"}, {"label", "hyperbole", "hyperbolic"}))


def read_labels(path: Path) -> list[tuple[str, bool]]:
    """A sample from `mine`, or two columns: a sentence and its label. Rows without a label are passed over."""
    labels = []
    for number, (sentence, *label) in _labelled_rows(path):
        if len(label) > 1 or not 0 < len(sentence) <= MAX_CHARACTERS:
            raise InputError(f"{path}:{number}: expected a sentence (up to {MAX_CHARACTERS} characters), then 1 or 0")
        if any(label):
            labels.append((sentence, yes_or_no(label[0], f"{path}:{number}")))
    if not labels:
        raise InputError(f"{path}: no sentence has a label")
    return labels


def read_hyperboles(path: Path) -> list[str]:
    """A sentence a line, as in HYPO-XL. What follows a tab is ignored, so `mine`'s output will do."""
    lines = stream_texts(path) if is_table(path) else read_lines(path)
    sentences = [(number, line.split("\t")[0].strip()) for number, line in lines]
    if long := [number for number, sentence in sentences if len(sentence) > MAX_CHARACTERS]:
        raise InputError(f"{path}:{long[0]}: longer than {MAX_CHARACTERS} characters; expected one sentence a line")
    if not (found := [sentence for _, sentence in sentences if re.search(r"\w\s+\S", sentence)]):
        raise InputError(f"{path}: no sentences in this file")
    return found
