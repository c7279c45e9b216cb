"""What the engine returns. Offsets count code points of the text that was passed in."""

from dataclasses import dataclass
from typing import Literal, get_args

Level = Literal["plain", "mild", "strong", "absurd"]
Kind = Literal["literal", "hyperbole"]
Category = Literal["figure", "promotional", "superlative", "absolute", "certainty", "custom"]
Source = Literal["generated", "bank", "own"]
RankerName = Literal["learned", "paper"]
LEVELS: tuple[Level, ...] = get_args(Level)
KINDS: tuple[Kind, ...] = get_args(Kind)
RANKERS: tuple[RankerName, ...] = get_args(RankerName)
ADVICE: dict[Category, str] = {
    "figure": "Say what happened, or how much, in plain words.",
    "promotional": "Delete the praise, or give the fact that earns it.",
    "superlative": "Name what was compared and how, or claim less.",
    "absolute": "Say when it holds: one exception makes it false.",
    "certainty": "Claim no more than the evidence shows.",
    "custom": "Your project's settings ask for other words.",
}


@dataclass(frozen=True)
class Span:
    """A flat phrase worth exaggerating (`literal`) or overstatement (`hyperbole`), which has a category."""

    start: int
    end: int
    kind: Kind
    score: float
    category: Category | None = None
    advice: str | None = None


@dataclass(frozen=True)
class Sentence:
    """`score` is the probability that the sentence exaggerates, not the size of the exaggeration.

    `skipped` says why nothing in the sentence is exaggerated unasked.
    """

    start: int
    end: int
    score: float
    skipped: str | None = None


@dataclass(frozen=True)
class Suggestion:
    """`text` is the whole input with `[start:end]` replaced.

    `score` orders suggestions; with the learned ranker it grows with the chances of being usable and a delight.
    `hyperbole` is the rewritten sentence's score, and `paraphrase` its cosine with the original.
    """

    text: str
    start: int
    end: int
    replacement: str
    hyperbole: float
    paraphrase: float | None
    score: float
    source: Source = "generated"


@dataclass(frozen=True)
class Analysis:
    """`score` is the highest sentence's."""

    text: str
    score: float
    spans: tuple[Span, ...]
    sentences: tuple[Sentence, ...]


@dataclass(frozen=True)
class Rewrites:
    """`suggestions` come best first. `notice` says why there are none, or that the subject looks sensitive."""

    text: str
    score: float
    suggestions: tuple[Suggestion, ...]
    sentences: tuple[Sentence, ...]
    notice: str | None = None


@dataclass(frozen=True)
class Change:
    """`replacement` takes the place of `original`, which is `[start:end]` of the text that was passed in."""

    start: int
    end: int
    original: str
    replacement: str


@dataclass(frozen=True)
class Left:
    """A finding that is left for the writer. Its offsets are in the rewritten text."""

    start: int
    end: int
    phrase: str
    reason: str


@dataclass(frozen=True)
class Revision:
    """`text` is the input with all of the `edits` made."""

    text: str
    edits: tuple[Change, ...]
    left: tuple[Left, ...]
