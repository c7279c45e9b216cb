"""The learned ranker: it reads a rewrite with the phrase that it replaced, and predicts its grade."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    return {}


class Ranker(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, RANKER_CHANNELS)

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        _, logits = self.read([item.ids for item in batch])
        return known_loss(logits, self.pad([item.labels for item in batch])) / len(batch)
