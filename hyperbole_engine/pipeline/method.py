"""The three steps as a bundle does them: our way, or MOVER's where it was trained so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..control import Cancel
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import RankerName
from ..request import Request
from . import mover, rank
from .overgenerate import Candidate, beam_widths, overgenerate

SHORTLIST = 10  # Candidates that reach the ranker, which is costly. On dev data, more are no better.


@dataclass(frozen=True)
class Method:
    mask: Callable[[Sequence[Mask]], Sequence[Mask]]  # From the detector's masks of a sentence.
    overgenerate: Callable[[Sequence[Mask], Request, Cancel], list[Candidate]]
    rankers: dict[RankerName, Callable[[Sequence[Candidate], Cancel], list[rank.Ranked]]]
    hyperbole_scores: Callable[[Sequence[str]], list[float]]


def _phrases(models: Models, masks: Sequence[Mask], request: Request, cancel: Cancel) -> list[Candidate]:
    masks = masks[:1] if request.quick else masks
    generated = overgenerate(models, [(mask, request.level) for mask in masks], beam_widths(masks, request), cancel)
    return rank.shortlist(generated, request, 5 if request.quick else max(SHORTLIST, 2 * request.n))


def _sentences(models: Models, masks: Sequence[Mask], request: Request, cancel: Cancel) -> list[Candidate]:
    """The paper's infiller has one level, and cannot tone down."""
    found = mover.infill_sentences(models, masks, request.level, cancel) if request.level != "plain" else []
    return rank.shortlist(found, request, len(found))


def method_of(models: Models) -> Method:
    trained = models.manifest.mover
    scores = partial(mover.classifier_scores if trained.classifier else rank.detector_scores, models)
    paper = partial(rank.by_equation_3, models, scores)
    learned = paper if trained.classifier else partial(rank.learned, models)
    ours = Method(tuple, partial(_phrases, models), {"learned": learned, "paper": paper}, scores)
    if not trained.patterns:
        return ours
    return replace(
        ours,
        mask=lambda masks: mover.pattern_masks(models, masks[0].sentence),
        overgenerate=partial(_sentences, models),
    )


def hyperbole_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    return method_of(models).hyperbole_scores(sentences)
