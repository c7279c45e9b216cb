"""Over-generate, the second way: figures that were written for a like phrase in a like place (MOVER's R3)."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from ..control import Cancel, never
from ..figures import Figure, Frame, core, parse_figure, read_bank
from ..models.bundle import BANK, BANK_VECTORS
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import Level, Source
from ..text.words import DEGREE, FUNCTION_WORDS, WORD, content_words
from .overgenerate import Candidate
from .seams import with_article

NEAREST_CORES = 12
FARTHEST = 0.55  # The cosine below which a core is about something else.
# What a figure gains beside the cosine of its core, by how much likelier graded ones then were to be usable.
# This only decides which ones the ranker sees.
SAME_CORE, GENERAL, SAME_AFTER, SAME_BEFORE, SHARED_WORD, PER_KEPT_WORD, WIT = 0.2, 0.22, 0.18, 0.14, 0.12, -0.07, 0.1
CHANCE = 0.15  # By the sentence's checksum, so that every "good" does not get the same dozen.
_LINKING = frozenset("is are was were am be been feel feels felt look looks looked seems a an the just still".split())
_FOLLOWS_A_NOUN = re.compile(r"(?:\w+ enough|\w+er than|\w+ as|so|more|as) ")


class Index(NamedTuple):
    """A vector for each core, and the figures of the core in each row."""

    vectors: np.ndarray
    figures: Callable[[int], Iterable[Figure]]


def _index_of(models: Models, figures: Sequence[Figure]) -> Index:
    cores = list(dict.fromkeys(figure.core for figure in figures))
    return Index(models.embed(cores), lambda row: (f for f in figures if f.core == cores[row]))


class _Query(NamedTuple):
    """A mask, and the part of it that a figure would replace.

    With `noun_first`, the figure follows the mask's noun: "a *good* film" becomes "a film good enough to frame".
    """

    mask: Mask
    part: Mask
    kept_words: int
    noun_first: bool = False

    @property
    def frame(self) -> Frame:
        return Frame("be", "end") if self.noun_first else Frame.of(self.part)

    def fill(self, wording: str) -> str:
        """The replacement for the whole mask."""
        sentence, part = self.mask.sentence, self.part
        tail = sentence[part.end : self.mask.end]
        wording = wording if wording.startswith(("I ", "I'")) else wording[0].lower() + wording[1:]
        if self.noun_first:
            wording, tail = f"{tail.strip()} {wording}", ""
        if part.start > self.mask.start:
            part, wording = with_article(part, wording)
        return sentence[self.mask.start : part.start] + wording + tail


def _queries(mask: Mask) -> Iterator[_Query]:
    """The whole phrase; and less a verb or article in front, or a last word: "was *slow*", "a *great* film"."""
    found = list(WORD.finditer(mask.sentence, mask.start, mask.end))
    lead = next((i for i, word in enumerate(found[:2]) if word[0].lower() not in _LINKING), min(2, len(found) - 1))
    for first in range(lead + 1):
        yield _Query(mask, Mask(mask.sentence, found[first].start(), mask.end), first)
        ending = found[-2][0].lower() if len(found) - first > 1 else "the"
        if ending not in FUNCTION_WORDS and not DEGREE.match(f"{ending} x"):
            part = Mask(mask.sentence, found[first].start(), found[-2].end())
            yield _Query(mask, part, first + 1)
            if first and found[first - 1][0].lower() in ("a", "an"):
                yield _Query(mask, part, 0, noun_first=True)


def _nearness(query: _Query, vector: np.ndarray, index: Index, level: Level) -> Iterator[tuple[float, Figure]]:
    cosines = np.einsum("ij,j->i", index.vectors, vector)  # After `@`, the threads of BLAS spin against the ranker.
    wanted, frame = core(query.part.phrase), query.frame
    subject = content_words(f"{query.mask.left} {query.mask.right}")
    near = np.flatnonzero(cosines >= FARTHEST)
    for row in near[np.argsort(-cosines[near], kind="stable")[:NEAREST_CORES]]:
        for figure in index.figures(row):
            if figure.level != level or wanted in figure.opposites.split("|"):
                continue
            if query.noun_first and not _FOLLOWS_A_NOUN.match(figure.wording):
                continue
            same_subject = (
                GENERAL if figure.general else SHARED_WORD * min(2, len(subject.intersection(figure.subject.split())))
            )
            grammar = SAME_AFTER * (figure.frame.after == frame.after) + SAME_BEFORE * (
                figure.frame.before == frame.before
            )
            sense = float(cosines[row]) + SAME_CORE * (figure.core == wanted)
            yield sense + same_subject + grammar + PER_KEPT_WORD * query.kept_words, figure


class Retriever:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._own = lru_cache(maxsize=8)(partial(_index_of, models))

    @cached_property
    def _bank(self) -> Index | None:
        if not (self._models.has(BANK) and self._models.has(BANK_VECTORS)):
            return None
        lines = list(read_bank(self._models.folder / BANK).values())
        vectors = np.load(self._models.folder / BANK_VECTORS, mmap_mode="r")  # Processes share it.
        return Index(vectors, lambda row: map(parse_figure, lines[row]))

    def retrieve(
        self, masks: Sequence[Mask], level: Level, own: tuple[Figure, ...], cancel: Cancel = never
    ) -> list[Candidate]:
        """The most promising first."""
        indexes: dict[Source, Index | None] = {
            "own": self._own(own) if own and level != "plain" else None,
            "bank": self._bank if level in ("strong", "absurd") else None,
        }
        if not any(indexes.values()):
            return []
        queries = [query for mask in masks for query in _queries(mask)]
        vectors = self._models.embed([core(query.part.phrase) for query in queries], cancel)
        found = [
            Candidate(query.mask, level, query.fill(figure.wording), source=source, wit=figure.wit, nearness=nearness)
            for source, index in indexes.items()
            if index
            for query, vector in zip(queries, vectors, strict=True)
            for nearness, figure in _nearness(query, vector, index, level)
        ]
        return sorted(found, key=_promise, reverse=True)


def _promise(candidate: Candidate) -> float:
    chance = zlib.crc32(candidate.sentence.encode(errors="replace")) / 2**32
    return candidate.nearness + WIT * candidate.wit + CHANCE * chance
