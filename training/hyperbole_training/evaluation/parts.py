"""The figures that MOVER gives for its parts, each beside the paper's."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from hyperbole_engine.errors import InputError
from hyperbole_engine.models.prompts import normalise
from hyperbole_engine.models.runtime import Models
from hyperbole_engine.pipeline.method import hyperbole_scores
from hyperbole_engine.pipeline.mover import load_tagger, matching_spans, pattern_of

from ..corpus import Corpus
from ..masking import Masker, hypo_spans
from ..own import yes_or_no
from ..public import PublicData, Split
from ..tables import read_columns
from .detection import labelled_sets
from .statistics import share

PAPER_PROPERTIES = {"measurable": 44, "possible": 27, "conventional": 65}


def masking_report(corpus: Corpus, public: PublicData) -> dict[str, Any]:
    masker, masks = Masker(corpus), list(hypo_spans(public, "dev"))
    exact, overlaps, possible = [], [], []
    for mask, top in zip(masks, masker.top_spans(mask.sentence for mask in masks), strict=True):
        every = matching_spans(top[0].doc, masker.patterns) if top else []
        exact.append(any((span.start_char, span.end_char) == (mask.start, mask.end) for span in top))
        possible.append(any((span.start_char, span.end_char) == (mask.start, mask.end) for span in every))
        overlaps.append(any(span.start_char < mask.end and mask.start < span.end_char for span in top))
    return {
        "patterns": {"value": len(masker.patterns), "paper": 262},
        "top_3_exact_match_on_dev": share(exact) | {"paper": 0.86},
        "top_3_overlap_on_dev": share(overlaps),
        "dev_spans_with_a_known_pattern": share(possible),
    }


def _paraphrase_accuracy(models: Models, public: PublicData) -> dict[str, Any]:
    """On test, at the cosine that parts dev's paraphrases from its literal uses best."""

    def cosines(split: Split) -> tuple[np.ndarray, np.ndarray]:
        rows = [row for row in public.hypo if row.split == split]
        pairs = [(r.hyperbole, s, s is r.paraphrase) for r in rows for s in (r.paraphrase, r.literal_use) if s]
        first, second, same = zip(*pairs, strict=True)
        return (models.embed(first) * models.embed(second)).sum(1), np.array(same)

    (dev, dev_same), (test, test_same) = cosines("dev"), cosines("test")
    threshold = max(dev, key=lambda at: ((dev >= at) == dev_same).mean())
    return share(((test >= threshold) == test_same).tolist())


def ranker_report(models: Models, public: PublicData) -> dict[str, Any]:
    sets = labelled_sets(public, "test")
    sets["hypo"] += [(row.literal_use, False) for row in public.hypo if row.split == "test" and row.literal_use]
    report = {"paraphrase_accuracy": _paraphrase_accuracy(models, public) | {"paper": 0.9348}}
    for name, rows in sets.items():
        scores = hyperbole_scores(models, [sentence for sentence, _ in rows])
        right = [(score >= 0.5) == label for score, (_, label) in zip(scores, rows, strict=True)]
        report[f"classifier_accuracy_on_{name}"] = share(right) | {"paper": 0.8}
    return report


def sample_report(path: Path, tagger: str) -> dict[str, Any]:
    """Tables 2 and 3, from a sample that `mine` wrote and somebody labelled."""
    rows = [(f"{path}:{n}", row) for n, row in read_columns(path, "sentence", "label") if row["label"]]
    if not rows:
        raise InputError(f"{path}: no sentence has a label")
    labels = [yes_or_no(row["label"], place) for place, row in rows]
    hyperboles = [item for item, label in zip(rows, labels, strict=True) if label]
    report: dict[str, Any] = {"precision": share(labels) | {"paper": 0.94}}
    spans = []
    for place, row in hyperboles:
        if phrase := normalise(row.get("span", "")):
            doc = load_tagger(tagger)(normalise(row["sentence"]))
            if not (found := re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", doc.text, re.IGNORECASE)):
                raise InputError(f"{place}: the span {row['span']!r} is not in the sentence")
            spans.append(doc.char_span(*found.span(), alignment_mode="expand"))
    if spans:
        patterns = Counter(map(pattern_of, spans))
        report |= {
            "tokens_in_a_span": {"value": round(sum(map(len, spans)) / len(spans), 2), "paper": 2.23},
            "long_spans": share([len(span) > 1 for span in spans]) | {"paper": 0.37},
            "distinct_spans": {"value": len({span.text.lower() for span in spans}), "paper": 85},
            "distinct_patterns": {"value": len(patterns), "paper": 39},
            "commonest_patterns": {"value": dict(patterns.most_common(3)), "paper": {"NN": 19, "RB": 15, "JJ": 14}},
        }
    for name, paper in PAPER_PROPERTIES.items():
        if answers := [yes_or_no(row[name], place) for place, row in hyperboles if row.get(name)]:
            report[name] = {"value": sum(answers), "paper": paper}
    return report
