"""The paraphrase model of MOVER section 3.3: a sentence encoder whose cosine says that two sentences agree."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.losses import ContrastiveLoss

from hyperbole_engine.models.prompts import Prompts
from hyperbole_engine.text.slots import Pair

from .corpus import Corpus
from .networks import Network


@dataclass(frozen=True)
class Example:
    first: list[int]
    second: list[int]
    same: bool

    def __len__(self) -> int:
        return len(self.first) + len(self.second)


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    """As in the paper, a hyperbole's paraphrase is positive and the literal use of its words is negative."""

    def pairs(rows: list[tuple[str, str, bool]]) -> list[Example]:
        rows = [(a, b, same) for a, b, same in rows if b and corpus.may_train(a, b)]
        return [Example(prompts.sentence(a)[0], prompts.sentence(b)[0], same) for a, b, same in rows]

    def against_others(written: Sequence[Pair]) -> list[Example]:
        positive = [(rng.choice(p.sentences[1:]), p.sentences[0], True) for p in written]
        return pairs(
            positive + [(rng.choice(p.sentences[1:]), rng.choice(written).sentences[0], False) for p in written]
        )

    hypo = [row for row in corpus.public.hypo if row.split == "train"] if corpus.public else []
    return {
        "hypo": pairs([(r.hyperbole, r.paraphrase, True) for r in hypo])
        + pairs([(r.hyperbole, r.literal_use, False) for r in hypo]),
        "pairs": against_others(corpus.pairs("train")),
        "own": against_others(corpus.own.pairs),
    }


class Paraphrase(Network):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__()
        encoder = SentenceTransformer(str(base), device="cpu")  # With mean pooling, as the bundle's graph has.
        self.adapt(encoder[0].auto_model, rank)
        self.loss = ContrastiveLoss(encoder)

    def embed(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        return self.loss.model(self.inputs(rows))["sentence_embedding"]

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        sides = [self.inputs([item.first for item in batch]), self.inputs([item.second for item in batch])]
        return self.loss(sides, self.pad([[float(item.same)] for item in batch])[:, 0])
