"""The infiller: BART writes a phrase for a masked span, at a level."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from transformers import BartModel

from hyperbole_engine.models.prompts import Mask, Prompts
from hyperbole_engine.records import Level
from hyperbole_engine.text.slots import Pair
from hyperbole_engine.text.words import new_figures

from .corpus import OVERSTATED, Corpus, Graded
from .masking import Masker
from .networks import Network

UNSCORED = -100
# The loss on a mask's graded candidates: the weight of preferring usable ones, and the scale of the log-probabilities
# that it compares. ANCHOR keeps the usable ones likely, or both kinds would sink together.
PREFERENCE, TEMPERATURE, ANCHOR = 8.0, 1.5, 0.3


@dataclass(frozen=True)
class Example:
    """All the wordings of one mask in one decoder sequence: a shared stem (branch 0), then a branch for each."""

    source: list[int]
    tokens: list[int]
    positions: list[int]
    branches: list[int]
    labels: list[int]
    usable: tuple[bool, ...] = ()  # For graded candidates, whether each branch is.

    def __len__(self) -> int:
        return len(self.tokens) + len(self.source) // 2


def pack(prompts: Prompts, mask: Mask, wordings: Iterable[tuple[Level, str]]) -> Example:
    stem, _ = prompts.lead_in(mask, "plain")
    tokens, positions, branches, labels = (
        list(stem),
        list(range(len(stem))),
        [0] * len(stem),
        [UNSCORED] * len(stem),
    )
    for number, (level, wording) in enumerate(wordings, 1):
        lead, target = prompts.lead_in(mask, level)[1], prompts.target(wording)
        branch = lead + target[:-1]
        tokens += branch
        positions += range(len(stem), len(stem) + len(branch))
        branches += [number] * len(branch)
        labels += [UNSCORED] * (len(lead) - 1) + target
    return Example(prompts.source(mask), tokens, positions, branches, labels)


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, Iterable[Example]]:
    def exaggerate(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            for mask, slot in zip(pair.at("plain"), pair.slots, strict=True):
                yield pack(prompts, mask, [item for item in slot.items() if item[0] != "plain"])

    def tone_down(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            for mask, slot in zip(pair.masks(pair.some_levels(rng)), pair.slots, strict=True):
                if not new_figures(slot["plain"], mask.sentence):  # "Centuries" must not become "ten minutes".
                    yield pack(prompts, mask, [("plain", slot["plain"])])

    def graded(rows: list[Graded]) -> Iterator[Example]:
        groups: dict[tuple[Mask, Level], dict[str, bool]] = {}
        for mask, level, replacement, grade in rows:
            if corpus.may_train(mask.sentence, mask.fill(replacement)):
                groups.setdefault((mask, level), {})[replacement] = grade >= 2
        for (mask, level), usable in groups.items():
            if len(set(usable.values())) == 2:
                yield replace(pack(prompts, mask, [(level, phrase) for phrase in usable]), usable=(*usable.values(),))

    def overstated(name: str) -> Iterator[Example]:
        for item in corpus.overstated(name):
            for mask, mark in zip(item.masks, item.marks, strict=True):
                if not new_figures(mark.plain, mask.sentence):
                    yield pack(prompts, mask, [("plain", mark.plain)])

    material = corpus.training
    return {
        "exaggerate": exaggerate(material.pairs),
        "exaggerate_direct": exaggerate(material.direct),
        "exaggerate_real": exaggerate(material.real_pairs),
        "exaggerate_sayings": exaggerate(material.sayings),
        "tone_down_sayings": tone_down(material.sayings),
        "tone_down": tone_down(material.pairs + material.real_pairs),
        "tone_down_direct": tone_down(material.direct),
        "tone_down_real": tone_down(material.real_hyperboles),
        **{f"tone_down_{name}": overstated(name) for name in OVERSTATED},
        **{name: graded(rows) for name, rows in corpus.rounds("train").items()},
    }


def mover_examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    """MOVER section 3.2: restore a hyperbolic sentence from each of its likeliest spans on. No pairs are needed."""
    sentences = list(filter(corpus.may_train, corpus.own.hyperboles))
    masks = [
        Mask(span.doc.text, span.start_char, span.end_char)
        for spans in Masker(corpus).top_spans(sentences)
        for span in spans
    ]
    return {"hyperboles": [pack(prompts, mask, [("strong", mask.phrase + mask.right)]) for mask in masks]}


class Infiller(Network):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__()
        self.adapt(BartModel.from_pretrained(base, dtype=torch.float32), rank)

    def logits(self, batch: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits and labels of the scored tokens alone: the output head is a third of the decoder."""
        source = self.inputs([example.source for example in batch])
        tokens, positions = self.pad([e.tokens for e in batch]), self.pad([e.positions for e in batch])
        branches, labels = (
            self.pad([e.branches for e in batch]),
            self.pad([e.labels for e in batch], UNSCORED),
        )
        related = (branches[:, None, :] == 0) | (branches[:, None, :] == branches[:, :, None])
        decoder = self.body.decoder
        # BART adds each token's place in the sequence; swap that for its place in its own branch.
        table = decoder.embed_positions.weight[decoder.embed_positions.offset :]
        hidden = decoder(
            inputs_embeds=decoder.embed_tokens(tokens) + table[positions] - table[: tokens.shape[1]],
            attention_mask=torch.where(related.tril(), 0, -torch.inf)[:, None].to(table.dtype),
            encoder_hidden_states=self.body.encoder(**source).last_hidden_state,
            encoder_attention_mask=source["attention_mask"],
            use_cache=False,
        ).last_hidden_state
        scored = labels != UNSCORED
        return hidden[scored] @ self.body.shared.weight.T, labels[scored]

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        """Written wordings are made likely. Of graded candidates, the usable ones gain at the others' cost."""
        losses = torch.nn.functional.cross_entropy(*self.logits(batch), reduction="none")
        scored = [[b for b, label in zip(e.branches, e.labels, strict=True) if label != UNSCORED] for e in batch]
        total = losses.new_zeros(())
        for example, branches, own in zip(batch, scored, losses.split(list(map(len, scored))), strict=True):
            if example.usable:
                index, usable = own.new_tensor(branches).long() - 1, own.new_tensor(example.usable).bool()
                log_probs = -own.new_zeros(len(usable)).index_add(0, index, own)
                margins = log_probs[usable, None] - log_probs[~usable]
                total += PREFERENCE * torch.nn.functional.softplus(-margins / TEMPERATURE).mean()
                total -= log_probs[usable].mean() * ANCHOR
            else:
                total += own.sum()
        return total / len(losses)
