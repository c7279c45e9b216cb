"""Rewriting one sentence: mask, over-generate, rank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .bundle import Calibration
from .errors import InputError
from .guards import mentions_group
from .mask import CAUTION, NOT_ENGLISH, SENSITIVE_SUBJECT, TOO_LONG, Reading, read
from .mover import infill_sentences
from .overgenerate import Candidate, overgenerate
from .prompts import Mask
from .rank import rank, shortlist
from .records import LEVELS, RANKERS, Kind, Level, RankerName, Span, Suggestion
from .runtime import Cancel, Models, never

MAX_SUGGESTIONS = 20
MAX_AVOID = 1000
BEAMS = 14  # Shared between a sentence's masks.
SHORTLIST = 10  # Candidates that reach the ranker, which is costly. On dev data, more are no better.
SECOND_SPAN = 0.4  # A second span is tried if it has this share of the best one's score.
CLEARLY = 0.7  # The hyperbole score from which an exaggeration is offered a larger one.
STILL_LOUD = 0.5
DARKER = 4  # A sensitive rewrite is dropped if it multiplies the odds of that by this much.


@dataclass(frozen=True)
class Request:
    level: Level = "strong"
    n: int = 3
    avoid: tuple[str, ...] = ()
    ranker: RankerName = "learned"
    quick: bool = False  # A third of the search, for a side dish.

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise InputError(f"unknown level {self.level!r}; choose from {', '.join(LEVELS)}")
        if self.ranker not in RANKERS:
            raise InputError(f"unknown ranker {self.ranker!r}; choose from {', '.join(RANKERS)}")
        if not 1 <= self.n <= MAX_SUGGESTIONS:
            raise InputError(f"n is {self.n}; ask for 1 to {MAX_SUGGESTIONS} suggestions")
        if len(self.avoid) > MAX_AVOID:
            raise InputError(f"{len(self.avoid)} phrases to avoid; the limit is {MAX_AVOID}")


def off_limits(sentence: str, reading: Reading, level: Level, calibration: Calibration) -> bool:
    """Whether to refuse even a span that the user chose: exaggerating here could be an attack on a group."""
    if reading.skipped in (TOO_LONG, NOT_ENGLISH):
        return True
    return level != "plain" and mentions_group(sentence) and reading.sensitive >= CAUTION * calibration.sensitive


def targets(reading: Reading, level: Level, calibration: Calibration) -> list[Span]:
    """The spans to rewrite when the user has picked none. An exaggeration can itself be made larger."""
    kind: Kind = "hyperbole" if level == "plain" else "literal"
    spans = reading.of(kind, calibration.offer[kind])
    if not spans and reading.hyperbole >= CLEARLY:
        spans = reading.of("hyperbole", calibration.flag["hyperbole"])
    return [span for span in spans if span.score >= SECOND_SPAN * spans[0].score]


def masks_for(
    sentence: str, reading: Reading, spans: Sequence[Span], editable: Callable[[int, int], bool]
) -> list[Mask]:
    extents = [(span.start, span.end) for span in spans]
    extents += [reading.other_extents[span] for span in spans[:1] if span in reading.other_extents]
    return [Mask(sentence, *extent) for extent in extents if editable(*extent)][:3]


def beam_widths(masks: Sequence[Mask], request: Request) -> list[int]:
    """More suggestions, or more phrases ruled out, need a wider search."""
    wider = min(2 * max(0, request.n - 5) + len(request.avoid), 2 * BEAMS)
    return [5 if request.quick else max(5, (BEAMS + wider) // len(masks))] * len(masks)


def candidates(models: Models, masks: Sequence[Mask], request: Request, cancel: Cancel = never) -> list[Candidate]:
    if models.manifest.mover.patterns:  # The paper's infiller has one level, and cannot tone down.
        sentences = infill_sentences(models, masks, request.level, cancel) if request.level != "plain" else []
        return shortlist(sentences, request.avoid, len(sentences))
    masks = masks[:1] if request.quick else masks
    generated = overgenerate(models, [(mask, request.level) for mask in masks], beam_widths(masks, request), cancel)
    return shortlist(generated, request.avoid, 5 if request.quick else max(SHORTLIST, 2 * request.n))


def rewrite(
    models: Models, masks: Sequence[Mask], reading: Reading, request: Request, cancel: Cancel = never
) -> list[Suggestion]:
    """Suggestions for masks of one sentence, in that sentence's offsets."""
    if not masks or off_limits(masks[0].sentence, reading, request.level, models.manifest.calibration):
        return []
    return best_of(models, candidates(models, masks, request, cancel), reading, request, cancel)


def best_of(
    models: Models, found: Sequence[Candidate], reading: Reading, request: Request, cancel: Cancel = never
) -> list[Suggestion]:
    ranked = rank(models, found, request.ranker, cancel)
    if request.level == "plain":  # Each of several exaggerations gets a suggestion before any gets its second.
        leaders = [
            a for i, a in enumerate(ranked) if not any(_overlap(a.candidate.mask, b.candidate.mask) for b in ranked[:i])
        ]
        ranked = leaders + [item for item in ranked if item not in leaders]
    suggestions: list[Suggestion] = []
    while ranked and (wanted := request.n - len(suggestions)):
        batch, ranked = ranked[:wanted], ranked[wanted:]
        for item, after in zip(batch, read(models, [item.candidate.sentence for item in batch], cancel), strict=True):
            if _passes_second_reading(item.candidate, reading, after):
                c = item.candidate
                scores = after.hyperbole, round(item.paraphrase, 4), round(item.score, 4)
                suggestions.append(Suggestion(c.sentence, c.mask.start, c.mask.end, c.replacement, *scores))
    return sorted(suggestions, key=lambda suggestion: -suggestion.score)


def _passes_second_reading(candidate: Candidate, before: Reading, after: Reading) -> bool:
    """The detector knows harm that no word list does; and a phrase that was toned down must no longer exaggerate."""
    if after.skipped and (after.skipped != SENSITIVE_SUBJECT or _odds(after) > DARKER * _odds(before)):
        return False
    if candidate.level != "plain":
        return True
    new = Mask(candidate.sentence, candidate.mask.start, candidate.mask.start + len(candidate.replacement))
    return not any(_overlap(span, new) for span in after.of("hyperbole", STILL_LOUD))


def _odds(reading: Reading) -> float:
    return reading.sensitive / (1.001 - reading.sensitive)


def _overlap(a: Mask | Span, b: Mask) -> bool:
    return a.start < b.end and b.start < a.end
