"""What the detector is taught: a label for each channel of a text and of its tokens, where the data says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hyperbole_engine.models.prompts import (
    CATEGORIES,
    CATEGORY_CHANNELS,
    DETECTOR_CHANNELS,
    HARM_CHANNELS,
    HARMFUL,
    HARMS,
    HYPERBOLE,
    PERSONAL,
    SENSITIVE,
    SPAN_CHANNELS,
    Mask,
    Prompts,
)
from hyperbole_engine.records import Category, Kind

from .networks import UNKNOWN

# A measured wording is a choice, and toning down produces it. It may be rewritten on request, but earns no flag.
MEASURED = 0.4
_MEASURED = re.compile(r"\b(?:quite|rather|fairly|somewhat|considerabl[ey]|noticeably|particularly|decidedly)\b", re.I)


def is_measured(wording: str) -> bool:
    return bool(_MEASURED.search(wording))


@dataclass(frozen=True)
class Example:
    """The methods add labels, and return the example."""

    ids: list[int]
    ranges: list[tuple[int, int]]
    sentence: list[float]
    tokens: list[list[float]]

    @classmethod
    def of(cls, prompts: Prompts, text: str) -> "Example":
        ids, ranges = prompts.sentence(text)
        return cls(ids, ranges, [UNKNOWN] * DETECTOR_CHANNELS, [[UNKNOWN] * DETECTOR_CHANNELS for _ in ids])

    def __len__(self) -> int:
        return len(self.ids)

    def _inside(self, mask: Mask) -> list[int]:
        return [i for i, (start, end) in enumerate(self.ranges) if start < mask.end and end > mask.start]

    def exaggerates(self, probability: float) -> "Example":
        self.sentence[HYPERBOLE] = float(probability)
        return self

    def sensitive(self) -> "Example":
        self.sentence[SENSITIVE] = 1.0
        return self

    def impersonal(self) -> "Example":
        """Prose for the public, whatever its subject."""
        self.sentence[PERSONAL] = self.sentence[HARMFUL] = 0.0
        return self

    def tells_of(self, label: str = "light") -> "Example":
        self.sentence[SENSITIVE] = self.sentence[PERSONAL] = float(label != "light")
        self.sentence[HARMFUL] = float(label in HARMS)
        if label in HARMS:
            self.sentence[HARM_CHANNELS] = [float(label == harm) for harm in HARMS]
        return self

    def spans(self, kind: Kind, masks: Sequence[Mask], measured: bool = False) -> "Example":
        """These, and no others."""
        for row in self.tokens[1:-1]:
            row[SPAN_CHANNELS[kind]] = [0.0, 0.0, 0.0]
        for mask in masks:
            sure = MEASURED if kind == "literal" and (measured or is_measured(mask.phrase)) else 1.0
            inside = self._inside(mask)
            for i in inside:
                self.tokens[i][SPAN_CHANNELS[kind]] = [sure, sure * (i == inside[0]), sure * (i == inside[-1])]
        return self

    def category(self, mask: Mask, category: Category) -> "Example":
        for i in self._inside(mask):
            self.tokens[i][CATEGORY_CHANNELS] = [float(category == other) for other in CATEGORIES]
        return self
