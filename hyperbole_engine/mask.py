"""Mask: the detector reads a sentence and picks the spans worth rewriting, if there are any."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .guards import has_slur, mentions_harm
from .language import is_english
from .prompts import HYPERBOLE, SENSITIVE, SPAN_CHANNELS, normalise
from .records import KINDS, Kind, Span
from .runtime import Cancel, Models, never, sigmoid
from .words import WORD

MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_TOKENS = 600, 160
MAX_SPAN_WORDS = 12
MAX_SPANS = 3  # Of each kind.
FAINTEST = 0.005  # Below every threshold: not worth keeping.
EXTENT_MARGIN = 3.0  # Log-odds behind the best extent of a span at which another is still worth a try.
CAUTION = 0.25  # Where harm or a group of people is named, this share of the usual sensitivity is enough.

TOO_LONG, NOT_ENGLISH, SENSITIVE_SUBJECT = "too long", "not English", "sensitive subject"


@dataclass(frozen=True, slots=True)
class Reading:
    """What the detector made of one sentence. Offsets are the sentence's own."""

    hyperbole: float = 0.0
    sensitive: float = 0.0
    spans: tuple[Span, ...] = ()  # Best first within each kind, however faint.
    other_extents: dict[Span, tuple[int, int]] = field(default_factory=dict)  # A second guess at a span's ends.
    skipped: str | None = None

    def of(self, kind: Kind, threshold: float) -> list[Span]:
        return [] if self.skipped else [span for span in self.spans if span.kind == kind and span.score >= threshold]


def _spans(
    sentence: str, ranges: list[tuple[int, int]], logits: np.ndarray, kind: Kind
) -> dict[Span, tuple[int, int] | None]:
    """Whole-word spans that do not overlap. A span is as likely as its likeliest token."""
    inside, first, last = logits[:, SPAN_CHANNELS[kind]].T
    starts, ends = np.array(ranges[1:-1]).T
    word_ranges = np.array([word.span() for word in WORD.finditer(normalise(sentence))])
    heads = np.searchsorted(ends, word_ranges[:, 0], side="right") + 1  # Each word's first and last token.
    tails = np.searchsorted(starts, word_ranges[:, 1])
    # The log-odds of the span from word i to word j. Tokens count as if the span were sure to exist.
    word_peaks = np.array([inside[head : tail + 1].max() for head, tail in zip(heads, tails, strict=True)])
    free = np.ones(len(heads), bool)
    index = np.arange(len(heads))
    found: dict[Span, tuple[int, int] | None] = {}
    while len(found) < MAX_SPANS and free.any():
        peak = int(np.argmax(np.where(free, word_peaks, -np.inf)))
        confidence = float(sigmoid(word_peaks[peak]))
        if confidence < FAINTEST:
            break
        total = np.cumsum(np.clip(inside - min(0.0, word_peaks[peak] - 1), -4, 4))
        odds = (first[heads] - total[heads - 1])[:, None] + (last[tails] + total[tails])
        taken = np.cumsum(~free)
        allowed = (index[:, None] <= peak) & (index >= peak) & (index - index[:, None] < MAX_SPAN_WORDS)
        odds = np.where(allowed & free[:, None] & (taken[:, None] == taken), odds, -np.inf)
        best, *others = (np.unravel_index(at, odds.shape) for at in np.argsort(-odds, axis=None, kind="stable")[:2])
        extents = [(int(word_ranges[i, 0]), int(word_ranges[j, 1])) for i, j in (best, *others)]
        close = bool(others) and odds[others[0]] > odds[best] - EXTENT_MARGIN
        found[Span(*extents[0], kind, round(confidence, 4))] = extents[1] if close else None
        free[max(0, best[0] - 1) : best[1] + 2] = False  # Its neighbours' scores are only its own spilling over.
    return found


def read(models: Models, sentences: Sequence[str], cancel: Cancel = never) -> list[Reading]:
    prompts, calibration = models.prompts("detector"), models.manifest.calibration
    readings, inputs = [Reading()] * len(sentences), {}
    for i, sentence in enumerate(sentences):
        if (
            len(sentence) > MAX_SENTENCE_CHARACTERS
            or len((encoded := prompts.sentence(sentence))[0]) > MAX_SENTENCE_TOKENS
        ):
            readings[i] = Reading(skipped=TOO_LONG)
        elif not is_english(sentence):
            readings[i] = Reading(skipped=NOT_ENGLISH)
        elif any(map(str.isalpha, sentence)):
            inputs[i] = encoded
    tokens, means = models.encode("detector", [ids for ids, _ in inputs.values()], cancel)
    slope, bias = calibration.hyperbole
    for (i, (_, ranges)), logits, mean in zip(inputs.items(), tokens, means, strict=True):
        spans = {span: other for kind in KINDS for span, other in _spans(sentences[i], ranges, logits, kind).items()}
        sensitive = 1.0 if has_slur(sentences[i]) else float(sigmoid(mean[SENSITIVE]))
        limit = calibration.sensitive * (CAUTION if mentions_harm(sentences[i]) else 1)
        readings[i] = Reading(
            hyperbole=round(float(sigmoid(slope * mean[HYPERBOLE] + bias)), 4),
            sensitive=sensitive,
            spans=tuple(spans),
            other_extents={span: other for span, other in spans.items() if other},
            skipped=SENSITIVE_SUBJECT if sensitive >= limit else None,
        )
    return readings
