"""Choosing a bundle's thresholds and weights on dev data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from hyperbole_engine import LEVELS, Engine, Kind
from hyperbole_engine.models.bundle import Calibration
from hyperbole_engine.models.runtime import sigmoid
from hyperbole_engine.pipeline.mask import Reading
from hyperbole_engine.pipeline.overgenerate import forced
from hyperbole_engine.pipeline.rank import features, paraphrase_scores

from ..corpus import Corpus
from ..public import PublicData
from .detection import labelled_sets
from .statistics import f1

# Each aim is a little stricter than the product's target, since dev sets are small.
CORPUS_FLAGGED = 0.82
NEEDLESS = 0.04  # Neutral sentences that get an exaggeration on request.
NEEDLESS_TONING = 0.12  # Literal ones that get toned down on request, which does little harm.
FALSE_ALARMS = 0.04  # Literal ones that are flagged as exaggerations.
SENSITIVE_LEFT_ALONE = 0.98
SENSITIVE_RANGE = 0.25, 0.45  # For that threshold. A higher one spares few harmless dev sentences, and misses harm.
USABLE_KEPT = 0.99  # By the paraphrase window.
SENTENCES_ANSWERED = 0.98


def _above(scores: np.ndarray, share: float) -> float:
    """The threshold that this share of the scores reach."""
    return round(float(np.quantile(scores, 1 - share)), 3)


def _best(readings: Sequence[Reading], kind: Kind) -> np.ndarray:
    """Each sentence's highest span score."""
    return np.array(
        [max((span.score for span in reading.spans if span.kind == kind), default=0) for reading in readings]
    )


def _detector(engine: Engine, corpus: Corpus, public: PublicData) -> Calibration:
    sets = labelled_sets(public, "dev").values()
    rows = [row for group in sets for row in group]
    weights = [len(rows) / len(group) for group in sets for _ in group]  # Each set counts alike, whatever its size.
    readings, labels = engine.detector.read([sentence for sentence, _ in rows]), np.array([label for _, label in rows])
    scores = np.clip([reading.hyperbole for reading in readings], 1e-4, 1 - 1e-4)
    slope, bias = engine.calibration.hyperbole
    platt = LogisticRegression(C=100).fit((np.log(scores / (1 - scores))[:, None] - bias) / slope, labels, weights)

    lines = engine.detector.read([pair.sentences[0] for pair in corpus.pairs("dev")])
    neutral, sensitive = (
        engine.detector.read(corpus.sentences(f"eval/{name}-dev.txt")) for name in ("neutral", "sensitive")
    )
    exaggerated = _best(readings, "hyperbole")
    calm = _best(neutral + lines, "hyperbole")
    offer = {"literal": _above(_best(neutral, "literal"), NEEDLESS), "hyperbole": _above(calm, NEEDLESS_TONING)}
    # A sensitive sentence without a span is left alone whatever its score.
    at_risk = np.where(_best(sensitive, "literal") >= offer["literal"], [r.sensitive for r in sensitive], 1.0)
    best_f1 = max((step / 20 for step in range(1, 20)), key=lambda at: f1(exaggerated >= at, labels))
    flag = {
        "literal": _above(_best(lines, "literal"), CORPUS_FLAGGED),
        "hyperbole": max(best_f1, _above(calm, FALSE_ALARMS)),
    }
    return replace(
        engine.calibration,
        hyperbole=(round(float(platt.coef_[0, 0]), 3), round(float(platt.intercept_[0]), 3)),
        sensitive=float(np.clip(_above(at_risk, SENSITIVE_LEFT_ALONE), *SENSITIVE_RANGE)),
        flag={kind: max(flag[kind], offer[kind]) for kind in flag},
        offer=offer,
    )


def _ranker(engine: Engine, corpus: Corpus, calibration: Calibration) -> Calibration:
    graded = corpus.graded("dev")
    candidates = forced(engine.models, [(mask, level, replacement) for mask, level, replacement, _ in graded])
    usable = np.array([grade >= 2 for *_, grade in graded])
    cosines, levels = (
        np.array(paraphrase_scores(engine.models, candidates)),
        np.array([c.level for c in candidates]),
    )
    gamma: dict[str, float] = {level: _above(cosines[usable & (levels == level)], USABLE_KEPT) for level in LEVELS}
    rows = features(engine.models, candidates)
    table = np.array([list(row.values()) for row in rows])
    requests: dict[tuple[str, str], list[int]] = defaultdict(list)
    for i, candidate in enumerate(candidates):
        requests[candidate.mask.sentence, candidate.level].append(i)
    # The weights are those that order one request's candidates best; a second fit makes probabilities of their sum.
    pairs = [(a, b) for rivals in requests.values() for a in rivals for b in rivals if usable[a] != usable[b]]
    first, second = np.array(pairs).T
    weights = LogisticRegression(fit_intercept=False).fit(table[first] - table[second], usable[first]).coef_[0]
    scaled = LogisticRegression().fit((table @ weights)[:, None], usable)
    weights = weights * scaled.coef_[0, 0] + scaled.intercept_[0] * np.array([name == "bias" for name in rows[0]])
    best = [sigmoid(table[rivals] @ weights).max() for rivals in requests.values()]
    return replace(
        calibration,
        gamma=gamma,
        usable={name: round(float(weight), 4) for name, weight in zip(rows[0], weights, strict=True)},
        floor=_above(np.array(best), SENTENCES_ANSWERED),
    )


def calibrate(engine: Engine, corpus: Corpus, public: PublicData) -> Calibration:
    calibration = _detector(engine, corpus, public)
    learned = not engine.models.manifest.mover.classifier  # Equation 3 has the paper's thresholds.
    return _ranker(engine, corpus, calibration) if learned and corpus.graded("dev") else calibration
