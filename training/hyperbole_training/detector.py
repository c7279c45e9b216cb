"""The detector: in one pass, whether a sentence exaggerates, whether it is sensitive, and its spans."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import torch

from hyperbole_engine.models.prompts import DETECTOR_CHANNELS, HYPERBOLE, SENSITIVE, SPAN_CHANNELS, Mask, Prompts

from .corpus import Corpus
from .networks import UNKNOWN, Tagger, known_loss
from .pairs import Pair
from .public import Labelled

MAX_TOKENS = 64  # The few longer public sentences cost more than they teach.
SPAN_WEIGHT = 0.3  # The span loss is summed over tokens and would drown the sentence's.


@dataclass(frozen=True)
class Example:
    ids: list[int]
    sentence: list[float]  # A label for each channel; UNKNOWN where the data does not say.
    tokens: list[list[float]]

    def __len__(self) -> int:
        return len(self.ids)


def example(
    prompts: Prompts,
    text: str,
    hyperbolic: bool,
    sensitive: bool | None = None,
    literal: list[Mask] | None = None,
    hyperbole: list[Mask] | None = None,
) -> Example:
    """None means unknown; an empty list means that there is no such span."""
    ids, ranges = prompts.sentence(text)
    sentence, tokens = [UNKNOWN] * DETECTOR_CHANNELS, [[UNKNOWN] * DETECTOR_CHANNELS for _ in ids]
    sentence[HYPERBOLE] = float(hyperbolic)
    sentence[SENSITIVE] = UNKNOWN if sensitive is None else float(sensitive)
    for kind, masks in (("literal", literal), ("hyperbole", hyperbole if hyperbolic else [])):
        if masks is None:
            continue
        for row in tokens[1:-1]:
            row[SPAN_CHANNELS[kind]] = [0.0, 0.0, 0.0]
        for mask in masks:
            inside = [i for i, (start, end) in enumerate(ranges) if start < mask.end and end > mask.start]
            for i in inside:
                tokens[i][SPAN_CHANNELS[kind]] = [1.0, float(i == inside[0]), float(i == inside[-1])]
    return Example(ids, sentence, tokens)


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, Iterable[Example]]:
    def literal(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            yield example(prompts, pair.sentences[0], False, False, literal=pair.at("plain"))

    def exaggerated(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            levels = pair.some_levels(rng)
            if len(levels) > 1 and rng.random() < 0.3:
                levels[rng.randrange(len(levels))] = "plain"
            masks = list(zip(pair.masks(levels), levels, strict=True))
            flat = [mask for mask, level in masks if level == "plain"]
            loud = [mask for mask, level in masks if level != "plain"]
            yield example(prompts, loud[0].sentence, True, False, literal=flat, hyperbole=loud)

    def labelled(rows: Sequence[Labelled]) -> list[Example]:
        found = (
            flat.get(row.sentence) or example(prompts, row.sentence, row.hyperbolic, hyperbole=spans.get(row.sentence))
            for row in rows
            if row.sentence and corpus.may_train(row.sentence)
        )
        return [item for item in found if len(item) <= MAX_TOKENS]

    def soft(sentence: str, probability: float) -> Example:
        unknown = example(prompts, sentence, True)
        unknown.sentence[HYPERBOLE] = probability
        return unknown

    material, public = corpus.training, corpus.public
    spans = {pair.sentences[1]: pair.at("strong") for pair in material.real_hyperboles}
    real = [pair.sentences[0] for pair in material.real_pairs]
    flat = dict(zip(real, literal(material.real_pairs), strict=True))
    hypo = [
        Labelled(row.line, sentence, sentence is row.hyperbole)
        for row in (public.hypo if public else [])
        for sentence in (row.hyperbole, row.paraphrase, row.literal_use)
        if row.split == "train"
    ]
    hypo_l = public.hypo_l if public else []
    covered = {row.sentence for row in hypo + hypo_l}
    return {
        "literal": literal(material.pairs),
        "exaggerated": exaggerated(material.pairs + material.real_pairs),
        "direct": exaggerated(material.direct),
        "direct_plain": literal(material.direct),
        "real": chain(
            (item for sentence, item in flat.items() if sentence not in covered),
            exaggerated([pair for pair in material.real_hyperboles if pair.sentences[1] not in covered]),
        ),
        "sayings": exaggerated(material.sayings),
        "sayings_plain": literal(material.sayings),
        "harmless": chain(literal(material.harmless), exaggerated(material.harmless)),
        "neutral": [example(prompts, sentence, False, False, literal=[]) for sentence in material.neutral],
        "sensitive": [example(prompts, sentence, False, True) for sentence in material.sensitive],
        "scores": [soft(*row) for row in corpus.scores() if corpus.may_train(row[0])],
        "labels": labelled([Labelled(0, *row) for row in corpus.own.labels]),
        "hypo": labelled(hypo),
        "hypo_l": labelled(hypo_l),
        "hypo_red": labelled(public.hypo_red if public else []),
    }


class Detector(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, DETECTOR_CHANNELS)
        torch.nn.init.constant_(self.head.bias[SENSITIVE:], -2.5)  # Most labels are 0; start there.

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        tokens, sentence = self.read([item.ids for item in batch])
        sentence_loss = known_loss(sentence, self.pad([item.sentence for item in batch]))
        span_loss = known_loss(tokens, self.pad([item.tokens for item in batch], UNKNOWN))
        return (sentence_loss + SPAN_WEIGHT * span_loss) / len(batch)
