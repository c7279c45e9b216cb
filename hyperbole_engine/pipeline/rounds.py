"""Candidates come in rounds, the most promising first, since the infiller and the ranker are costly.

On dev data the first suggestion is about as good as when all are ranked at once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..control import Cancel
from ..models.prompts import Mask
from ..records import Level
from ..request import Request
from . import shortlist
from .overgenerate import BEAMS, HOPELESS, Candidate, beam_widths
from .retrieve import Retriever
from .site import Site

CONFIDENT = 0.7  # The score at which the search may end early, and from which a tone-down is made without being seen.
GENERATED, RETRIEVED, OWN = 10, 14, 4  # Candidates in all rounds together; the first has half.
WITTY_FIRST = 0.2  # What a grade of wit counts for, beside nearness, in choosing that half.
BESIDE_THE_BANK = 2  # Generated ones in a round, where the bank has plenty. The search for them is narrow:
FEWER_BEAMS, LESS_HOPE = 6, 3.0
WIDE = 14  # A tone-down that is not confident is sought again, as widely as for this many suggestions.

# `overgenerate`, with its models.
Generate = Callable[[Sequence[tuple[Mask, Level]], Sequence[int], Cancel, float], list[Candidate]]


class Round(NamedTuple):
    """The search ends after this round if it has `enough` suggestions, and the best has the score `least`."""

    candidates: list[Candidate]
    enough: int = 1
    least: float = 0.0


def _generated(generate: Generate, site: Site, request: Request, cancel: Cancel, narrow: bool) -> Iterator[Candidate]:
    masks = site.masks[:1] if request.quick else site.masks
    widths = beam_widths(masks, request, FEWER_BEAMS if narrow else BEAMS)
    requests = [(mask, request.level) for mask in masks]
    found = generate(requests, widths, cancel, LESS_HOPE if narrow else HOPELESS)
    yield from shortlist.of_generated(found, site, request)


def rounds(generate: Generate, retriever: Retriever, site: Site, request: Request, cancel: Cancel) -> Iterator[Round]:
    def take(candidates: Iterator[Candidate], count: int) -> list[Candidate]:
        return list(islice(candidates, count))

    def wider() -> Iterator[Round]:
        """The likeliest plain wordings are often flat ones, which the second reading drops."""
        if request.level == "plain" and request.among == 1:
            wide = replace(request, n=max(request.n, WIDE))
            yield Round(take(_generated(generate, site, wide, cancel, narrow=False), 2 * wide.n))

    n, half = request.n, max(GENERATED // 2, request.n)
    if request.ranker == "paper":  # Equation 3 cannot judge how a retrieved figure fits, and it compares all at once.
        yield Round(take(_generated(generate, site, request, cancel, narrow=False), 2 * half))
        yield from wider()
        return
    found = retriever.retrieve(site.masks, request.level, request.figures, cancel)
    own, bank = (shortlist.of_retrieved(found, source, site, request) for source in ("own", "bank"))
    pool = sorted(take(bank, max(RETRIEVED, 2 * n)), key=lambda figure: -figure.nearness - WITTY_FIRST * figure.wit)
    first = max(RETRIEVED // 2, n)
    figures = take(own, OWN) + pool[:first]
    plenty = len(figures) >= RETRIEVED // 2
    generated = _generated(generate, site, request, cancel, narrow=plenty)
    if plenty:
        yield Round(figures, n, CONFIDENT)
        yield Round(take(generated, BESIDE_THE_BANK), n)
        yield Round(pool[first:] + take(generated, BESIDE_THE_BANK))
    elif request.level != "plain":
        yield Round(figures + take(generated, half), n)
        yield Round(take(generated, half))
    else:
        yield Round(take(generated, half), n, CONFIDENT)
        yield Round(take(generated, half), 1, CONFIDENT)
        yield from wider()
