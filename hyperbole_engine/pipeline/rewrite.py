"""Rewriting one sentence: mask, over-generate, rank, and read the best again."""

from collections.abc import Iterable, Sequence

from ..control import Cancel, never
from ..models.prompts import Mask
from ..models.runtime import Models
from ..records import KINDS, Suggestion
from ..request import Request
from ..restraint import darkens
from .detector import Detector
from .mask import Reading
from .method import method_of
from .overgenerate import Candidate
from .rank import Ranked, windowed
from .rounds import Round
from .shortlist import same_idea
from .site import Site


class Rewriter:
    def __init__(self, models: Models, detector: Detector) -> None:
        self.method = method_of(models)
        self._models, self._detector = models, detector

    def rewrite(self, site: Site, request: Request, cancel: Cancel = never) -> list[Suggestion]:
        """Suggestions for the masks of one sentence, in that sentence's offsets."""
        return self.best_of(self.method.overgenerate(site, request, cancel), site, request, cancel)

    def best_of(
        self, rounds: Iterable[Round], site: Site, request: Request, cancel: Cancel = never
    ) -> list[Suggestion]:
        ranked, seen = list[Ranked](), set[str]()
        for candidates, enough, least in rounds:
            ranked += self.method.rankers[request.ranker](
                [c for c in candidates if c.sentence not in seen], site, cancel
            )
            seen.update(candidate.sentence for candidate in candidates)
            if len(ranked) >= enough and max(item.score for item in ranked) >= least:
                found = self._read_again(ranked, site, request, cancel)
                if len(found) >= enough and found[0].score >= least:
                    return found
        return self._read_again(ranked, site, request, cancel)

    def _read_again(self, scored: Sequence[Ranked], site: Site, request: Request, cancel: Cancel) -> list[Suggestion]:
        """The best that pass, one of each idea."""
        ranked = sorted(scored, key=lambda item: -item.score)
        if request.level == "plain":
            ranked = _each_span_first(ranked)
        kept: list[tuple[Ranked, Reading]] = []
        while ranked and (wanted := request.n - len(kept)):
            batch = _different(ranked)[:wanted]
            ranked = [item for item in ranked if item not in batch]
            batch = windowed(self._models, batch, cancel)
            readings = self._detector.read([item.candidate.sentence for item in batch], cancel)
            for item, after in zip(batch, readings, strict=True):
                if self._passes_second_reading(item.candidate, site.reading, after):
                    kept.append((item, after))
                    ranked = [other for other in ranked if not same_idea(item.candidate, other.candidate)]
        return sorted((_suggestion(*pair) for pair in kept), key=lambda suggestion: -suggestion.score)

    def _passes_second_reading(self, candidate: Candidate, before: Reading, after: Reading) -> bool:
        """A phrase that was toned down must earn no flag of either kind."""
        calibration = self._models.manifest.calibration
        if after.unread or darkens(before, after, calibration):
            return False
        new = Mask(candidate.sentence, candidate.mask.start, candidate.mask.start + len(candidate.replacement))
        flagged = (span for kind in KINDS for span in after.of(kind, calibration.flag[kind]))
        return candidate.level != "plain" or not any(map(new.overlaps, flagged))


def _different(ranked: Sequence[Ranked]) -> list[Ranked]:
    """The first of each idea."""
    firsts: list[Ranked] = []
    for item in ranked:
        if not any(same_idea(item.candidate, other.candidate) for other in firsts):
            firsts.append(item)
    return firsts


def _each_span_first(ranked: list[Ranked]) -> list[Ranked]:
    """Each of several exaggerations gets a suggestion before any gets its second."""
    masks = [item.candidate.mask for item in ranked]
    leaders = [item for i, item in enumerate(ranked) if not any(map(masks[i].overlaps, masks[:i]))]
    return leaders + [item for item in ranked if item not in leaders]


def _suggestion(item: Ranked, after: Reading) -> Suggestion:
    candidate, scores = (
        item.candidate,
        (after.hyperbole, item.paraphrase and round(item.paraphrase, 4), round(item.score, 4)),
    )
    return Suggestion(
        candidate.sentence, candidate.mask.start, candidate.mask.end, candidate.replacement, *scores, candidate.source
    )
