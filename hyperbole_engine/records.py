"""What the engine returns. Offsets count code points of the text that was passed in."""

from dataclasses import dataclass
from typing import Literal, get_args

Level = Literal["plain", "mild", "strong", "absurd"]
Kind = Literal["literal", "hyperbole"]
RankerName = Literal["learned", "paper"]
LEVELS: tuple[Level, ...] = get_args(Level)
KINDS: tuple[Kind, ...] = get_args(Kind)
RANKERS: tuple[RankerName, ...] = get_args(RankerName)


@dataclass(frozen=True)
class Span:
    """A flat phrase worth exaggerating (`literal`) or an exaggeration (`hyperbole`)."""

    start: int
    end: int
    kind: Kind
    score: float


@dataclass(frozen=True)
class Sentence:
    """`score` is the probability that the sentence exaggerates, not the size of the exaggeration.

    `skipped` says why the sentence has no spans, if it was passed over.
    """

    start: int
    end: int
    score: float
    skipped: str | None = None


@dataclass(frozen=True)
class Suggestion:
    """`text` is the whole input with `[start:end]` replaced.

    `score` orders suggestions; with the learned ranker it is the probability that this one is usable.
    `hyperbole` is the rewritten sentence's score, and `paraphrase` its cosine with the original.
    """

    text: str
    start: int
    end: int
    replacement: str
    hyperbole: float
    paraphrase: float | None
    score: float


@dataclass(frozen=True)
class Analysis:
    """`score` is the highest sentence's."""

    text: str
    score: float
    spans: tuple[Span, ...]
    sentences: tuple[Sentence, ...]


@dataclass(frozen=True)
class Rewrites:
    """`suggestions` come best first. There may be none."""

    text: str
    score: float
    suggestions: tuple[Suggestion, ...]
    sentences: tuple[Sentence, ...]
