"""The learned ranker: it reads a rewrite with the phrase that it replaced, and predicts its grade and its size."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import torch

from hyperbole_engine.figures import Frame, core
from hyperbole_engine.models.prompts import RANKER_CHANNELS, SIZES, Mask, Prompts
from hyperbole_engine.pipeline.seams import mended
from hyperbole_engine.records import Level

from .corpus import FIGURE_LEVELS, OVERSTATED, Corpus
from .networks import UNKNOWN, Tagger, known_loss


@dataclass(frozen=True)
class Example:
    ids: list[int]
    labels: list[float]

    def __len__(self) -> int:
        return len(self.ids)


Fill = tuple[Mask, Level, str]
BROKEN = [0.0, 0.0, 0.0, UNKNOWN]


def _broken_seams(written: list[Fill], rng: random.Random) -> Iterator[Fill]:
    """A good wording that swallows the next word, or leaves the phrase's last word behind."""
    for mask, level, wording in written:
        swallowed, last_space = re.match(r" \w+(?= \w)", mask.right), mask.phrase.rfind(" ")
        ends = [mask.end + swallowed.end()] if swallowed else []
        ends += [mask.start + last_space] if last_space > 0 else []
        if ends:
            yield replace(mask, end=rng.choice(ends)), level, wording


def _reversed(written: list[Fill], opposites: list[str], rng: random.Random) -> Iterator[Fill]:
    """A good wording from another line, whose phrase means the opposite."""
    by_phrase: dict[str, list[Fill]] = defaultdict(list)
    for fill in written:
        by_phrase[core(fill[0].phrase)].append(fill)
    for line in opposites:
        for phrase, opposite in permutations(line.split("|")):
            donors = by_phrase[opposite]
            for (mask, _, _), (_, level, wording) in zip(
                by_phrase[phrase], rng.sample(donors, len(donors)), strict=False
            ):
                yield mask, level, wording


def _swapped(written: list[Fill], rng: random.Random) -> Iterator[Fill]:
    """A good wording from a line whose phrase has another sense and stands between other sorts of word."""
    for (mask, _, _), (donor, level, wording) in zip(written, rng.sample(written, len(written)), strict=True):
        if Frame.of(mask).before != Frame.of(donor).before and core(mask.phrase) != core(donor.phrase):
            yield mask, level, wording


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, Iterable[Example]]:
    def labelled(rows: Iterable[tuple[Fill, list[float]]]) -> Iterable[Example]:
        return (
            Example(prompts.candidate(mask, level, replacement), labels)
            for (mask, level, replacement), labels in rows
            if corpus.may_train(mask.sentence, mask.fill(replacement))
        )

    levels = [(pair, rng.choice(list(pair.slots[0])[1:])) for pair in corpus.training.pairs + corpus.training.direct]
    written = [(pair.at("plain")[0], level, pair.slots[0][level]) for pair, level in levels]
    figures: list[Fill] = [
        (pair.at("plain")[0], level, pair.slots[0][level])
        for pair in corpus.training.figures
        for level in FIGURE_LEVELS[1:]
    ]

    def toned_down() -> Iterator[Fill]:
        for item in (item for name in OVERSTATED for item in corpus.overstated(name)):
            for mask, mark in zip(item.masks, item.marks, strict=True):
                yield from ((edit, "plain", replacement) for edit, replacement in mended(mask, mark.plain)[:1])

    return {
        name: labelled((row[:3], [*(float(row[3] >= bar) for bar in (1, 2, 3)), UNKNOWN]) for row in rows)
        for name, rows in corpus.rounds("train").items()
    } | {
        "written": labelled((fill, [1.0, UNKNOWN, UNKNOWN, SIZES[fill[1]]]) for fill in written),
        "figures": labelled((fill, [1.0, UNKNOWN, UNKNOWN, SIZES[fill[1]]]) for fill in figures),
        "figures_reversed": labelled(
            (fill, BROKEN) for fill in _reversed(figures, corpus.sentences("opposites.txt"), rng)
        ),
        "swapped": labelled((fill, BROKEN) for fill in _swapped(figures, rng)),
        "toned_down": labelled((fill, [1.0, 1.0, 0.0, UNKNOWN]) for fill in toned_down()),
        "broken": labelled((fill, BROKEN) for fill in _broken_seams(written, rng)),
        "reversed": labelled((fill, BROKEN) for fill in _reversed(written, corpus.sentences("opposites.txt"), rng)),
    }


class Ranker(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, len(RANKER_CHANNELS))

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        _, logits = self.read([item.ids for item in batch])
        return known_loss(logits, self.pad([item.labels for item in batch])) / len(batch)
