"""Between over-generating and ranking: the few candidates that pass the guards and are worth the ranker's time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ..models.prompts import Mask
from ..records import Source
from ..request import Request
from . import guards
from .overgenerate import Candidate
from .seams import mended
from .site import Site

# Sheer size or age, as `content_words` cuts them. "A century", "a hundred years" and "a decade" are one idea.
_SCALE = re.compile(
    r"\d.*|[mbz]illi|trill|gazil|hundr|thous|dozen|ten|two|three|five|half|times?|days?|weeks?|month|years?|decad|centu"
    r"|mille|ages?|eons?|lifet|life|etern|forev|ever|histo|world|earth|plane|unive|whole|entir|all|every|thing|best|worst"
)


def same_idea(a: Candidate, b: Candidate) -> bool:
    """Whether two rewrites share half of their new content words, or have nothing but scale."""
    ours, theirs = a.new_words, b.new_words
    if not ours or not theirs:
        return a.sentence == b.sentence
    only_scale = a.level != "plain" and all(map(_SCALE.fullmatch, ours | theirs))
    return only_scale or 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _fitted(candidate: Candidate, site: Site, request: Request) -> Iterator[Candidate]:
    """In the writer's style, if it passes the guards. A deletion may be made in several ways."""
    if guards.fault(candidate.mask, candidate.level, candidate.replacement):
        return
    styled = guards.in_style(candidate.mask, candidate.replacement) if candidate.replacement else ""
    for mask, replacement in (
        mended(candidate.mask, styled) if candidate.level == "plain" else [(candidate.mask, styled)]
    ):
        if request.allows(replacement) and site.editable(mask.start, mask.end):
            yield replace(candidate, mask=mask, replacement=replacement)


def _distinct(candidates: Iterable[Candidate], per_idea: int) -> Iterator[Candidate]:
    chosen: list[Candidate] = []
    for candidate in candidates:
        twins = [other for other in chosen if same_idea(candidate, other)]
        if len(twins) < per_idea and all(candidate.sentence != twin.sentence for twin in twins):
            chosen.append(candidate)
            yield candidate


def _all_fitted(candidates: Iterable[Candidate], site: Site, request: Request) -> Iterator[Candidate]:
    return (fitted for candidate in candidates for fitted in _fitted(candidate, site, request))


def of_generated(candidates: Sequence[Candidate], site: Site, request: Request) -> Iterator[Candidate]:
    """The likeliest first, taken from each mask in turn, with few of an idea."""
    queues: dict[Mask, list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda c: -c.log_prob / c.tokens**0.5):
        queues.setdefault(candidate.mask, []).append(candidate)
    in_turn = chain.from_iterable(zip_longest(*(_all_fitted(queue, site, request) for queue in queues.values())))
    return _distinct(filter(None, in_turn), per_idea=6 if request.level == "plain" else 2)


def of_retrieved(candidates: Iterable[Candidate], source: Source, site: Site, request: Request) -> Iterator[Candidate]:
    """Those of one source that the writer has not used already."""
    fresh = (c for c in candidates if c.source == source and not site.is_worn(c.replacement))
    return _distinct(_all_fitted(fresh, site, request), per_idea=2)
