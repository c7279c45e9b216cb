"""Rank: order the candidates as a writer would, and drop those that do not fit or that leave the meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..control import Cancel, never
from ..figures import WITTY
from ..models.bundle import Calibration
from ..models.prompts import RANKER_CHANNELS, SIZES
from ..models.runtime import Models, sigmoid
from ..records import Level
from .mask import read
from .overgenerate import Candidate
from .site import Site

EPSILON = 0.001  # Equation 3: a cosine this close to 1 is a copy.
PAPER_GAMMA = 0.8
# Left alone, the ranker picks one safe phrase for all three levels. So a rewrite loses these log-odds for each unit
# by which its size, as the ranker sees it, is further than the leeway from its level's.
MISFIT, LEEWAY = 2.0, 0.25
TASTE = 0.3  # The share of its score that a usable rewrite loses if it is sure to be no delight.
WORN = 0.3  # What is left of the score of a figure that the writer has used already.


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: float
    paraphrase: float | None = None  # Until it has passed the window.


def paraphrase_scores(models: Models, candidates: Sequence[Candidate], cancel: Cancel = never) -> list[float]:
    texts = list(dict.fromkeys(text for c in candidates for text in (c.mask.sentence, c.sentence)))
    unit = dict(zip(texts, models.embed(texts, cancel), strict=True))
    return [float(unit[c.mask.sentence] @ unit[c.sentence]) for c in candidates]


def _probability(odds: float) -> float:
    return float(sigmoid(np.array(odds)))


def detector_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    return [reading.hyperbole for reading in read(models, sentences)]


def in_window(cosine: float) -> bool:
    return PAPER_GAMMA < cosine < 1 - EPSILON


def _witnesses(candidate: Candidate) -> dict[str, float]:
    """A retrieved figure has no log-probability: forcing it through the infiller chooses no better on dev data."""
    generated = {"log_prob": candidate.log_prob, "tokens": float(candidate.tokens)}
    plain, retrieved = float(candidate.level == "plain"), float(candidate.source != "generated")
    return {
        "bias": 1.0,
        **generated,
        "plain": plain,
        **{f"plain_{name}": plain * value for name, value in generated.items()},
        "retrieved": retrieved,
        "wit": float(candidate.wit == WITTY),
        "nearness": candidate.nearness,
    }


def features(models: Models, candidates: Sequence[Candidate], cancel: Cancel = never) -> list[dict[str, float]]:
    """What the calibration weighs: the ranker's logits, and what each source knows of its own candidates."""
    prompts = models.prompts("ranker")
    _, logits = models.encode("ranker", [prompts.candidate(c.mask, c.level, c.replacement) for c in candidates], cancel)
    return [
        dict(zip(RANKER_CHANNELS, row.tolist(), strict=True)) | _witnesses(c)
        for c, row in zip(candidates, logits, strict=True)
    ]


def _misfit(level: Level, size: float) -> float:
    return MISFIT * max(0.0, abs(size - SIZES[level]) - LEEWAY) if level in SIZES else 0.0


def _weighed(weights: dict[str, float], row: dict[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in row.items())


def preference(candidate: Candidate, row: dict[str, float], calibration: Calibration) -> float | None:
    """How much a writer would like it, or None if it is too unlikely to be usable. They like their own figures."""
    odds = _weighed(calibration.usable, row)
    if _probability(odds) < calibration.floor:
        return None
    if candidate.source == "own":
        return _probability(odds) if odds < 0 else 1 - (1 - _probability(odds)) / 10
    usable = _probability(odds - _misfit(candidate.level, _probability(row["size"])))
    if candidate.level not in ("strong", "absurd") or not calibration.delightful:
        return usable
    return usable * (1 - TASTE + TASTE * _probability(_weighed(calibration.delightful, row)))


def learned(models: Models, candidates: Sequence[Candidate], site: Site, cancel: Cancel) -> list[Ranked]:
    calibration, scored = models.manifest.calibration, []
    for candidate, row in zip(candidates, features(models, candidates, cancel), strict=True):
        if (score := preference(candidate, row, calibration)) is not None:
            worn = candidate.level != "plain" and site.is_worn(candidate.replacement)
            scored.append(Ranked(candidate, score * (WORN if worn else 1)))
    return scored


def windowed(models: Models, items: Sequence[Ranked], cancel: Cancel) -> list[Ranked]:
    """Without copies and drift. After the learned ranker this drops few, so only the best are worth a cosine."""
    if all(item.paraphrase is not None for item in items):
        return list(items)
    cosines, gamma = (
        paraphrase_scores(models, [item.candidate for item in items], cancel),
        models.manifest.calibration.gamma,
    )
    return [
        replace(item, paraphrase=cosine)
        for item, cosine in zip(items, cosines, strict=True)
        if gamma[item.candidate.level] < cosine < 1 - EPSILON
    ]


def by_equation_3(
    models: Models,
    hyperbole_scores: Callable[[Sequence[str]], list[float]],
    candidates: Sequence[Candidate],
    site: Site,
    cancel: Cancel,
) -> list[Ranked]:
    """Equation 3 and, if the window is empty, footnote 6. Toning down prefers the lowest hyperbole score."""
    scores = hyperbole_scores([candidate.sentence for candidate in candidates])
    ranked = [
        Ranked(c, 1 - score if c.level == "plain" else score, cosine)
        for c, score, cosine in zip(candidates, scores, paraphrase_scores(models, candidates, cancel), strict=True)
    ]
    return [item for item in ranked if in_window(item.paraphrase or 0)] or ranked
