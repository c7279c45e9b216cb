"""The three steps as a bundle does them: our way, or MOVER's where it was trained so."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..control import Cancel
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import RankerName
from ..request import Request
from . import mover, rank, shortlist
from .overgenerate import Candidate, overgenerate
from .retrieve import Retriever
from .rounds import Round, rounds
from .site import Site


@dataclass(frozen=True)
class Method:
    mask: Callable[[Sequence[Mask]], Sequence[Mask]]  # From the detector's masks of a sentence.
    overgenerate: Callable[[Site, Request, Cancel], Iterator[Round]]
    rankers: dict[RankerName, Callable[[Sequence[Candidate], Site, Cancel], list[rank.Ranked]]]
    hyperbole_scores: Callable[[Sequence[str]], list[float]]


def _sentences(models: Models, site: Site, request: Request, cancel: Cancel) -> Iterator[Round]:
    """The paper's infiller has one level, and cannot tone down."""
    found = mover.infill_sentences(models, site.masks, request.level, cancel) if request.level != "plain" else []
    yield Round(list(shortlist.of_generated(found, site, request)))


def method_of(models: Models) -> Method:
    trained = models.manifest.mover
    scores = partial(mover.classifier_scores if trained.classifier else rank.detector_scores, models)
    paper = partial(rank.by_equation_3, models, scores)
    learned = paper if trained.classifier else partial(rank.learned, models)
    retriever = Retriever(models)

    def phrases(site: Site, request: Request, cancel: Cancel) -> Iterator[Round]:
        ranked_by = replace(request, ranker="paper") if trained.classifier else request
        return rounds(partial(overgenerate, models), retriever, site, ranked_by, cancel)

    ours = Method(tuple, phrases, {"learned": learned, "paper": paper}, scores)
    if not trained.patterns:
        return ours
    return replace(
        ours,
        mask=lambda masks: mover.pattern_masks(models, masks[0].sentence),
        overgenerate=partial(_sentences, models),
    )


def hyperbole_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    return method_of(models).hyperbole_scores(sentences)
