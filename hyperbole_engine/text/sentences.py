"""Splitting a paragraph into sentences, by spaCy's rules: no spaCy model is needed."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from ..models.prompts import normalise

STRETCH = 2000  # A longer paragraph is first cut at its plainest sentence ends, so that an edit re-splits little.

_PLAIN_END = re.compile(r"(?<=[a-z]{5}[.!?] )(?=[A-Z])")
# spaCy keeps an abbreviation's full stop inside the token, so it never ends a sentence there.
_ABBREVIATED_END = re.compile(r"\b(?:etc|[ap]\.m|Inc|Ltd)\. +(?=[A-Z][a-z ])")
_WIDE_END = re.compile(r"[。！？]++[」』）”]*+")
_UNFINISHED = re.compile(
    r"""(?:[!?]["')]|\betc\.|\bet al\.|\b(?:[Ff]ig|[Ee]q|approx|cf|No|vol|pp?"""
    r"""|incl|excl|ft|lbs?|oz|hrs?|mins?|sec|resp|viz|est|ca|max|dept|ch|sect|ref)\.) *$"""
)
_LONG_RUN = re.compile(r"\S{40,}(?=\S\S)")  # spaCy takes quadratic time over a run of punctuation.
_ONE_SENTENCE = re.compile(r"""[\w ,;:'"()%-]*+[.!?]*+ *""")  # It needs no spaCy, and so no wait for its import.
_lock = threading.Lock()


@cache
def _pipeline() -> Any:
    from spacy.lang.en import English  # Slow to import.

    pipeline = English()
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = 1 << 30
    return pipeline


def _starts(text: str) -> Iterator[int]:
    with _lock, _pipeline().memory_zone():  # Or its vocabulary would keep every word that it has seen.
        found = [sentence.start_char for sentence in _pipeline()(text).sents]
    for start in found[1:]:
        # spaCy gives an opening quote or bracket to the sentence before.
        while start and not text[start - 1].isalnum() and text[start - 1] not in " .!?":
            start -= 1
        continues = not text[start : start + 1].isupper() and _UNFINISHED.search(text[max(0, start - 12) : start])
        if not continues and " " in text[max(0, start - 1) : start + 1]:
            yield start
    yield from (match.end() for ending in (_ABBREVIATED_END, _WIDE_END) for match in ending.finditer(text))


def _split(text: str) -> tuple[tuple[int, int], ...]:
    text = _LONG_RUN.sub(lambda run: "X" * len(run[0]), normalise(text))
    ranges = []
    for start, end in pairwise(sorted({0, len(text), *(() if _ONE_SENTENCE.fullmatch(text) else _starts(text))})):
        if body := text[start:end].strip():
            first = text.index(body[0], start)
            ranges.append((first, first + len(body)))
    return tuple(ranges)


_split_cached = lru_cache(maxsize=4096)(_split)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Each sentence's range, without surrounding space."""
    if len(text) <= STRETCH:
        return list(_split(text))
    ranges = []
    for start, end in pairwise([0, *(match.start() for match in _PLAIN_END.finditer(text)), len(text)]):
        split = _split_cached if end - start <= STRETCH else _split
        ranges += [(start + a, start + b) for a, b in split(text[start:end])]
    return ranges
