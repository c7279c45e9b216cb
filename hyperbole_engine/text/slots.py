"""A sentence with slots, as in: It was {cold|freezing|an ice cave|cold enough for penguins to want coats}."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..models.prompts import Mask
from ..records import LEVELS, Level

MAX_CHARACTERS = 600


@dataclass(frozen=True)
class Pair:
    """`contexts` surround `slots`. Each slot has a `plain` wording and one or more exaggerated ones."""

    contexts: tuple[str, ...]
    slots: tuple[dict[Level, str], ...]

    @classmethod
    def around(cls, mask: Mask, wordings: dict[Level, str]) -> "Pair":
        return cls((mask.left, mask.right), (wordings,))

    def masks(self, levels: Sequence[Level]) -> list[Mask]:
        """The sentence with each slot at its level, masked once for each slot."""
        text, ranges = self.contexts[0], []
        for slot, level, context in zip(self.slots, levels, self.contexts[1:], strict=True):
            ranges.append((len(text), len(text) + len(slot[level])))
            text += slot[level] + context
        return [Mask(text, *at) for at in ranges]

    def at(self, level: Level) -> list[Mask]:
        return self.masks([level] * len(self.slots))

    def some_levels(self, rng: random.Random) -> list[Level]:
        """An exaggerated level for each slot. People write mild and strong ones more often than absurd ones."""
        return [rng.choice([*list(slot)[1:], *list(slot)[1:3]]) for slot in self.slots]

    @property
    def sentences(self) -> list[str]:
        """The literal sentence first."""
        return [self.at(level)[0].sentence for level in LEVELS if level in self.slots[0]]


def parse_slots(line: str, levels: Sequence[Level] = LEVELS) -> Pair:
    """Raises ValueError with the cause."""
    if len(line) > MAX_CHARACTERS:
        raise ValueError(f"longer than {MAX_CHARACTERS} characters")
    pieces = re.split(r"\{([^{}]*)\}", line)
    if any("{" in context or "}" in context for context in pieces[::2]):
        raise ValueError("a brace is unmatched or nested")
    if len(pieces) == 1:
        raise ValueError("no slot; expected {literal|mild|strong|absurd}")
    slots = []
    for body in pieces[1::2]:
        wordings = [wording.strip() for wording in body.split("|")]
        if len(wordings) != len(levels):
            expected = "|".join(["literal", *levels[1:]])
            raise ValueError(f"a slot has {len(wordings)} wordings; expected {len(levels)}: {{{expected}}}")
        if not all(wordings):
            raise ValueError("a slot has an empty wording")
        if wordings[0] in wordings[1:]:
            raise ValueError("an exaggerated wording is the same as the literal one")
        slots.append(dict(zip(levels, wordings, strict=True)))
    return Pair(tuple(pieces[::2]), tuple(slots))
