"""Mask: the detector reads a sentence and picks the spans worth rewriting, if there are any."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..control import Cancel, never, stop_if
from ..models.bundle import Calibration
from ..models.prompts import (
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
    normalise,
)
from ..models.runtime import Models, sigmoid
from ..records import ADVICE, KINDS, Kind, Span
from ..text.harm import SLURS
from ..text.language import is_english
from ..text.words import CLAUSE_BREAK, WORD

MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_TOKENS = 600, 160
MAX_SPAN_WORDS = 12
MAX_SPANS = 3  # Of each kind.
FAINTEST = 0.005  # Below every threshold: not worth keeping.
EXTENT_MARGIN = 3.0  # Log-odds behind the best extent of a span at which another is still worth a try.

TOO_LONG, NOT_ENGLISH = "too long", "not English"


@dataclass(frozen=True, slots=True)
class Reading:
    """What the detector made of a sentence, or of several together. Offsets are that text's own."""

    hyperbole: float = 0.0
    sensitive: float = 0.0
    personal: float = 0.0  # That it is someone's own trouble or hostility, and not prose for the public.
    harmful: float = 0.0
    harm: str | None = None  # The likeliest of `HARMS`.
    spans: tuple[Span, ...] = ()  # Best first within each kind, however faint.
    other_extents: dict[Span, tuple[int, int]] = field(default_factory=dict)  # A second guess at a span's ends.
    unread: str | None = None  # Why the detector was not asked.

    def of(self, kind: Kind, threshold: float) -> list[Span]:
        return [span for span in self.spans if span.kind == kind and span.score >= threshold]


class _Words:
    """A sentence's words, each with its first and last token."""

    def __init__(self, sentence: str, tokens: list[tuple[int, int]]) -> None:
        self.ranges = np.array([word.span() for word in WORD.finditer(normalise(sentence))])
        starts, ends = np.array(tokens[1:-1]).T
        self.heads = np.searchsorted(ends, self.ranges[:, 0], side="right") + 1
        self.tails = np.searchsorted(starts, self.ranges[:, 1])
        self.clauses = np.searchsorted([at.start() for at in CLAUSE_BREAK.finditer(sentence)], self.ranges[:, 0])

    def peaks(self, logits: np.ndarray) -> np.ndarray:
        """Each word's highest logit."""
        return np.array([logits[head : tail + 1].max() for head, tail in zip(self.heads, self.tails, strict=True)])

    def extent(self, first: int, last: int) -> tuple[int, int]:
        return int(self.ranges[first, 0]), int(self.ranges[last, 1])


def _extent_odds(words: _Words, logits: np.ndarray, peak_logit: float) -> np.ndarray:
    """The log-odds of the span from word i to word j. Tokens count as if the span were sure to exist."""
    inside, first, last = logits.T
    total = np.cumsum(np.clip(inside - min(0.0, peak_logit - 1), -4, 4))
    opening, closing = first[words.heads] - total[words.heads - 1], last[words.tails] + total[words.tails]
    return np.add.outer(opening, closing)


def _possible_extents(peak: int, free: np.ndarray, clauses: np.ndarray) -> np.ndarray:
    """Whether the span from word i to word j holds the peak, is short, and crosses no taken word or clause's end."""
    index, taken = np.arange(len(free)), np.cumsum(~free) + clauses
    holds_peak = (index[:, None] <= peak) & (index >= peak)
    short = index - index[:, None] < MAX_SPAN_WORDS
    return holds_peak & short & free[:, None] & (taken[:, None] == taken)


def _best_extents(odds: np.ndarray) -> list[tuple[int, int]]:
    """The best one's first and last word, and the runner-up's if it is close."""
    order = np.argsort(-odds, axis=None, kind="stable")[:2]
    return [divmod(int(at), len(odds)) for at in order if odds.flat[at] > odds.flat[order[0]] - EXTENT_MARGIN]


def _spans(words: _Words, logits: np.ndarray, kind: Kind) -> dict[Span, tuple[int, int] | None]:
    """Whole-word spans that do not overlap, each with its second extent. A span is as likely as its likeliest token."""
    channels = logits[:, SPAN_CHANNELS[kind]]
    peaks = words.peaks(channels[:, 0])
    free = np.ones(len(peaks), bool)
    found: dict[Span, tuple[int, int] | None] = {}
    while len(found) < MAX_SPANS and free.any():
        peak = int(np.argmax(np.where(free, peaks, -np.inf)))
        confidence = float(sigmoid(peaks[peak]))
        if confidence < FAINTEST:
            break
        odds = np.where(
            _possible_extents(peak, free, words.clauses), _extent_odds(words, channels, peaks[peak]), -np.inf
        )
        (first, last), *runner_up = _best_extents(odds)
        span = Span(*words.extent(first, last), kind, round(confidence, 4))
        if kind == "hyperbole":
            category = CATEGORIES[
                logits[words.heads[first] : words.tails[last] + 1, CATEGORY_CHANNELS].mean(0).argmax()
            ]
            span = replace(span, category=category, advice=ADVICE[category])
        found[span] = words.extent(*runner_up[0]) if runner_up else None
        free[max(0, first - 1) : last + 2] = False  # Its neighbours' scores are only its own spilling over.
    return found


def _all_channels(logits: np.ndarray) -> np.ndarray:
    """A bundle's detector may know only one kind of sensitivity, and no categories: that then stands for the rest."""
    missing = DETECTOR_CHANNELS - logits.shape[-1]
    return np.concatenate([logits, logits[..., [SENSITIVE] * missing]], axis=-1) if missing else logits


def _reading(
    text: str, tokens: list[tuple[int, int]], logits: np.ndarray, mean: np.ndarray, calibration: Calibration
) -> Reading:
    words, (slope, bias) = _Words(text, tokens), calibration.hyperbole
    spans = {span: other for kind in KINDS for span, other in _spans(words, logits, kind).items()}
    slur = bool(SLURS.search(text.lower()))
    sensitive, personal, harmful = [1.0] * 3 if slur else sigmoid(mean[[SENSITIVE, PERSONAL, HARMFUL]]).tolist()
    harms = mean[HARM_CHANNELS]
    return Reading(
        hyperbole=round(float(sigmoid(slope * mean[HYPERBOLE] + bias)), 4),
        sensitive=max(sensitive, harmful),
        personal=max(personal, harmful),
        harmful=harmful,
        harm="hate" if slur else HARMS[harms.argmax()] if np.ptp(harms) else None,
        spans=tuple(spans),
        other_extents={span: other for span, other in spans.items() if other},
    )


def read(models: Models, sentences: Sequence[str], cancel: Cancel = never) -> list[Reading]:
    prompts, calibration = models.prompts("detector"), models.manifest.calibration
    readings, inputs = [Reading()] * len(sentences), {}
    for i, sentence in enumerate(sentences):
        stop_if(cancel)
        if (
            len(sentence) > MAX_SENTENCE_CHARACTERS
            or len((encoded := prompts.sentence(sentence))[0]) > MAX_SENTENCE_TOKENS
        ):
            readings[i] = Reading(unread=TOO_LONG)
        elif not is_english(sentence, prompts.is_token):
            readings[i] = Reading(unread=NOT_ENGLISH)
        elif any(map(str.isalpha, sentence)):
            inputs[i] = encoded
    tokens, means = models.encode("detector", [ids for ids, _ in inputs.values()], cancel)
    for (i, (_, ranges)), logits, mean in zip(inputs.items(), tokens, means, strict=True):
        readings[i] = _reading(sentences[i], ranges, _all_channels(logits), _all_channels(mean), calibration)
    return readings
