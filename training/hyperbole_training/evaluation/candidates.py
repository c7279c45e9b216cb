"""The learned ranker's data: a sheet of unranked candidates, and its grades as a file of the corpus."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from hyperbole_engine import LEVELS, Engine, InputError, Level
from hyperbole_engine.control import Progress, never, silent
from hyperbole_engine.files import read_lines
from hyperbole_engine.pipeline.overgenerate import Candidate
from hyperbole_engine.pipeline.site import Site
from hyperbole_engine.places import best_places
from hyperbole_engine.request import Request

from ..corpus import Corpus
from ..public import PublicData, Split, split_of
from .sheets import UPWARD, Item, read_key, refuse_if_used, write_key, write_sheet
from .tally import read_grades

PER_SENTENCE = 7  # For training. A dev sentence keeps all, since calibration looks at the best of them.


def _sentences(
    engine: Engine, corpus: Corpus, public: PublicData, split: Split, rng: random.Random
) -> Iterator[tuple[str, Level]]:
    """References with a level, from each source in turn until it runs out. One in five tones down."""

    def shuffled(references: list[str]) -> Iterator[str]:
        return iter(rng.sample(references, len(references)))

    def flagged(source: str) -> Iterator[str]:
        lines = [f"{source}:{line}" for line, text in public.sentences(source).items() if split_of(text) == split]
        for reference in shuffled(lines):
            text = public.sentence(reference)
            analysis = engine.score(text) if len(text) < 110 and not any(end in text[:-1] for end in ".!?") else None
            if analysis and any(span.kind == "literal" for span in analysis.spans):
                yield reference

    hypo, pairs = [row.line for row in public.hypo if row.split == split], corpus.pairs(split)
    hypo_l = [f"hypo-l:{row.line}" for row in public.hypo_l if row.hyperbolic and split_of(row.sentence) == split]
    loud = [f"hypo-hyperbole:{line}" for line in hypo]
    loud += rng.sample(hypo_l, min(len(hypo_l), len(hypo) // 3))
    loud += [
        f"text:{rng.choice(pair.sentences[1:3])}" for pair in rng.sample(pairs, min(len(pairs), len(hypo) // 2 + 50))
    ]
    down = shuffled(loud)
    sources = [
        down,
        shuffled([f"hypo:{line}" for line in hypo]),
        shuffled([f"text:{pair.sentences[0]}" for pair in pairs]),
        flagged("goemotions"),
        flagged("common-voice"),
    ]
    while sources:
        for source in list(sources):
            if (reference := next(source, None)) is None:
                sources.remove(source)
            elif split != "train" or corpus.may_train(corpus.sentence(reference)):
                yield reference, "plain" if source is down else rng.choice([*UPWARD, "strong"])


def unranked(engine: Engine, sentence: str, level: Level) -> list[Candidate]:
    """What the ranker would be given, if the engine reads the text as one plain sentence."""
    places = best_places(engine.read(sentence), "down" if level == "plain" else "up")
    if not places or places[0].at.sentence.text != sentence:
        return []
    method = engine.rewriter.method
    site = Site(method.mask(places[0].masks), places[0].at.reading)
    rounds = method.overgenerate(site, Request(level, among=2), never)  # Without the wide search of last resort.
    return [candidate for one in rounds for candidate in one.candidates]


def read_requests(path: Path) -> list[tuple[str, Level]]:
    """Each line is a sentence's reference, a tab and a level."""
    requests = []
    for number, line in read_lines(path):
        reference, _, level = (cell.strip() for cell in line.rpartition("\t"))
        if level not in LEVELS or ":" not in reference or "\t" in reference:
            raise InputError(f"{path}:{number}: expected a reference such as 'text:It is slow.', a tab and a level")
        requests.append((reference, level))
    return requests


def write_candidates(
    engine: Engine,
    corpus: Corpus,
    public: PublicData,
    split: Split,
    out: Path,
    count: int,
    seed: int,
    progress: Progress = silent,
    requests: Sequence[tuple[str, Level]] = (),
) -> int:
    """Candidates for the `requests`, or else for `count` sentences of the split; returns the rows to grade."""
    refuse_if_used(out)
    rng, count = random.Random(seed), len(requests) or count
    items: list[Item] = []
    rows = []
    chosen = requests or islice(_sentences(engine, corpus, public, split, rng), count)
    for done, (reference, level) in enumerate(chosen, 1):
        sentence = corpus.sentence(reference)
        found = unranked(engine, sentence, level)
        for c in rng.sample(found, len(found))[: PER_SENTENCE if split == "train" else None]:
            rows.append((level == "plain", sentence, c.sentence))
            place = c.mask.start, c.mask.end
            items.append(Item(split, "unranked", reference, level, 1, *place, c.replacement, row=len(rows)))
        progress("Generating", done, count)
    out.mkdir(parents=True, exist_ok=True)
    write_sheet(out / "sheet.tsv", rows)
    write_key(out, items)
    return len(rows)


def collect(folder: Path, target: Path) -> int:
    """Write the graded rows of a sheet in the corpus's format. Graders may each have taken a part."""
    if target.exists():
        raise InputError(f"{target} exists; choose another name")
    grades = {row: grade for path in sorted(folder.glob("grades-*.tsv")) for row, grade in read_grades(path).items()}
    lines = [
        f"{item.reference}\t{item.start}\t{item.end}\t{item.level}\t{item.replacement}\t{grades[item.row]}\n"
        for item in read_key(folder)
        if item.row in grades and item.replacement
    ]
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text("".join(lines), encoding="utf-8")
    return len(lines)
