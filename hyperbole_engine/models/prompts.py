"""How text becomes token ids, for every model. Training imports this module, so the two cannot drift."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from tokenizers import Tokenizer

from ..records import Category, Level, Span

# The detector's output channels. A text's own are means over its tokens; a span has inside, start and end.
HYPERBOLE, SENSITIVE = 0, 1
SPAN_CHANNELS = {"literal": slice(2, 5), "hyperbole": slice(5, 8)}
PERSONAL, HARMFUL = 8, 9  # Someone's own trouble or hostility; one of the harms.
HARMS = ("insult", "sexual", "threat", "hate", "self-harm", "child")
CATEGORIES: tuple[Category, ...] = ("figure", "promotional", "superlative", "absolute", "certainty")
HARM_CHANNELS, CATEGORY_CHANNELS = slice(10, 16), slice(16, 21)
DETECTOR_CHANNELS = 21
# The ranker's: the grade is at least 1, at least 2 (usable), and 3; then the size of the exaggeration.
RANKER_CHANNELS = ("sound", "usable", "delightful", "size")
SIZES = {"mild": 0.0, "strong": 0.5, "absurd": 1.0}

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_BLANK = re.compile(r"[\s\x00-\x1f\ufeff\u200b\ud800-\udfff]")


def normalise(text: str) -> str:
    """Straighten quotes and blank out what is invisible, one character for one, so that offsets hold."""
    return _BLANK.sub(" ", text.translate(_QUOTES))


@dataclass(frozen=True)
class Mask:
    """A sentence with one span picked out."""

    sentence: str
    start: int
    end: int

    @property
    def left(self) -> str:
        return self.sentence[: self.start]

    @property
    def phrase(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def right(self) -> str:
        return self.sentence[self.end :]

    def fill(self, replacement: str) -> str:
        return self.left + replacement + self.right

    def overlaps(self, other: "Mask | Span") -> bool:
        return self.start < other.end and other.start < self.end


class Prompts:
    """A tokenizer and the input formats. Text that spells a special token, such as `<mask>`, stays text."""

    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self.bos, self.eos = self._tokenizer.encode("").ids
        self._hole = cast(int, self._tokenizer.token_to_id("<mask>"))

    def sentence(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Input of the detector and the paraphrase model, with each token's range (empty at both ends)."""
        text = normalise(text)
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        kept = [(i, (a, b)) for i, (a, b) in zip(encoding.ids, encoding.offsets, strict=True) if text[a:b].strip()]
        return [self.bos, *(i for i, _ in kept), self.eos], [(0, 0), *(at for _, at in kept), (0, 0)]

    def source(self, mask: Mask) -> list[int]:
        """Input of the infiller's encoder. Showing the original phrase is what keeps the meaning."""
        masked = [*self._words(mask.left), self._hole, *self._ids(mask.right)]
        return [self.bos, *masked, self.eos, *self._words(mask.phrase), self.eos]

    def lead_in(self, mask: Mask, level: Level) -> tuple[list[int], list[int]]:
        """What the decoder is forced through: a stem that all levels share, and this level's branch.

        The level comes late so that one pass trains every level, and before the last token of the left
        context so that the new phrase directly follows the word that it must agree with.
        """
        context = [self.eos, self.bos, *self._words(mask.left)]
        return context[:-1], [*self._words(level), context[-1]]

    def target(self, phrase: str) -> list[int]:
        """What the decoder writes."""
        return [*self._words(phrase), self.eos]

    def rank(self, word: str) -> float:
        """A word's place in the vocabulary, which has the commonest first; or infinity."""
        ids = self._words(word)
        return ids[0] if len(ids) == 1 else math.inf

    def is_token(self, word: str) -> bool:
        return len(self._words(word)) == 1

    def phrase(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False)).strip()

    def candidate(self, mask: Mask, level: Level, replacement: str) -> list[int]:
        """Input of the learned ranker: the rewrite with its seams marked, then the phrase that it replaced."""
        rewrite = self._ids(mask.fill(f"[ {replacement} ]"))
        direction = "calmer than" if level == "plain" else "was"
        return [self.bos, *rewrite, self.eos, *self._words(f"{direction} {mask.phrase}"), self.eos]

    def _ids(self, text: str) -> list[int]:
        text = re.sub(" +", " ", normalise(text)).rstrip()
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _words(self, text: str) -> list[int]:
        return self._ids(" " + text)


class MoverPrompts(Prompts):
    """The paper's infiller sees the masked sentence alone: neither the original phrase nor a level."""

    def source(self, mask: Mask) -> list[int]:
        return [self.bos, *self._ids(mask.left), self._hole, *self._ids(mask.right), self.eos]

    def lead_in(self, mask: Mask, level: Level) -> tuple[list[int], list[int]]:
        context = [self.eos, self.bos, *self._ids(mask.left)]
        return context[:-1], context[-1:]
