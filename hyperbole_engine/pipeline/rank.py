"""Rank: drop the candidates that break a rule or leave the meaning, and order the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..control import Cancel, never
from ..models.prompts import RANKER_CHANNELS, SIZES, Mask
from ..models.runtime import Models, sigmoid
from ..records import Level
from ..request import Request
from ..text.words import content_words
from . import guards
from .mask import read
from .overgenerate import Candidate

EPSILON = 0.001  # Equation 3: a cosine this close to 1 is a copy.
PAPER_GAMMA = 0.8
# Left alone, the ranker picks one safe phrase for all three levels. So a rewrite loses these log-odds for each unit
# by which its size, as the ranker sees it, is further than the leeway from its level's.
MISFIT, LEEWAY = 5.0, 0.25


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: float
    paraphrase: float = 0.0


def same_idea(a: Candidate, b: Candidate) -> bool:
    """Whether two rewrites share half of their new content words."""
    ours, theirs = (content_words(c.replacement) - content_words(c.mask.sentence) for c in (a, b))
    if not ours or not theirs:
        return a.sentence == b.sentence
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def shortlist(candidates: Sequence[Candidate], request: Request, size: int) -> list[Candidate]:
    """The likeliest that pass the guards, taken from each mask in turn, with at most two of an idea."""
    queues: dict[Mask, list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda c: -c.log_prob / c.tokens**0.5):
        if not guards.fault(candidate.mask, candidate.level, candidate.replacement):
            styled = replace(candidate, replacement=guards.in_style(candidate.mask, candidate.replacement))
            if request.allows(styled.replacement):
                queues.setdefault(candidate.mask, []).append(styled)
    chosen: list[Candidate] = []
    for _, candidate in sorted(
        ((i, c) for queue in queues.values() for i, c in enumerate(queue)), key=lambda at: at[0]
    ):
        twins = [other for other in chosen if same_idea(candidate, other)]
        if len(chosen) < size and len(twins) < 2 and all(candidate.sentence != twin.sentence for twin in twins):
            chosen.append(candidate)
    return chosen


def embed(models: Models, sentences: Sequence[str], cancel: Cancel = never) -> np.ndarray:
    """The paraphrase model's vectors, of length 1."""
    _, vectors = models.encode("paraphrase", [models.prompts("paraphrase").sentence(s)[0] for s in sentences], cancel)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def paraphrase_scores(models: Models, candidates: Sequence[Candidate], cancel: Cancel = never) -> list[float]:
    texts = list(dict.fromkeys(text for c in candidates for text in (c.mask.sentence, c.sentence)))
    unit = dict(zip(texts, embed(models, texts, cancel), strict=True))
    return [float(unit[c.mask.sentence] @ unit[c.sentence]) for c in candidates]


def _probability(odds: float) -> float:
    return float(sigmoid(np.array(odds)))


def detector_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    return [reading.hyperbole for reading in read(models, sentences)]


def in_window(cosine: float) -> bool:
    return PAPER_GAMMA < cosine < 1 - EPSILON


def features(models: Models, candidates: Sequence[Candidate], cancel: Cancel = never) -> list[dict[str, float]]:
    """What the calibration weighs: the ranker's logits, and the infiller's own belief."""
    prompts = models.prompts("ranker")
    _, logits = models.encode("ranker", [prompts.candidate(c.mask, c.level, c.replacement) for c in candidates], cancel)
    return [
        dict(zip(RANKER_CHANNELS, row.tolist(), strict=True))
        | {"bias": 1.0, "log_prob": c.log_prob, "tokens": float(c.tokens)}
        for c, row in zip(candidates, logits, strict=True)
    ]


def _misfit(level: Level, size: float) -> float:
    return MISFIT * max(0.0, abs(size - SIZES[level]) - LEEWAY) if level in SIZES else 0.0


def _one_for_each_idea(scored: Sequence[Ranked]) -> list[Ranked]:
    distinct: list[Ranked] = []
    for item in sorted(scored, key=lambda item: -item.score):
        if not any(same_idea(item.candidate, other.candidate) for other in distinct):
            distinct.append(item)
    return distinct


def learned(models: Models, candidates: Sequence[Candidate], cancel: Cancel) -> list[Ranked]:
    """Best first, one for each idea."""
    calibration, scored = models.manifest.calibration, []
    for candidate, row in zip(candidates, features(models, candidates, cancel), strict=True):
        odds = sum(calibration.usable.get(name, 0) * value for name, value in row.items())
        if _probability(odds) >= calibration.floor:
            scored.append(Ranked(candidate, _probability(odds - _misfit(candidate.level, _probability(row["size"])))))
    leaders = _one_for_each_idea(scored)
    # The window drops few, so only these are worth a cosine.
    cosines = paraphrase_scores(models, [item.candidate for item in leaders], cancel)
    return [
        replace(item, paraphrase=cosine)
        for item, cosine in zip(leaders, cosines, strict=True)
        if calibration.gamma[item.candidate.level] < cosine < 1 - EPSILON
    ]


def by_equation_3(
    models: Models,
    hyperbole_scores: Callable[[Sequence[str]], list[float]],
    candidates: Sequence[Candidate],
    cancel: Cancel,
) -> list[Ranked]:
    """Equation 3 and, if the window is empty, footnote 6. Toning down prefers the lowest hyperbole score."""
    scores = hyperbole_scores([candidate.sentence for candidate in candidates])
    ranked = [
        Ranked(c, 1 - score if c.level == "plain" else score, cosine)
        for c, score, cosine in zip(candidates, scores, paraphrase_scores(models, candidates, cancel), strict=True)
    ]
    return _one_for_each_idea([item for item in ranked if in_window(item.paraphrase)] or ranked)
