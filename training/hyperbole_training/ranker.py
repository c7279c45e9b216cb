"""The learned ranker: it reads a rewrite with the phrase that it replaced, and predicts its grade."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from hyperbole_engine.prompts import RANKER_CHANNELS, Mask, Prompts
from hyperbole_engine.records import Level

from .corpus import Corpus
from .networks import UNKNOWN, Tagger, known_loss


@dataclass(frozen=True)
class Example:
    ids: list[int]
    labels: list[float]

    def __len__(self) -> int:
        return len(self.ids)


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    def example(mask: Mask, level: Level, replacement: str, labels: list[float]) -> Iterator[Example]:
        if corpus.may_train(mask.sentence, mask.fill(replacement)):
            yield Example(prompts.candidate(mask, level, replacement), labels)

    graded: list[Example] = []
    written: list[Example] = []
    broken: list[Example] = []
    for mask, level, replacement, grade in corpus.graded("train"):
        graded += example(mask, level, replacement, [float(grade >= bar) for bar in (1, 2, 3)])
    for pair in corpus.training.pairs:
        mask, level = pair.at("plain")[0], pair.some_levels(rng)[0]
        written += example(mask, level, pair.slots[0][level], [1.0, 1.0, UNKNOWN])
        # The same wording, but it swallows the next word, or leaves the phrase's last word behind.
        swallowed, last_space = re.match(r" \w+(?= \w)", mask.right), mask.phrase.rfind(" ")
        ends = [mask.end + swallowed.end()] if swallowed else []
        ends += [mask.start + last_space] if last_space > 0 else []
        if ends:
            broken += example(replace(mask, end=rng.choice(ends)), level, pair.slots[0][level], [0.0, 0.0, 0.0])
    return {"graded": graded, "written": written, "broken": broken}


class Ranker(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, RANKER_CHANNELS)

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        _, logits = self.read([item.ids for item in batch])
        return known_loss(logits, self.pad([item.labels for item in batch])) / len(batch)
