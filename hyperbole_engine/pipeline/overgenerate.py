"""Over-generate: the infiller writes many phrases for each mask, by a beam search that favours different ideas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..control import Cancel, never, stop_if
from ..models.decoder import Decoding
from ..models.prompts import Mask, Prompts
from ..models.runtime import Models
from ..records import Level, Source
from ..request import Request
from ..text.words import FUNCTION_WORDS, content_words, words

MAX_TOKENS = 13
BEAMS = 14  # Shared between a sentence's masks.
DELETION = -5.0  # The log-probability from which writing nothing is a way to tone down.
BEAMS_PER_IDEA = 2  # Beams that share their first content word.
HOPELESS = 9.0  # Log-probability behind a mask's best finished phrase at which a beam is dropped.


@dataclass(frozen=True)
class Candidate:
    mask: Mask
    level: Level
    replacement: str
    log_prob: float = 0.0
    tokens: int = 0
    source: Source = "generated"
    wit: int = 0  # Of a figure that was retrieved, as is the next.
    nearness: float = 0.0

    @property
    def sentence(self) -> str:
        return self.mask.fill(self.replacement)

    @cached_property
    def new_words(self) -> set[str]:
        return content_words(self.replacement) - content_words(self.mask.sentence)


@dataclass(frozen=True)
class _Beam:
    request: int
    ids: tuple[int, ...] = ()
    log_prob: float = 0.0
    parent: int = 0


def beam_widths(masks: Sequence[Mask], request: Request, beams: int = BEAMS) -> list[int]:
    """More suggestions, or more phrases ruled out, need a wider search."""
    wider = min(2 * max(0, request.n - 5) + len(request.avoid), 2 * BEAMS) // request.among
    return [5 if request.quick else max(min(5, beams // 2), (beams + wider) // len(masks))] * len(masks)


def _idea(prompts: Prompts, beam: _Beam) -> str:
    found = words(prompts.phrase(list(beam.ids)))
    return next((word for word in found if word not in FUNCTION_WORDS), " ".join(found))


def _survivors(prompts: Prompts, options: list[_Beam], width: int, floor: float) -> list[_Beam]:
    kept: list[_Beam] = []
    ideas: Counter[str] = Counter()
    for beam in sorted(options, key=lambda beam: -beam.log_prob):
        if len(kept) == width or beam.log_prob < floor:
            break
        idea = _idea(prompts, beam)
        ideas[idea] += 1
        if ideas[idea] <= BEAMS_PER_IDEA:
            kept.append(beam)
    return kept


def overgenerate(
    models: Models,
    requests: Sequence[tuple[Mask, Level]],
    widths: Sequence[int],
    cancel: Cancel = never,
    hopeless: float = HOPELESS,
) -> list[Candidate]:
    """Every phrase that a beam could well have ended with. Each request has its own number of beams."""
    prompts, decoding = models.prompts("infiller"), Decoding(models, requests)
    beams = [_Beam(request) for request in range(len(requests))]
    best = [-np.inf] * len(requests)
    finished = []
    for length in range(MAX_TOKENS + 1):
        stop_if(cancel)
        options: list[list[_Beam]] = [[] for _ in requests]
        for row, (beam, log_probs) in enumerate(zip(beams, decoding.log_probs, strict=True)):
            likely = np.flatnonzero(log_probs > log_probs.max() - 7)
            for token in likely[np.argsort(-log_probs[likely], kind="stable")[: widths[beam.request] + 1]].tolist():
                log_prob = beam.log_prob + float(log_probs[token])
                if token != prompts.eos:
                    options[beam.request].append(_Beam(beam.request, (*beam.ids, token), log_prob, row))
                elif log_probs[token] > (-2 if length else DELETION) and (
                    length or requests[beam.request][1] == "plain"
                ):
                    finished.append(
                        Candidate(*requests[beam.request], prompts.phrase(list(beam.ids)), log_prob, length + 1)
                    )
                    best[beam.request] = max(best[beam.request], log_prob)
        beams = [
            beam
            for request, width in enumerate(widths)
            for beam in _survivors(prompts, options[request], width, best[request] - hopeless)
        ]
        if not beams or length == MAX_TOKENS:
            break
        decoding.step([beam.parent for beam in beams], [beam.ids[-1] for beam in beams])
    return finished
