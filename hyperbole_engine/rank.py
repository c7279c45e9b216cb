"""Rank: drop the candidates that break a rule or leave the meaning, and order the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import guards
from .mask import read
from .overgenerate import Candidate
from .prompts import Mask
from .records import RankerName
from .runtime import Cancel, Models, never, sigmoid
from .words import contains, content_words, words

EPSILON = 0.001  # Equation 3: a cosine this close to 1 is a copy.
PAPER_GAMMA = 0.8
# The ranker is not told the level, and left alone it picks one safe phrase for all three. Louder wordings are longer,
# so these log-odds go to each word that a rewrite adds beyond its level's usual number.
LENGTH_PRIOR = {"mild": (-0.4, 1), "absurd": (0.3, 3)}


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    paraphrase: float
    score: float


def same_idea(a: Candidate, b: Candidate) -> bool:
    """Whether two rewrites share half of their new content words."""
    ours, theirs = (content_words(c.replacement) - content_words(c.mask.sentence) for c in (a, b))
    if not ours or not theirs:
        return a.sentence == b.sentence
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def shortlist(candidates: Sequence[Candidate], avoid: Sequence[str], size: int) -> list[Candidate]:
    """The likeliest that pass the guards, taken from each mask in turn, with at most two of an idea."""
    queues: dict[Mask, list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda c: -c.log_prob / c.tokens**0.5):
        if not guards.fault(candidate.mask, candidate.level, candidate.replacement):
            styled = replace(candidate, replacement=guards.in_style(candidate.mask, candidate.replacement))
            if not any(contains(styled.replacement, phrase) for phrase in avoid):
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


def hyperbole_scores(models: Models, sentences: Sequence[str], cancel: Cancel = never) -> list[float]:
    """By MOVER's classifier if the bundle has one, and otherwise by the detector."""
    if not models.manifest.mover.classifier:
        return [reading.hyperbole for reading in read(models, sentences, cancel)]
    _, logits = models.encode("ranker", [models.prompts("ranker").sentence(text)[0] for text in sentences], cancel)
    return [float(sigmoid(row[0])) for row in logits]


def in_window(cosine: float) -> bool:
    return PAPER_GAMMA < cosine < 1 - EPSILON


def features(models: Models, candidates: Sequence[Candidate], cancel: Cancel = never) -> list[dict[str, float]]:
    """What the calibration weighs: the ranker's logits, and the infiller's own belief."""
    prompts = models.prompts("ranker")
    _, logits = models.encode("ranker", [prompts.candidate(c.mask, c.level, c.replacement) for c in candidates], cancel)
    return [
        {"bias": 1.0, "sound": float(row[0]), "usable": float(row[1]), "delightful": float(row[2])}
        | {"log_prob": c.log_prob, "tokens": float(c.tokens), "plain": float(c.level == "plain")}
        for c, row in zip(candidates, logits, strict=True)
    ]


def _fits_level(candidate: Candidate) -> float:
    weight, usual = LENGTH_PRIOR.get(candidate.level, (0.0, 0))
    added = len(words(candidate.replacement)) - len(words(candidate.mask.phrase))
    return weight * max(-2, min(2, added - usual))


def _learned(models: Models, candidates: Sequence[Candidate], cosines: list[float], cancel: Cancel) -> list[Ranked]:
    calibration = models.manifest.calibration
    kept = [(c, p) for c, p in zip(candidates, cosines, strict=True) if calibration.gamma[c.level] < p < 1 - EPSILON]
    ranked = []
    for (candidate, cosine), row in zip(kept, features(models, [c for c, _ in kept], cancel), strict=True):
        odds = sum(weight * row[name] for name, weight in calibration.usable.items()) + _fits_level(candidate)
        score = float(sigmoid(np.array(odds)))
        if score >= calibration.floor:
            ranked.append(Ranked(candidate, cosine, score))
    # A long shot is better than silence, but it is no use beside a better one.
    best = max((item.score for item in ranked), default=0.0)
    return [item for item in ranked if item.score >= min(best, 2 * calibration.floor)]


def _paper(models: Models, candidates: Sequence[Candidate], cosines: list[float], cancel: Cancel) -> list[Ranked]:
    """Equation 3 and, if the window is empty, footnote 6. Toning down prefers the lowest hyperbole score."""
    scores = hyperbole_scores(models, [candidate.sentence for candidate in candidates], cancel)
    ranked = [
        Ranked(c, cosine, 1 - score if c.level == "plain" else score)
        for c, cosine, score in zip(candidates, cosines, scores, strict=True)
    ]
    return [item for item in ranked if in_window(item.paraphrase)] or ranked


def rank(models: Models, candidates: Sequence[Candidate], ranker: RankerName, cancel: Cancel = never) -> list[Ranked]:
    """Best first, one for each idea."""
    cosines = paraphrase_scores(models, candidates, cancel)
    learned = ranker == "learned" and not models.manifest.mover.classifier
    scored = (_learned if learned else _paper)(models, candidates, cosines, cancel)
    distinct: list[Ranked] = []
    for item in sorted(scored, key=lambda item: -item.score):
        if not any(same_idea(item.candidate, other.candidate) for other in distinct):
            distinct.append(item)
    return distinct
