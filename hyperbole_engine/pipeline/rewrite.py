"""Rewriting one sentence: mask, over-generate, rank, and read the best again."""

from collections.abc import Sequence
from dataclasses import replace

from ..control import Cancel, never
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import KINDS, Suggestion
from ..request import Request
from ..restraint import darkens
from .mask import Reading, read
from .method import method_of
from .overgenerate import Candidate
from .rank import Ranked
from .shortlist import same_idea
from .site import Site

CONFIDENT = 0.7  # The score from which a tone-down is made without being seen.
WIDE = 14  # Below that score it is sought again, as widely as for this many suggestions.


class Rewriter:
    def __init__(self, models: Models) -> None:
        self.method = method_of(models)
        self._models = models

    def rewrite(self, site: Site, request: Request, cancel: Cancel = never) -> list[Suggestion]:
        """Suggestions for the masks of one sentence, in that sentence's offsets."""
        found = self.best_of(self.method.overgenerate(site, request, cancel), site, request, cancel)
        if request.level != "plain" or request.quick or request.among > 1 or (found and found[0].score >= CONFIDENT):
            return found
        # The likeliest plain wordings are often flat ones, which the second reading drops.
        wider = self.method.overgenerate(site, replace(request, n=max(request.n, WIDE)), cancel)
        return self.best_of(wider, site, request, cancel) or found

    def best_of(
        self, candidates: Sequence[Candidate], site: Site, request: Request, cancel: Cancel = never
    ) -> list[Suggestion]:
        ranked = self.method.rankers[request.ranker](candidates, site, cancel)
        if request.level == "plain":
            ranked = _each_span_first(ranked)
        kept: list[tuple[Ranked, Reading]] = []

        def is_new(item: Ranked) -> bool:
            return not any(same_idea(item.candidate, other.candidate) for other, _ in kept)

        while (ranked := list(filter(is_new, ranked))) and (wanted := request.n - len(kept)):
            batch, ranked = ranked[:wanted], ranked[wanted:]
            readings = read(self._models, [item.candidate.sentence for item in batch], cancel)
            for item, after in zip(batch, readings, strict=True):
                if is_new(item) and self._passes_second_reading(item.candidate, site.reading, after):
                    kept.append((item, after))
        return sorted((_suggestion(*pair) for pair in kept), key=lambda suggestion: -suggestion.score)

    def _passes_second_reading(self, candidate: Candidate, before: Reading, after: Reading) -> bool:
        """A phrase that was toned down must earn no flag of either kind."""
        calibration = self._models.manifest.calibration
        if after.unread or darkens(before, after, calibration):
            return False
        new = Mask(candidate.sentence, candidate.mask.start, candidate.mask.start + len(candidate.replacement))
        flagged = (span for kind in KINDS for span in after.of(kind, calibration.flag[kind]))
        return candidate.level != "plain" or not any(map(new.overlaps, flagged))


def _each_span_first(ranked: list[Ranked]) -> list[Ranked]:
    """Each of several exaggerations gets a suggestion before any gets its second."""
    masks = [item.candidate.mask for item in ranked]
    leaders = [item for i, item in enumerate(ranked) if not any(map(masks[i].overlaps, masks[:i]))]
    return leaders + [item for item in ranked if item not in leaders]


def _suggestion(item: Ranked, after: Reading) -> Suggestion:
    candidate, scores = item.candidate, (after.hyperbole, round(item.paraphrase, 4), round(item.score, 4))
    return Suggestion(
        candidate.sentence, candidate.mask.start, candidate.mask.end, candidate.replacement, *scores, candidate.source
    )
