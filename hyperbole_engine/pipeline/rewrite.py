"""Rewriting one sentence: mask, over-generate, rank, and read the best again."""

from collections.abc import Sequence

from ..control import Cancel, never
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import Suggestion
from ..request import Request
from ..restraint import darkens
from .mask import Reading, read
from .method import method_of
from .overgenerate import Candidate
from .rank import Ranked

STILL_LOUD = 0.5


class Rewriter:
    def __init__(self, models: Models) -> None:
        self.method = method_of(models)
        self._models = models

    def rewrite(
        self, masks: Sequence[Mask], reading: Reading, request: Request, cancel: Cancel = never
    ) -> list[Suggestion]:
        """Suggestions for masks of one sentence, in that sentence's offsets."""
        return self.best_of(self.method.overgenerate(masks, request, cancel), reading, request, cancel)

    def best_of(
        self, candidates: Sequence[Candidate], reading: Reading, request: Request, cancel: Cancel = never
    ) -> list[Suggestion]:
        ranked = self.method.rankers[request.ranker](candidates, cancel)
        if request.level == "plain":
            ranked = _each_span_first(ranked)
        suggestions: list[Suggestion] = []
        while ranked and (wanted := request.n - len(suggestions)):
            batch, ranked = ranked[:wanted], ranked[wanted:]
            readings = read(self._models, [item.candidate.sentence for item in batch], cancel)
            for item, after in zip(batch, readings, strict=True):
                if self._passes_second_reading(item.candidate, reading, after):
                    suggestions.append(_suggestion(item, after))
        return sorted(suggestions, key=lambda suggestion: -suggestion.score)

    def _passes_second_reading(self, candidate: Candidate, before: Reading, after: Reading) -> bool:
        """A phrase that was toned down must no longer exaggerate."""
        if after.unread or darkens(candidate.sentence, before, after, self._models.manifest.calibration):
            return False
        new = Mask(candidate.sentence, candidate.mask.start, candidate.mask.start + len(candidate.replacement))
        return candidate.level != "plain" or not any(map(new.overlaps, after.of("hyperbole", STILL_LOUD)))


def _each_span_first(ranked: list[Ranked]) -> list[Ranked]:
    """Each of several exaggerations gets a suggestion before any gets its second."""
    masks = [item.candidate.mask for item in ranked]
    leaders = [item for i, item in enumerate(ranked) if not any(map(masks[i].overlaps, masks[:i]))]
    return leaders + [item for item in ranked if item not in leaders]


def _suggestion(item: Ranked, after: Reading) -> Suggestion:
    candidate, scores = item.candidate, (after.hyperbole, round(item.paraphrase, 4), round(item.score, 4))
    return Suggestion(candidate.sentence, candidate.mask.start, candidate.mask.end, candidate.replacement, *scores)
