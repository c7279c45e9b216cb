"""A detector whose readings outlive the process. They are kept as numbers, under a hash of the text."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..control import Cancel, never
from ..models.runtime import Models
from ..records import ADVICE, Span
from .detector import Detector
from .mask import Reading

MAX_ROWS = 250_000  # Of about 200 bytes: about a million words of prose. The oldest go first.
ENGINE = Path(__file__).parents[1]


def _version(models: Models) -> bytes:
    """Changes with anything that could change a reading: the detector, its calibration, or any code."""
    detector = sorted(item for item in models.manifest.files.items() if item[0].startswith("detector."))
    libraries = [version(name) for name in ("spacy", "py3langid", "tokenizers")]
    digest = hashlib.blake2b(repr((detector, models.manifest.calibration, libraries)).encode())
    for path in sorted(ENGINE.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def _plain(reading: Reading) -> list[Any]:
    spans = [[*astuple(span)[:5], reading.other_extents.get(span)] for span in reading.spans]
    return [
        reading.hyperbole,
        reading.sensitive,
        reading.personal,
        reading.harmful,
        reading.harm,
        spans,
        reading.unread,
    ]


def _reading(row: list[Any]) -> Reading:
    hyperbole, sensitive, personal, harmful, harm, spans, unread = row
    found = {
        Span(start, end, kind, score, category, ADVICE.get(category)): other
        for start, end, kind, score, category, other in spans
    }
    others = {span: (other[0], other[1]) for span, other in found.items() if other}
    return Reading(hyperbole, sensitive, personal, harmful, harm, tuple(found), others, unread)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=1)
    database.executescript(
        f"""PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS known (key BLOB UNIQUE, value TEXT);
        CREATE TRIGGER IF NOT EXISTS bounded AFTER INSERT ON known
        BEGIN DELETE FROM known WHERE rowid <= new.rowid - {MAX_ROWS}; END;"""
    )
    return database


class Remembering(Detector):
    """For one thread. A cache that is locked or cannot be written is done without, and a damaged one starts again."""

    def __init__(self, models: Models, folder: Path) -> None:
        super().__init__(models)
        self._version, self._file = _version(models), folder / "readings.sqlite"
        self._database: sqlite3.Connection | None = None
        with self._tolerating():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = _connect(self._file)

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError):
            self._database = None
        except (sqlite3.DatabaseError, ValueError):
            self._database = None
            with suppress(OSError):
                self._file.unlink()

    def _key(self, kind: bytes, text: str) -> bytes:
        data = text.encode(errors="surrogatepass")
        return hashlib.blake2b(data, digest_size=16, key=self._version, person=kind).digest()

    def _recall(self, kind: bytes, texts: Sequence[str], work_out: Callable[[list[str]], list[Any]]) -> list[Any]:
        keys = {text: self._key(kind, text) for text in texts}
        known = {}
        with self._tolerating():
            for text, key in keys.items():
                if self._database and (
                    row := self._database.execute("SELECT value FROM known WHERE key = ?", [key]).fetchone()
                ):
                    known[text] = json.loads(row[0])
        if new := [text for text in keys if text not in known]:
            known.update(zip(new, work_out(new), strict=True))
            rows = [(keys[text], json.dumps(known[text], separators=(",", ":"))) for text in new]
            with self._tolerating():
                if database := self._database:
                    with database:
                        database.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", rows)
        return [known[text] for text in texts]

    def split(self, paragraph: str) -> list[tuple[int, int]]:
        split = super().split
        (ranges,) = self._recall(b"split", [paragraph], lambda new: list(map(split, new)))
        return [(start, end) for start, end in ranges]

    def read(self, texts: Sequence[str], cancel: Cancel = never) -> list[Reading]:
        read = super().read
        return list(map(_reading, self._recall(b"read", texts, lambda new: list(map(_plain, read(new, cancel))))))
