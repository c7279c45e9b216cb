"""The detector: in one pass, whether a text exaggerates, whether it is light enough to joke in, and its spans."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import torch

from hyperbole_engine.models.prompts import DETECTOR_CHANNELS, SENSITIVE, Mask, Prompts
from hyperbole_engine.text.slots import Pair

from .corpus import OVERSTATED, Corpus, Message
from .detector_examples import Example, is_measured
from .networks import UNKNOWN, Tagger, known_loss
from .overstated import Marked

MAX_TOKENS = 80  # The few longer public sentences cost more than they teach.
SPAN_WEIGHT = 0.3  # The span loss is summed over tokens and would drown the sentence's.

Groups = dict[str, Iterable[Example]]


def _literal(prompts: Prompts, text: str) -> Example:
    return Example.of(prompts, text).exaggerates(0).spans("hyperbole", [])


def _flat(prompts: Prompts, pairs: Iterable[Pair]) -> Iterator[Example]:
    for pair in pairs:
        yield _literal(prompts, pair.sentences[0]).tells_of().spans("literal", pair.at("plain"))


def _exaggerated(prompts: Prompts, pairs: Iterable[Pair], rng: random.Random) -> Iterator[Example]:
    for pair in pairs:
        levels = pair.some_levels(rng)
        if len(levels) > 1 and rng.random() < 0.3:
            levels[rng.randrange(len(levels))] = "plain"
        masks = list(zip(pair.masks(levels), levels, strict=True))
        flat = [mask for mask, level in masks if level == "plain"]
        loud = [mask for mask, level in masks if level != "plain"]
        yield (
            Example.of(prompts, loud[0].sentence)
            .exaggerates(1)
            .tells_of()
            .spans("literal", flat)
            .spans("hyperbole", loud)
        )


def _slot_lines(corpus: Corpus, prompts: Prompts, rng: random.Random) -> Groups:
    material = corpus.training
    return {
        "literal": _flat(prompts, material.pairs),
        "exaggerated": _exaggerated(prompts, material.pairs + material.real_pairs, rng),
        "direct": _exaggerated(prompts, material.direct, rng),
        "direct_plain": _flat(prompts, material.direct),
        "sayings": _exaggerated(prompts, material.sayings, rng),
        "sayings_plain": _flat(prompts, material.sayings),
        "harmless": chain(_flat(prompts, material.harmless), _exaggerated(prompts, material.harmless, rng)),
        "figures": _exaggerated(prompts, material.figures, rng),
        "neutral": (_literal(prompts, text).tells_of().spans("literal", []) for text in material.neutral),
        "sensitive": (_literal(prompts, text).sensitive() for text in material.sensitive),
    }


def _public(corpus: Corpus, prompts: Prompts, rng: random.Random) -> Groups:
    material, public = corpus.training, corpus.public
    flat = {pair.sentences[0]: pair for pair in material.real_pairs}
    loud = {pair.sentences[1]: pair for pair in material.real_hyperboles}

    def labelled(rows: Iterable[tuple[str, bool]]) -> Iterator[Example]:
        for text, hyperbolic in (row for row in rows if row[0] and corpus.may_train(row[0])):
            if text in flat:
                yield from _flat(prompts, [flat[text]])
            elif not hyperbolic:
                yield _literal(prompts, text)
            else:
                example = Example.of(prompts, text).exaggerates(1)
                yield example.spans("hyperbole", loud[text].at("strong")) if text in loud else example

    hypo = [
        (text, text is row.hyperbole)
        for row in (public.hypo if public else [])
        for text in (row.hyperbole, row.paraphrase, row.literal_use)
        if row.split == "train"
    ]
    hypo_l = [(row.sentence, row.hyperbolic) for row in (public.hypo_l if public else [])]
    covered = {text for text, _ in hypo + hypo_l}
    return {
        "real": chain(
            _flat(prompts, (pair for text, pair in flat.items() if text not in covered)),
            _exaggerated(prompts, (pair for text, pair in loud.items() if text not in covered), rng),
        ),
        "scores": (Example.of(prompts, text).exaggerates(p) for text, p in corpus.scores() if corpus.may_train(text)),
        "labels": labelled(corpus.own.labels),
        "hypo": labelled(hypo),
        "hypo_l": labelled(hypo_l),
        "hypo_red": labelled((row.sentence, row.hyperbolic) for row in (public.hypo_red if public else [])),
    }


def _restraint(corpus: Corpus, prompts: Prompts, rng: random.Random) -> Groups:
    def allowed(pattern: str) -> list[Message]:
        return [message for message in corpus.messages(pattern) if corpus.may_train(message.text)]

    def judged(messages: Iterable[Message]) -> Iterator[Example]:
        return (Example.of(prompts, text).tells_of(label) for label, text in messages)

    def with_small_talk(messages: Iterable[Message]) -> Iterator[Message]:
        """Harmless neighbours must neither hide what is said nor raise an alarm."""
        harmless = [pair.sentences[0] for pair in corpus.training.pairs] + corpus.training.neutral
        for label, text in messages:
            parts = [text, *rng.choices(harmless, k=rng.randint(1, 2))]
            yield Message(label, " ".join(rng.sample(parts, len(parts))))

    written = [message for name in ("trouble", "risk", "hostility") for message in allowed(f"messages/{name}.tsv")]
    groups: Groups = {}
    for name, messages in (
        ("messages", written),
        ("subtle", allowed("messages/subtle.tsv")),
        ("signs", allowed("messages/signs-*.tsv")),
    ):
        groups |= {name: judged(messages), f"{name}_padded": judged(with_small_talk(messages))}
    for name, file in (("comments", "goemotions"), ("more_comments", "goemotions-2"), ("sentences", "sentences")):
        real = allowed(f"messages/{file}.tsv")
        groups[f"{name}_hard"] = judged([message for message in real if message.label != "light"])
        groups[f"{name}_light"] = judged([message for message in real if message.label == "light"])
    return groups


def _overstatement(corpus: Corpus, prompts: Prompts, name: str) -> Groups:
    """The hyperbole score is taught only by figures of speech, and by their absence from a sober sentence."""
    everyday = name == "everyday"

    def start(text: str) -> Example:
        example = Example.of(prompts, text)
        # The other kinds may be about medicine or money, where a joke has no place.
        return example.tells_of() if everyday or name == "projects" else example.impersonal()

    def loud(item: Marked) -> Example:
        example = start(item.sentence).spans("hyperbole", item.masks)
        for mask, mark in zip(item.masks, item.marks, strict=True):
            example.category(mask, mark.category)
        return example.exaggerates(1) if any(mark.category == "figure" for mark in item.marks) else example

    def twin(masks: Sequence[Mask]) -> Example:
        example = start(masks[0].sentence).exaggerates(0).spans("hyperbole", [])
        measured = not everyday or all(is_measured(mask.phrase) for mask in masks)
        return example.spans("literal", masks, measured=True) if measured else example

    items = corpus.overstated(name)
    twins = (masks for item in items if (masks := item.sober()) and corpus.may_train(masks[0].sentence))
    return {
        f"{name}_loud": (loud(item) for item in items if item.marks),
        f"{name}_twins": map(twin, twins),
        f"{name}_sober": (
            start(item.sentence).exaggerates(0).spans("hyperbole", []) for item in items if not item.marks
        ),
    }


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> Groups:
    groups = _slot_lines(corpus, prompts, rng) | _public(corpus, prompts, rng) | _restraint(corpus, prompts, rng)
    for name in OVERSTATED:
        groups |= _overstatement(corpus, prompts, name)
    return {name: (example for example in group if len(example) <= MAX_TOKENS) for name, group in groups.items()}


class Detector(Tagger):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__(base, rank, DETECTOR_CHANNELS)
        torch.nn.init.constant_(self.head.bias[SENSITIVE:], -2.5)  # Most labels are 0; start there.

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        tokens, sentence = self.read([item.ids for item in batch])
        sentence_loss = known_loss(sentence, self.pad([item.sentence for item in batch]))
        span_loss = known_loss(tokens, self.pad([item.tokens for item in batch], UNKNOWN))
        return (sentence_loss + SPAN_WEIGHT * span_loss) / len(batch)
