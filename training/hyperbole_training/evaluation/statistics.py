"""Shares, F1 and calibration, with 95% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Z = 1.96


def share(values: Sequence[float]) -> dict[str, Any]:
    """The mean of values between 0 and 1, one an item, with Wilson's interval."""
    n = len(values)
    if not n:
        return {"value": None, "interval": None, "n": 0}
    p = sum(values) / n
    centre, half = p + Z**2 / (2 * n), Z * (p * (1 - p) / n + Z**2 / (4 * n**2)) ** 0.5
    return {
        "value": round(p, 3),
        "interval": [round((centre + side * half) / (1 + Z**2 / n), 3) for side in (-1, 1)],
        "n": n,
    }


def f1(predicted: np.ndarray, actual: np.ndarray) -> float:
    return float(2 * (predicted & actual).sum() / max(1, predicted.sum() + actual.sum()))


def f1_report(predicted: np.ndarray, actual: np.ndarray) -> dict[str, Any]:
    """With a bootstrap interval."""
    samples = np.random.default_rng(0).integers(len(actual), size=(1000, len(actual)))
    low, high = np.percentile([f1(predicted[sample], actual[sample]) for sample in samples], [2.5, 97.5])
    hits = int((predicted & actual).sum())
    return {
        "f1": round(f1(predicted, actual), 3),
        "interval": [round(float(low), 3), round(float(high), 3)],
        "precision": round(hits / max(1, int(predicted.sum())), 3),
        "recall": round(hits / max(1, int(actual.sum())), 3),
        "n": len(actual),
    }


def calibration_error(scores: np.ndarray, actual: np.ndarray) -> float:
    """Expected calibration error over ten bins of equal width."""
    bins = np.minimum((scores * 10).astype(int), 9)
    return round(float(np.abs(np.bincount(bins, scores - actual)).sum() / len(scores)), 3)


def fleiss_kappa(counts: np.ndarray) -> float | None:
    """`counts[i, j]` graders gave item i answer j. There is none for one grader, or if every answer is the same."""
    graders, chance = counts[0].sum(), ((counts.sum(0) / counts.sum()) ** 2).sum()
    if graders < 2 or chance == 1:
        return None
    agreement = (counts * (counts - 1)).sum(1).mean() / (graders * (graders - 1))
    return round(float((agreement - chance) / (1 - chance)), 3)
