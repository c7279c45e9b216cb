"""The bank of figures, from the training part of our own corpus and the grades of its wit."""

from collections import defaultdict
from itertools import permutations

from hyperbole_engine.figures import Figure, core, figures_of

from .corpus import Corpus

FRESH = 2  # The least wit that earns a place. Stock figures are the infiller's.


def wit_grades(corpus: Corpus) -> dict[tuple[str, str], int]:
    """By the flat phrase's core and the wording."""
    rows = (line.split("\t") for line in corpus.sentences("wit/*.tsv"))
    return {(core(phrase), wording): int(grade) for phrase, wording, grade in rows}


def bank(corpus: Corpus) -> list[Figure]:
    opposites: dict[str, list[str]] = defaultdict(list)
    for line in corpus.sentences("opposites.txt"):
        for phrase, opposite in permutations(line.split("|")):
            opposites[phrase].append(opposite)
    material, grades = corpus.training, wit_grades(corpus)
    found: dict[tuple[object, ...], Figure] = {}
    for pairs, general in ((material.figures, True), (material.pairs + material.direct, False)):
        for figure in (figure for pair in pairs for figure in figures_of(pair)):
            wit = grades.get((figure.core, figure.wording), 0)
            if wit >= FRESH and figure.level != "mild":
                graded = figure._replace(wit=wit, general=general, opposites="|".join(opposites[figure.core]))
                graded = graded._replace(subject="") if general else graded
                found.setdefault((figure.core, figure.wording), graded)
    return sorted(found.values())
