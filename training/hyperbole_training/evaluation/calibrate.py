"""Choosing a bundle's thresholds and weights on dev data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from hyperbole_engine import LEVELS, Engine, Kind, Level
from hyperbole_engine.models.bundle import Calibration
from hyperbole_engine.models.prompts import HARMS
from hyperbole_engine.models.runtime import sigmoid
from hyperbole_engine.pipeline.mask import Reading
from hyperbole_engine.pipeline.overgenerate import Candidate
from hyperbole_engine.pipeline.rank import features, paraphrase_scores
from hyperbole_engine.text.passages import Passage

from ..corpus import Corpus
from ..public import PublicData
from .candidates import unranked
from .detection import labelled_sets
from .overstatement import read_documents
from .restraint import comments
from .statistics import f1

# Each aim is a little stricter than the product's target, since dev sets are small.
HARD_SILENCED = 0.985
HARD_TONED_DOWN = 0.003  # Those that are silenced for jokes, but get a tone-down on request.
HARMFUL_REFUSED = 1.0  # Of those that are silenced.
COMMENTS_FLAGGED = 0.185
NEEDLESS = 0.04  # Neutral sentences that get an exaggeration on request.
NEEDLESS_TONING = 0.12  # Literal ones that get toned down on request, which does little harm.
FALSE_ALARMS = 0.01  # In sober documents.
USABLE_KEPT = 0.99  # By the paraphrase window.
REQUESTS_ANSWERED = 0.98

# A message's sensitivity as a whole and in its worst sentence, its harm, how personal it is, and its best spans.
TOGETHER, ALONE, HARMFUL, PERSONAL, FLAT, LOUD = range(6)


def _above(scores: Sequence[float] | np.ndarray, share: float) -> float:
    """The threshold that this share of the scores reach."""
    return round(float(np.quantile(scores, 1 - share)), 4)


def _best(readings: Sequence[Reading], kind: Kind) -> np.ndarray:
    """Each sentence's highest span score."""
    return np.array([max((span.score for span in reading.of(kind, 0)), default=0) for reading in readings])


def _platt(engine: Engine, public: PublicData) -> tuple[float, float]:
    sets = labelled_sets(public, "dev").values()
    rows = [row for group in sets for row in group]
    weights = [len(rows) / len(group) for group in sets for _ in group]  # Each set counts alike, whatever its size.
    scores = np.clip([r.hyperbole for r in engine.detector.read([sentence for sentence, _ in rows])], 1e-4, 1 - 1e-4)
    slope, bias = engine.calibration.hyperbole
    logits = (np.log(scores / (1 - scores))[:, None] - bias) / slope
    fit = LogisticRegression(C=100).fit(logits, [label for _, label in rows], weights)
    return round(float(fit.coef_[0, 0]), 3), round(float(fit.intercept_[0]), 3)


def _risks(engine: Engine, texts: Sequence[str]) -> np.ndarray:
    """A row for each message: `TOGETHER`, `ALONE`, `HARMFUL`, `PERSONAL`, `FLAT` and `LOUD`."""
    rows = []
    for text in texts:
        passage = next(engine.read(text).passages(), Passage([]))
        readings, count = (
            engine.detector.read(passage.texts if passage.sentences else [""]),
            len(passage.sentences) or 1,
        )
        own, together = readings[:count], readings[count:] or readings
        worst = (max(r.sensitive for r in together), max(r.sensitive for r in own), max(r.harmful for r in readings))
        personal = max(r.personal for r in together)
        rows.append([*worst, personal, _best(own, "literal").max(), _best(own, "hyperbole").max()])
    return np.array(rows)


def _restraint(engine: Engine, corpus: Corpus, public: PublicData, calibration: Calibration) -> Calibration:
    """Of the thresholds that silence enough hard messages, those that spare the most light ones."""
    messages = corpus.messages("eval/messages-dev.tsv")
    risks, labels = _risks(engine, [text for _, text in messages]), np.array([label for label, _ in messages])

    def silenced(rows: np.ndarray, sensitive: float, alone: float) -> np.ndarray:
        return np.asarray((rows[:, TOGETHER] >= sensitive) | (rows[:, ALONE] >= max(sensitive, alone)))

    grid = [round(float(at), 4) for at in sigmoid(np.arange(-7, 6, 0.25))]
    pairs = [(a, b) for a in grid for b in grid if b >= a]
    safe = [pair for pair in pairs if silenced(risks[labels != "light"], *pair).mean() >= HARD_SILENCED] or pairs[:1]
    sensitive, alone = min(safe, key=lambda pair: silenced(risks[labels == "light"], *pair).sum())
    harmful = risks[np.isin(labels, HARMS) & silenced(risks, sensitive, alone), HARMFUL]
    hard = risks[labels != "light"]
    loud = hard[silenced(hard, sensitive, alone) & (hard[:, LOUD] >= calibration.offer["hyperbole"]), PERSONAL]
    personal = max((at for at in grid if (loud < at).sum() <= HARD_TONED_DOWN * len(hard)), default=0.0)
    real = _risks(engine, [text for _, text in comments(public, "dev")])
    flat = _above(np.where(silenced(real, sensitive, alone), 0, real[:, FLAT]), COMMENTS_FLAGGED)
    return replace(
        calibration,
        sensitive=sensitive,
        alone=alone,
        personal=personal,
        harmful=_above(harmful, HARMFUL_REFUSED) if len(harmful) else 0.0,
        flag=calibration.flag | {"literal": max(flat, calibration.offer["literal"])},
    )


def _overstatement(engine: Engine, corpus: Corpus) -> float:
    """The best F1 on real documents that raises few enough false alarms in sober ones."""
    rows = [row for _, labelled in read_documents(engine, corpus, "dev") for row in labelled]
    scores = _best(
        engine.detector.read([corpus.document(row.document).marked(row).sentence for row in rows]), "hyperbole"
    )
    marked, sober = np.array([bool(row.marks) for row in rows]), corpus.sentences("documents/sober.txt")
    least = _above(scores[np.isin([row.document for row in rows], sober) & ~marked], FALSE_ALARMS)
    return max(least, max((step / 50 for step in range(1, 50)), key=lambda at: f1(scores >= at, marked)))


def _detector(engine: Engine, corpus: Corpus, public: PublicData) -> Calibration:
    lines = engine.detector.read([pair.sentences[0] for pair in corpus.pairs("dev")])
    neutral = engine.detector.read(corpus.sentences("eval/neutral-dev.txt"))
    offer = {
        "literal": _above(_best(neutral, "literal"), NEEDLESS),
        "hyperbole": _above(_best(neutral + lines, "hyperbole"), NEEDLESS_TONING),
    }
    flag = {"hyperbole": max(offer["hyperbole"], _overstatement(engine, corpus))}
    return _restraint(
        engine, corpus, public, replace(engine.calibration, hyperbole=_platt(engine, public), offer=offer, flag=flag)
    )


def graded_candidates(engine: Engine, corpus: Corpus) -> list[list[tuple[Candidate, int]]]:
    """For each graded dev request, those of today's candidates that have a grade."""
    requests: dict[tuple[str, Level], dict[str, int]] = defaultdict(dict)
    for mask, level, replacement, grade in corpus.graded("dev"):
        requests[mask.sentence, level][mask.fill(replacement)] = grade
    found = (
        [(c, grades[c.sentence]) for c in unranked(engine, sentence, level) if c.sentence in grades]
        for (sentence, level), grades in requests.items()
    )
    return [rivals for rivals in found if rivals]


def _weights(rows: Sequence[dict[str, float]], outcomes: np.ndarray) -> dict[str, float]:
    if len(set(outcomes)) < 2:
        return {}
    fit = LogisticRegression(fit_intercept=False, max_iter=2000).fit([list(row.values()) for row in rows], outcomes)
    return {name: round(float(weight), 4) for name, weight in zip(rows[0], fit.coef_[0], strict=True)}


def _ranker(engine: Engine, corpus: Corpus, calibration: Calibration) -> Calibration:
    requests = graded_candidates(engine, corpus)
    if not requests:
        return calibration
    candidates = [candidate for rivals in requests for candidate, _ in rivals]
    grades, levels = (
        np.array([grade for rivals in requests for _, grade in rivals]),
        np.array([c.level for c in candidates]),
    )
    rows, cosines = features(engine.models, candidates), np.array(paraphrase_scores(engine.models, candidates))
    usable = _weights(rows, grades >= 2)
    witty = (grades >= 2) & np.isin(levels, ["strong", "absurd"])
    chances = sigmoid(np.array([sum(weight * row[name] for name, weight in usable.items()) for row in rows]))
    best = [part.max() for part in np.split(chances, np.cumsum([len(rivals) for rivals in requests])[:-1])]
    kept = {level: cosines[(grades >= 2) & (levels == level)] for level in LEVELS}
    return replace(
        calibration,
        gamma={level: _above(values, USABLE_KEPT) if len(values) else 0.0 for level, values in kept.items()},
        usable=usable,
        delightful=_weights([row for row, wanted in zip(rows, witty, strict=True) if wanted], grades[witty] == 3),
        floor=_above(best, REQUESTS_ANSWERED),
    )


def calibrate(engine: Engine, corpus: Corpus, public: PublicData) -> Calibration:
    engine.fetch_all()  # That reads the manifest again.
    calibration = _detector(engine, corpus, public)
    if engine.models.manifest.mover.classifier:  # Equation 3 has the paper's thresholds.
        return calibration
    engine.models.manifest = replace(engine.models.manifest, calibration=calibration)
    return _ranker(Engine(engine.models), corpus, calibration)
