"""Labels by the paper's taxonomy. The two files beside this module are model-labelled, each without the other."""

from pathlib import Path

from hyperbole_engine.errors import InputError

from ..public import PublicData, key
from ..tables import read_columns

CATEGORIES = {
    "dimension": ("QUAL", "QUANT"),
    "type": ("PDOM", "SDOM"),  # The semantic domain is preserved, or switched.
    "possibility": ("NPOSS", "POSS"),
    "conventionality": ("CONV", "NCONV"),
}
MODEL_LABELLED = [Path(__file__).with_name(f"labels-{name}.tsv") for name in "ab"]
ANNOTATIONS = "hypo-spans/annotations.tsv"

Labels = dict[str, tuple[str, ...]]


def read_taxonomy(path: Path, public: PublicData) -> Labels:
    """By the sentence's key. A row gives its `sentence`, or its `line` in the paper's list of 63."""
    rows, labels = read_columns(path, *CATEGORIES), {}
    listed = dict(public.lines(ANNOTATIONS)[1:]) if any(not row.get("sentence") for _, row in rows) else {}
    for number, row in rows:
        line = row.get("line", "").removesuffix(".0")
        if not row.get("sentence") and not (line.isdecimal() and int(line) in listed):
            raise InputError(f"{path}:{number}: expected a sentence, or a line of {ANNOTATIONS}")
        for aspect, allowed in CATEGORIES.items():
            if row[aspect].upper() not in allowed:
                raise InputError(f"{path}:{number}: {aspect} is {row[aspect]!r}; expected {' or '.join(allowed)}")
        sentence = row.get("sentence") or listed[int(line)].split("\t")[1]
        labels[key(sentence)] = tuple(row[aspect].upper() for aspect in CATEGORIES)
    if not labels:
        raise InputError(f"{path} has no labelled row")
    return labels


def agreement(first: Labels, second: Labels) -> dict[str, float | None]:
    """Cohen's kappa for each aspect, over the sentences in both. There is none where all labels are the same."""
    from sklearn.metrics import cohen_kappa_score

    if not (both := sorted(first.keys() & second.keys())):
        raise InputError("the two label files have no sentence in common")
    kappas: dict[str, float | None] = {}
    for i, aspect in enumerate(CATEGORIES):
        a, b = ([labels[sentence][i] for sentence in both] for labels in (first, second))
        kappas[aspect] = round(float(cohen_kappa_score(a, b)), 3) if len({*a, *b}) > 1 else None
    known = [kappa for kappa in kappas.values() if kappa is not None]
    return kappas | {"mean": round(sum(known) / len(known), 3) if known else None}
