"""MOVER's hyperbole classifier (appendix A), which mines the corpus and is the paper's ranker."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from hyperbole_engine.models.prompts import Prompts

from .corpus import Corpus
from .networks import Tagger, known_loss
from .ranker import Example


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    def labelled(rows: Iterable[tuple[str, bool]]) -> list[Example]:
        return [Example(prompts.sentence(s)[0], [float(label)]) for s, label in rows if s and corpus.may_train(s)]

    public = corpus.public
    hypo = [row for row in public.hypo if row.split == "train"] if public else []
    return {
        "hypo": labelled(
            (s, s is row.hyperbole) for row in hypo for s in (row.hyperbole, row.paraphrase, row.literal_use)
        ),
        "hypo_l": labelled((row.sentence, row.hyperbolic) for row in (public.hypo_l if public else [])),
        "pairs": labelled((s, i > 0) for pair in corpus.own.pairs for i, s in enumerate(pair.sentences)),
        "labels": labelled(corpus.own.labels),
    }


class Classifier(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, 1)

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        _, logits = self.read([item.ids for item in batch])
        return known_loss(logits, self.pad([item.labels for item in batch])) / len(batch)
