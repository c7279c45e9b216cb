"""Mining a corpus of hyperboles from any amount of text: MOVER appendix A."""

import csv
import hashlib
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import InputError
from hyperbole_engine.models.prompts import normalise
from hyperbole_engine.models.runtime import Models
from hyperbole_engine.pipeline.method import hyperbole_scores
from hyperbole_engine.text.sentences import split_sentences

from .public import key
from .streams import LONGEST_LINE, stream_lines
from .tables import is_table, stream_texts

THRESHOLD = 0.8
CHUNK = 512  # Sentences that are scored, and saved, together.
SHORTEST, LONGEST = 3, 300  # Words; characters.
WRAPPED = 60  # In hard-wrapped text, a line of this many characters that stops short goes on in the next.
SAMPLE_COLUMNS = ("sentence", "label", "span", "measurable", "possible", "conventional", "source")

_ENDED = re.compile(r"""[.!?…:]["'”’)\]]*$""")
_NOT_PROSE = re.compile(r"[\[\]{}<>|*_\\\ufffd]|://|\b[ru]/")  # Markup, addresses, and placeholders such as [NAME].


def _passages(path: Path) -> Iterator[tuple[int, str]]:
    """A text's lines, with their hard wraps undone."""
    wrapped = sum(line[0].islower() for _, line in islice(stream_lines(path), 200)) > 10
    first, last, passage = 0, 0, ""
    for number, line in stream_lines(path):
        unfinished = number <= last + 1 and 0 < len(passage) < LONGEST_LINE and not _ENDED.search(passage[-9:])
        if unfinished and (line[0].islower() or (wrapped and len(passage) >= WRAPPED)):
            last, passage = number, f"{passage} {line}"
        else:
            yield first, passage
            first, last, passage = number, number, line
    yield first, passage


def clean_sentences(path: Path, allowed: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Sentences with their file and line. As in the paper, one without an initial capital counts as incomplete."""
    for number, passage in stream_texts(path) if is_table(path) else _passages(path):
        for start, end in split_sentences(passage) if passage and allowed(passage) else []:
            sentence = " ".join(normalise(passage[start:end]).split())
            if sentence.count('"') % 2 or (sentence[0] == sentence[-1] == '"' and sentence.count('"') == 2):
                sentence = sentence.strip('" ')
            whole = sentence.lstrip("\"'")[:1].isupper() and len(sentence.split()) >= SHORTEST
            if whole and len(sentence) <= LONGEST and not _NOT_PROSE.search(sentence) and allowed(sentence):
                yield sentence, f"{path.name}:{number}"


def _open_state(path: Path, run: str) -> sqlite3.Connection:
    """Every sentence scored so far, on disk: the one table serves to drop duplicates and to resume."""
    state = sqlite3.connect(path)
    try:
        with state:
            state.execute("CREATE TABLE IF NOT EXISTS runs (run PRIMARY KEY)")
            state.execute("CREATE TABLE IF NOT EXISTS scored (digest UNIQUE, sentence, score, source)")
            state.execute("INSERT INTO runs SELECT ? WHERE NOT EXISTS (SELECT 1 FROM runs)", [run])
        if state.execute("SELECT run FROM runs").fetchone() != (run,):
            raise sqlite3.DatabaseError("it holds a run with other files or models")
    except sqlite3.DatabaseError as error:
        state.close()
        raise InputError(f"cannot resume from {path}: {error}; remove it, or choose another --out") from error
    return state


def sample_file(out: Path) -> Path:
    return out.with_suffix(".sample.tsv")


def mine(
    models: Models,
    paths: Sequence[Path],
    out: Path,
    threshold: float = THRESHOLD,
    sample: int = 0,
    allowed: Callable[[str], bool] = lambda sentence: True,
    progress: Progress = silent,
) -> tuple[int, int]:
    """Write `sentence, score, source` for those above the threshold. Returns how many were kept, and scored."""
    state_file, partial = (out.with_name(f"{out.name}.{suffix}") for suffix in ("state", "partial"))
    for target in [out, sample_file(out)][: 1 + bool(sample and not state_file.exists())]:
        if target.exists():
            raise InputError(f"{target} exists; choose another --out")
    for path in paths:
        if path.is_fifo() or path.is_char_device():
            raise InputError(f"{path} is a pipe, which cannot be read again to resume; save it as a file first")
        next(stream_lines(path), None)  # A missing or binary file is reported before the work, not hours into it.
    run = repr((sorted(str(path.resolve()) for path in paths), models.manifest.files, models.manifest.calibration))
    out.parent.mkdir(parents=True, exist_ok=True)
    with closing(_open_state(state_file, run)) as state:
        for path in paths:
            try:
                _score_file(models, path, state, allowed, progress)
            except sqlite3.OperationalError as error:
                raise InputError(f"cannot write {state_file}: {error}; the same command will resume") from error
        kept = "SELECT sentence, score, source FROM scored WHERE score > ?"
        if sample:  # The order of the digests is a shuffle that never changes.
            rows = state.execute(f"{kept} ORDER BY digest LIMIT ?", [threshold, sample])
            with sample_file(out).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, "excel-tab").writerows([SAMPLE_COLUMNS, *((s, *[""] * 5, at) for s, _, at in rows)])
        with partial.open("w", encoding="utf-8") as file:
            file.writelines(f"{s}\t{score:.4f}\t{source}\n" for s, score, source in state.execute(kept, [threshold]))
        counts = state.execute("SELECT count(score > ? OR NULL), count(*) FROM scored", [threshold]).fetchone()
    partial.replace(out) if counts[1] else partial.unlink()
    state_file.unlink()
    if not counts[1]:
        raise InputError(f"{paths[0]}: found no sentence with an initial capital; in a table, head their column `text`")
    return counts


def _score_file(
    models: Models, path: Path, state: sqlite3.Connection, allowed: Callable[[str], bool], progress: Progress
) -> None:
    sentences, lines = clean_sentences(path, allowed), max((number for number, _ in stream_lines(path)), default=1)
    while chunk := list(islice(sentences, CHUNK)):
        new: dict[bytes, tuple[str, str]] = {}
        for sentence, source in chunk:
            digest = hashlib.blake2b(key(sentence).encode(), digest_size=12).digest()
            if not state.execute("SELECT 1 FROM scored WHERE digest = ?", [digest]).fetchone():
                new.setdefault(digest, (sentence, source))
        scores = hyperbole_scores(models, [sentence for sentence, _ in new.values()])
        with state:
            rows = [(digest, s, score, at) for (digest, (s, at)), score in zip(new.items(), scores, strict=True)]
            state.executemany("INSERT INTO scored VALUES (?, ?, ?, ?)", rows)
        progress(f"Mining {path.name}", int(chunk[-1][1].rpartition(":")[2]) - 1, lines)
    progress(f"Mining {path.name}", lines, lines)
