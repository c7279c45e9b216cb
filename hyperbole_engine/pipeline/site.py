"""What the pipeline knows of the sentence that it rewrites, and of the text around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..models.prompts import Mask
from ..text.words import folded
from .mask import Reading

TELLING_WORDS = 3  # A figure's last words are what a reader remembers.


@dataclass(frozen=True)
class Site:
    masks: Sequence[Mask]
    reading: Reading
    editable: Callable[[int, int], bool] = lambda start, end: True
    used: str = ""  # In lower case: the document, and what the writer has accepted lately.

    def is_worn(self, replacement: str) -> bool:
        telling = " ".join(folded(replacement).split()[-TELLING_WORDS:])
        return telling in self.used and telling not in self.masks[0].sentence.lower()
