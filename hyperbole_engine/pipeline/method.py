"""The three steps as a bundle does them: our way, or MOVER's where it was trained so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..control import Cancel
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import RankerName
from ..request import Request
from . import mover, rank, shortlist
from .overgenerate import BEAMS, Candidate, beam_widths, overgenerate
from .retrieve import Retriever
from .site import Site

# The candidates that reach the ranker, which is costly.
GENERATED, BESIDE_THE_BANK, RETRIEVED, OWN = 10, 4, 14, 4
FEWER_BEAMS = 6  # Where the bank has plenty.


@dataclass(frozen=True)
class Method:
    mask: Callable[[Sequence[Mask]], Sequence[Mask]]  # From the detector's masks of a sentence.
    overgenerate: Callable[[Site, Request, Cancel], list[Candidate]]
    rankers: dict[RankerName, Callable[[Sequence[Candidate], Site, Cancel], list[rank.Ranked]]]
    hyperbole_scores: Callable[[Sequence[str]], list[float]]


def _retrieved(retriever: Retriever, site: Site, request: Request, cancel: Cancel) -> list[Candidate]:
    found = retriever.retrieve(site.masks, request.level, request.figures, cancel)
    sizes = {"own": OWN, "bank": RETRIEVED // 2 if request.quick else max(RETRIEVED, 2 * request.n)}
    return [
        candidate
        for source, size in sizes.items()
        for candidate in shortlist.of_retrieved((c for c in found if c.source == source), site, request, size)
    ]


def _phrases(models: Models, retriever: Retriever, site: Site, request: Request, cancel: Cancel) -> list[Candidate]:
    """Equation 3 cannot judge how a retrieved figure fits, so the paper's ranker is given none."""
    retrieved = _retrieved(retriever, site, request, cancel) if request.ranker == "learned" else []
    plenty = len(retrieved) >= RETRIEVED // 2
    masks = site.masks[:1] if request.quick else site.masks
    widths = beam_widths(masks, request, FEWER_BEAMS if plenty else BEAMS)
    generated = overgenerate(models, [(mask, request.level) for mask in masks], widths, cancel)
    size = BESIDE_THE_BANK if plenty or request.quick else max(GENERATED, 2 * request.n)
    return retrieved + shortlist.of_generated(generated, site, request, size)


def _sentences(models: Models, site: Site, request: Request, cancel: Cancel) -> list[Candidate]:
    """The paper's infiller has one level, and cannot tone down."""
    found = mover.infill_sentences(models, site.masks, request.level, cancel) if request.level != "plain" else []
    return shortlist.of_generated(found, site, request, len(found))


def method_of(models: Models) -> Method:
    trained = models.manifest.mover
    scores = partial(mover.classifier_scores if trained.classifier else rank.detector_scores, models)
    paper = partial(rank.by_equation_3, models, scores)
    learned = paper if trained.classifier else partial(rank.learned, models)
    ours = Method(tuple, partial(_phrases, models, Retriever(models)), {"learned": learned, "paper": paper}, scores)
    if not trained.patterns:
        return ours
    return replace(
        ours,
        mask=lambda masks: mover.pattern_masks(models, masks[0].sentence),
        overgenerate=partial(_sentences, models),
    )


def hyperbole_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    return method_of(models).hyperbole_scores(sentences)
