"""Sheets for blind grading by docs/rubric.md.

A grader sees `sheet.tsv` (and `order.tsv`) alone, and writes `grades-NAME.tsv` (and `order-NAME.tsv`).
`key.jsonl` says what each row was. It holds no public sentence, so it and the grades can be kept.
"""

import json
import random
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from hyperbole_engine import LEVELS, Engine, InputError, Level
from hyperbole_engine.control import Progress, silent
from hyperbole_engine.files import read_lines
from hyperbole_engine.records import RankerName

from ..corpus import Corpus
from ..public import PublicData, Split, split_of
from .overstatement import findings, read_documents

SETS = ("hypo", "tone-down", "real", "findings", "passages", "heated", "corpus")
UPWARD: tuple[Level, ...] = ("mild", "strong", "absurd")
SAMPLE = 200
WHOLE = ("passages", "heated")  # These go through `rewrite`, and their originals are graded too.
WHOLE_SAMPLE = 50


@dataclass(frozen=True)
class Item:
    """One rewrite of one sentence. `row` is its number on the sheet, or None if the system offered nothing."""

    set: str
    system: str
    reference: str
    level: Level
    place: int = 1
    start: int | None = None
    end: int | None = None
    replacement: str | None = None
    clean81: bool = False
    chosen: tuple[int, int] | None = None  # The finding that was toned down.
    source: str | None = None
    findings: tuple[int, int] | None = None  # In a whole text, before and after.
    row: int | None = None
    order: tuple[int, str] | None = None  # Its row and letter on the ordering sheet.

    def rewrite(self, source: str) -> str | None:
        return None if self.replacement is None else source[: self.start] + self.replacement + source[self.end :]


def flagged_real(engine: Engine, public: PublicData, split: Split, count: int) -> list[tuple[str, tuple[int, int]]]:
    """Single sentences of GoEmotions and Common Voice, half from each, with the span that is flagged."""
    chosen = []
    for source in ("goemotions", "common-voice"):
        lines = [line for line, text in public.sentences(source).items() if split_of(text) == split]
        random.Random(0).shuffle(lines)
        found = 0
        for line in lines:
            analysis = engine.score(public.sentences(source)[line])
            spans = sorted((span for span in analysis.spans if span.kind == "literal"), key=lambda span: -span.score)
            if spans and len(analysis.sentences) == 1:
                chosen.append((f"{source}:{line}", (spans[0].start, spans[0].end)))
                if (found := found + 1) == count // 2:
                    break
    return chosen


def _promotional(corpus: Corpus, split: Split) -> list[str]:
    """Real paragraphs with overstatement: first those of several sentences."""
    ranges = {
        (row.document, *corpus.document(row.document).paragraph_of(row)) for row in corpus.labelled(split) if row.marks
    }
    references = [f"{name}:{start}-{end}" for name, start, end in sorted(ranges) if end - start < 1000]
    random.Random(0).shuffle(references)
    return sorted(references, key=lambda reference: ". " not in corpus.sentence(reference))[:WHOLE_SAMPLE]


def _requests(
    engine: Engine, corpus: Corpus, public: PublicData, split: Split, name: str
) -> Iterator[tuple[Item, str | None]]:
    """Items to generate (with None), and the yardsticks' items with their text."""
    clean = {row.line for row in public.clean81}
    for row in (row for row in public.hypo if row.split == split):
        if name == "hypo":
            item = Item(name, "shipped", f"hypo:{row.line}", "strong", clean81=row.line in clean)
            yield from [(item, None), (replace(item, system="people"), row.hyperbole)]
            if item.clean81:
                yield replace(item, system="mflag"), public.mflag[row.line]
        elif name == "tone-down":
            yield Item(name, "shipped", f"hypo-hyperbole:{row.line}", "plain"), None
    if name == "real":
        for reference, _ in flagged_real(engine, public, split, SAMPLE):
            yield from ((Item(name, "shipped", reference, level), None) for level in UPWARD)
    if name == "findings":
        found = [(row, flag) for row, hits in findings(read_documents(engine, corpus, split)) for flag in hits]
        for line, flag in found:
            reference = f"{line.document}:{line.start}-{line.end}"
            if corpus.sentence(reference) == flag.sentence.text and flag.phrase in flag.sentence.text:
                yield Item(name, "shipped", reference, "plain", chosen=(flag.span.start, flag.span.end)), None
    if name in WHOLE:
        heated = [f"text:{line}" for line in corpus.sentences(f"eval/heated-{split}.txt")]
        for reference in heated if name == "heated" else _promotional(corpus, split):
            item = Item(name, "shipped", reference, "plain")
            yield from [(item, None), (replace(item, system="original"), corpus.sentence(reference))]
    if name == "corpus":
        pairs = corpus.pairs(split)
        for i, pair in enumerate(random.Random(0).sample(pairs, min(len(pairs), 150))):
            yield Item(name, "shipped", f"text:{pair.sentences[0]}", UPWARD[i % 3]), None


Entry = tuple[Item, str, str | None]  # With the original and the rewrite.


def _entries(item: Item, source: str, offers: Sequence[dict[str, Any]]) -> list[Entry]:
    most = 3 if item.set == "hypo" or (item.set, item.level) == ("real", "absurd") else 1
    return [
        (
            replace(item, place=place, source=o.get("source"), **{k: o[k] for k in ("start", "end", "replacement")}),
            source,
            o["text"],
        )
        for place, o in enumerate(offers[:most], 1)
    ] or [(item, source, None)]


def _rewritten(engine: Engine, item: Item, source: str) -> Entry:
    text = engine.rewrite(source).text
    before, after = (sum(span.kind == "hyperbole" for span in engine.score(t).spans) for t in (source, text))
    return replace(item, findings=(before, after)), source, text


def _offers(engine: Engine, item: Item, source: str, ranker: RankerName) -> list[dict[str, Any]]:
    try:
        return [
            asdict(offer) for offer in engine.suggest(source, item.level, span=item.chosen, ranker=ranker).suggestions
        ]
    except InputError:  # The finding holds something that is never rewritten.
        return []


def _rival(command: str, asked: Sequence[tuple[Item, str]]) -> Iterator[Entry]:
    """Another release's answers, from its own `suggest`. It picks its own spans."""
    for level in LEVELS:
        if batch := [(item, source) for item, source in asked if item.level == level]:
            lines = "".join(f"{' '.join(source.splitlines())}\n" for _, source in batch)
            run = subprocess.run(
                [*shlex.split(command), "suggest", "--json", "--level", level],
                input=lines,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
            if len(records := run.stdout.splitlines()) != len(batch):
                raise InputError(f"{command} answered {len(records)} of {len(batch)} lines")
            for (item, source), record in zip(batch, records, strict=True):
                yield from _entries(replace(item, system="rival"), source, json.loads(record).get("suggestions", []))


def write_sheets(
    engine: Engine,
    corpus: Corpus,
    public: PublicData,
    split: Split,
    out: Path,
    sets: Sequence[str] = SETS,
    ranker: RankerName = "learned",
    progress: Progress = silent,
    rival: str | None = None,
) -> int:
    """Returns the number of rows to grade. `rival` is the command of another release, to be shuffled in."""
    refuse_if_used(out)
    requests = [request for name in sets for request in _requests(engine, corpus, public, split, name)]
    entries: list[Entry] = []
    for done, (item, text) in enumerate(requests, 1):
        source = corpus.sentence(item.reference)
        if text:
            entries.append((item, source, text))
        elif item.set in WHOLE:
            entries.append(_rewritten(engine, item, source))
        else:
            entries += _entries(item, source, _offers(engine, item, source, ranker))
        progress("Suggesting", done, len(requests))
    if rival:
        entries += _rival(
            rival,
            [(item, corpus.sentence(item.reference)) for item, text in requests if not text and item.set not in WHOLE],
        )

    rng = random.Random(0)
    shown = sorted({(item.level == "plain", source, text) for item, source, text in entries if text})
    numbers = {row: number for number, row in enumerate(rng.sample(shown, len(shown)), 1)}
    items = [
        replace(item, row=numbers[item.level == "plain", source, text] if text else None)
        for item, source, text in entries
    ]

    order_lines: list[str] = []
    for i, item in enumerate(items):
        trio = range(i, i + len(UPWARD))
        if (item.set, item.system, item.level) == ("real", "shipped", UPWARD[0]) and all(items[j].row for j in trio):
            shuffled = rng.sample(trio, len(trio))
            order_lines.append("\t".join([str(len(order_lines) + 1), *(str(entries[j][2]) for j in shuffled)]))
            for letter, j in zip("ABC", shuffled, strict=True):
                items[j] = replace(items[j], order=(len(order_lines), letter))

    out.mkdir(parents=True, exist_ok=True)
    write_sheet(out / "sheet.tsv", list(numbers))
    (out / "order.tsv").write_text("\n".join(["row\tA\tB\tC", *order_lines, ""]), encoding="utf-8")
    write_key(out, items)
    return len(numbers)


def refuse_if_used(folder: Path) -> None:
    if (folder / "key.jsonl").exists():
        raise InputError(f"{folder} already has a sheet, which grades may refer to; choose another --out")


def write_sheet(path: Path, rows: Sequence[tuple[bool, str, str]]) -> None:
    """Rows are: whether it tones down, the original, the rewrite."""
    lines = [f"{n}\t{'tone down' if down else 'exaggerate'}\t{a}\t{b}" for n, (down, a, b) in enumerate(rows, 1)]
    path.write_text("\n".join(["row\ttask\toriginal\trewrite", *lines, ""]), encoding="utf-8")


def write_key(folder: Path, items: Sequence[Item]) -> None:
    records = (
        {name: value for name, value in asdict(item).items() if value not in (None, False) or name == "start"}
        for item in items
    )
    (folder / "key.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def read_key(folder: Path) -> list[Item]:
    try:
        return [Item(**json.loads(line)) for _, line in read_lines(folder / "key.jsonl")]
    except (ValueError, TypeError) as error:
        raise InputError(f"{folder / 'key.jsonl'} is damaged: {error}") from error
