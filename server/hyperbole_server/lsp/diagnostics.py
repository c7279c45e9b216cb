"""Scanning a buffer on the inference thread, and turning its flags into diagnostics."""

import re
import time
from collections.abc import Callable, Iterator
from typing import Any, get_args

from hyperbole_engine import Engine, InputError
from hyperbole_engine.document import Document, Located
from hyperbole_engine.flags import Flag, flags

from ..settings import Settings, Severity
from .buffer import Buffer, Version, View

FIRST_REPORT, LATER_REPORTS = 0.25, 2.0  # Seconds between partial results of a long scan.
_FINISHED = re.compile(r"[.!?…][\"'”’)\]]*$")


def diagnostic(flag: Flag, version: Version, settings: Settings) -> dict[str, Any]:
    return {
        "range": version.positions.lsp_range(flag.start, flag.end),
        "severity": get_args(Severity).index(settings.severity) + 1,
        "source": "hyperbole",
        "code": flag.span.kind,
        "message": f"{flag.message}. {flag.span.advice} ({flag.span.category})" if flag.span.advice else flag.message,
        "data": {"category": flag.span.category},
    }


def _being_typed(document: Document, version: Version) -> Located | None:
    """The sentence at the last edit, if it has no end yet or the edit was a keystroke in a word."""
    if version.cursor is None:
        return None
    start = max(0, version.cursor - 80)
    # Past any space, and one line break: the editor may have wrapped the line.
    cursor = start + len(re.sub(r"[ \t]*(?:\r\n|[\r\n])?[ \t]*\Z", "", version.text[start : version.cursor], count=1))
    near = (sentence for passage in document.passages(cursor, cursor, split=True) for sentence in passage.sentences)
    sentence = next(
        (s for s in near if s.start <= s.paragraph.from_source(cursor) <= s.end and cursor <= s.paragraph.end), None
    )
    return sentence if sentence and (version.mid_word or not _FINISHED.search(sentence.text[-8:])) else None


def scan(
    engine: Engine,
    buffer: Buffer,
    version: Version,
    settings: Settings,
    publish: Callable[[Version, list[Any]], object],
) -> Iterator[None]:
    try:
        document = buffer.parsed(engine, version, settings).document
    except InputError:  # Such as a notebook's JSON, while it is being typed.
        publish(version, [])
        return
    held = _being_typed(document, version)

    def report() -> None:
        found = flags(document, settings, held=held)
        buffer.view = View(document, found)
        publish(version, [diagnostic(flag, version, settings) for flag in found])

    due = time.monotonic() + FIRST_REPORT
    for _ in document.scan(lambda: buffer.focus):
        if time.monotonic() > due:
            report()
            due = time.monotonic() + LATER_REPORTS
        yield
    report()
