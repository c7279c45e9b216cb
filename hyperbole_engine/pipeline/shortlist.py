"""Between over-generating and ranking: the few candidates that pass the guards and are worth the ranker's time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ..models.prompts import Mask
from ..request import Request
from ..text.words import content_words
from . import guards
from .overgenerate import Candidate
from .seams import mended
from .site import Site

# Sheer size or age, as `content_words` cuts them. "A century", "a hundred years" and "a decade" are one idea.
_SCALE = re.compile(
    r"\d.*|[mbz]illi|trill|gazil|hundr|thous|dozen|ten|two|three|five|half|times?|days?|weeks?|month|years?|decad|centu"
    r"|mille|ages?|eons?|lifet|life|etern|forev|ever|histo|world|earth|plane|unive|whole|entir|all|every|thing|best|worst"
)


def _new_words(candidate: Candidate) -> set[str]:
    return content_words(candidate.replacement) - content_words(candidate.mask.sentence)


def same_idea(a: Candidate, b: Candidate) -> bool:
    """Whether two rewrites share half of their new content words, or have nothing but scale."""
    ours, theirs = _new_words(a), _new_words(b)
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


def _distinct(candidates: Iterable[Candidate], size: int, per_idea: int) -> list[Candidate]:
    chosen: list[Candidate] = []
    for candidate in candidates:
        if len(chosen) == size:
            break
        twins = [other for other in chosen if same_idea(candidate, other)]
        if len(twins) < per_idea and all(candidate.sentence != twin.sentence for twin in twins):
            chosen.append(candidate)
    return chosen


def of_generated(candidates: Sequence[Candidate], site: Site, request: Request, size: int) -> list[Candidate]:
    """The likeliest, taken from each mask in turn, with few of an idea."""
    queues: dict[Mask, list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda c: -c.log_prob / c.tokens**0.5):
        for fitted in _fitted(candidate, site, request):
            queues.setdefault(candidate.mask, []).append(fitted)
    in_turn = filter(None, chain.from_iterable(zip_longest(*queues.values())))
    return _distinct(in_turn, size, per_idea=6 if request.level == "plain" else 2)


def of_retrieved(candidates: Iterable[Candidate], site: Site, request: Request, size: int) -> list[Candidate]:
    """The first that the writer has not used already."""
    fresh = (candidate for candidate in candidates if not site.is_worn(candidate.replacement))
    return _distinct((fitted for c in fresh for fitted in _fitted(c, site, request)), size, per_idea=2)
