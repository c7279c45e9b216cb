"""Telling whether a text repeats a dev or test sentence, or nearly does."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from hyperbole_engine.text.words import words

from .public import key

OVERLAP = 0.7  # Words in common, as a share of the words in either.
SHORTEST_PART = 5  # Words. Shorter sentences of a message, such as "It was awful.", belong to everybody.


def _with_parts(text: str) -> list[str]:
    return [text, *(part for part in re.split(r"(?<=[.!?])\s+", text) if len(part.split()) >= SHORTEST_PART)]


class HeldOut:
    def __init__(self, texts: Iterable[str]) -> None:
        parts = {part for text in texts for part in _with_parts(text)}
        self._keys = set(map(key, parts))
        bags = {frozenset(words(part)) for part in parts}
        self._counts = Counter(word for bag in bags for word in bag)
        self._by_word: dict[str, list[frozenset[str]]] = defaultdict(list)
        for bag in bags:
            for word in self._rarest(bag):
                self._by_word[word].append(bag)
        self.repeats = cache(self._repeats)

    def _rarest(self, bag: frozenset[str]) -> list[str]:
        """Two sentences that overlap enough must have one of these in common."""
        return sorted(bag, key=lambda word: (self._counts[word], word))[: len(bag) - math.floor(OVERLAP * len(bag)) + 1]

    def _is_near(self, bag: frozenset[str]) -> bool:
        rivals = (other for word in self._rarest(bag) for other in self._by_word.get(word, ()))
        return any((shared := len(bag & other)) >= OVERLAP * (len(bag) + len(other) - shared) for other in rivals)

    def _repeats(self, text: str) -> bool:
        return any(key(part) in self._keys or self._is_near(frozenset(words(part))) for part in set(_with_parts(text)))
