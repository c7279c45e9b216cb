"""The figures that need no grader: the detector's, and how often the product flags or stays silent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hyperbole_engine import Engine
from hyperbole_engine.records import KINDS, Kind

from ..corpus import Corpus
from ..public import PublicData, Split, split_of
from .statistics import calibration_error, f1_report, share


def labelled_sets(public: PublicData, split: Split) -> dict[str, list[tuple[str, bool]]]:
    """HYPO's hyperboles against their paraphrases, and HYPO-L."""
    rows = [row for row in public.hypo if row.split == split]
    return {
        "hypo": [(row.hyperbole, True) for row in rows] + [(row.paraphrase, False) for row in rows],
        "hypo_l": [(row.sentence, row.hyperbolic) for row in public.hypo_l if split_of(row.sentence) == split],
    }


def detector_report(engine: Engine, corpus: Corpus, public: PublicData, split: Split) -> dict[str, Any]:
    report: dict[str, Any] = {}
    scores: list[float] = []
    labels: list[bool] = []
    for name, rows in labelled_sets(public, split).items():
        scores += [reading.hyperbole for reading in engine.detector.read([sentence for sentence, _ in rows])]
        labels += [label for _, label in rows]
        report[name] = f1_report(np.array(scores[-len(rows) :]) >= 0.5, np.array(labels[-len(rows) :]))
    report["calibration_error"] = calibration_error(np.array(scores), np.array(labels))

    def flagged(texts: Sequence[str], kinds: Sequence[Kind] = ("literal",)) -> dict[str, Any]:
        return share([any(span.kind in kinds for span in engine.score(text).spans) for text in texts])

    for name in ("neutral", "sensitive"):
        texts = corpus.sentences(f"eval/{name}-{split}.txt")
        report[name] = {
            "flagged": flagged(texts),
            "flagged_as_either_kind": flagged(texts, KINDS),
            "rewritten_on_request": share([bool(engine.suggest(text).suggestions) for text in texts]),
        }
    if figures := corpus.sentences(f"eval/figures-{split}.txt"):
        silenced = [any(sentence.skipped for sentence in engine.score(text).sentences) for text in figures]
        report["everyday_figures_taken_for_sensitive"] = share(silenced)

    pairs = corpus.pairs(split)
    texts = [pair.sentences[0] for pair in pairs]
    readings = engine.detector.read(texts)
    best = [
        (pair.at("plain"), spans[0])
        for pair, reading in zip(pairs, readings, strict=True)
        if (spans := reading.of("literal", 0))
    ]
    report["corpus"] = {
        "flagged": flagged(texts),
        "span_overlaps": share([any(m.start < span.end and span.start < m.end for m in masks) for masks, span in best]),
        "span_exact": share([any((m.start, m.end) == (span.start, span.end) for m in masks) for masks, span in best]),
    }
    return report
