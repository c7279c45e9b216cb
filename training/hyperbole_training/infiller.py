"""The infiller: BART writes a phrase for a masked span, at a level."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import BartModel

from hyperbole_engine.prompts import Mask, Prompts
from hyperbole_engine.records import Level
from hyperbole_engine.words import new_figures

from .corpus import Corpus
from .masking import Masker
from .networks import Network
from .pairs import Pair

UNSCORED = -100


@dataclass(frozen=True)
class Example:
    """All the wordings of one mask in one decoder sequence: a shared stem (branch 0), then a branch for each."""

    source: list[int]
    tokens: list[int]
    positions: list[int]
    branches: list[int]
    labels: list[int]

    def __len__(self) -> int:
        return len(self.tokens) + len(self.source) // 2


def pack(prompts: Prompts, mask: Mask, wordings: dict[Level, str]) -> Example:
    stem, _ = prompts.lead_in(mask, "plain")
    tokens, positions, branches, labels = (
        list(stem),
        list(range(len(stem))),
        [0] * len(stem),
        [UNSCORED] * len(stem),
    )
    for number, (level, wording) in enumerate(wordings.items(), 1):
        lead, target = prompts.lead_in(mask, level)[1], prompts.target(wording)
        branch = lead + target[:-1]
        tokens += branch
        positions += range(len(stem), len(stem) + len(branch))
        branches += [number] * len(branch)
        labels += [UNSCORED] * (len(lead) - 1) + target
    return Example(prompts.source(mask), tokens, positions, branches, labels)


def examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    def exaggerate(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            for mask, slot in zip(pair.at("plain"), pair.slots, strict=True):
                yield pack(prompts, mask, {level: wording for level, wording in slot.items() if level != "plain"})

    def tone_down(pairs: list[Pair]) -> Iterator[Example]:
        for pair in pairs:
            for mask, slot in zip(pair.masks(pair.some_levels(rng)), pair.slots, strict=True):
                if not new_figures(slot["plain"], mask.sentence):  # "Centuries" must not become "ten minutes".
                    yield pack(prompts, mask, {"plain": slot["plain"]})

    material = corpus.training
    return {
        "exaggerate": list(exaggerate(material.pairs)),
        "exaggerate_real": list(exaggerate(material.real_pairs)),
        "exaggerate_sayings": list(exaggerate(material.sayings)),
        "tone_down_sayings": list(tone_down(material.sayings)),
        "tone_down": list(tone_down(material.pairs + material.real_pairs)),
        "tone_down_real": list(tone_down(material.real_hyperboles)),
    }


def mover_examples(corpus: Corpus, prompts: Prompts, rng: random.Random) -> dict[str, list[Example]]:
    """MOVER section 3.2: restore a hyperbolic sentence from each of its likeliest spans on. No pairs are needed."""
    sentences = list(filter(corpus.may_train, corpus.own.hyperboles))
    masks = [
        Mask(span.doc.text, span.start_char, span.end_char)
        for spans in Masker(corpus).top_spans(sentences)
        for span in spans
    ]
    return {"hyperboles": [pack(prompts, mask, {"strong": mask.phrase + mask.right}) for mask in masks]}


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
            attention_mask=related.tril()[:, None],
            encoder_hidden_states=self.body.encoder(**source).last_hidden_state,
            encoder_attention_mask=source["attention_mask"],
            use_cache=False,
        ).last_hidden_state
        scored = labels != UNSCORED
        return hidden[scored] @ self.body.shared.weight.T, labels[scored]

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(*self.logits(batch))
