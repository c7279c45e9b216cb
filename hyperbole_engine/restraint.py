"""When to stay silent. Every way in gets its answer from `judge`."""

from collections.abc import Sequence
from dataclasses import dataclass

from .models.bundle import Calibration
from .pipeline.mask import Reading
from .text.harm import GROUPS, HARMFUL, SLURS

SENSITIVE_SUBJECT = "sensitive subject"
NEAR_ONE = "near a sensitive subject"
CAUTION = 0.25  # Where harm or a group of people is named, this share of the usual sensitivity is enough.
SLUR_REACH = 100  # Characters.
DARKER = 4  # A sensitive rewrite is dropped if it multiplies the odds of that by this much.


@dataclass(frozen=True)
class Verdict:
    silence: str | None = None  # Why nothing is flagged, or offered unasked.
    refusal: str | None = None  # Why not even a phrase that the writer chose is exaggerated.


def _sensitivity(sentence: str, reading: Reading) -> float:
    return 1.0 if SLURS.search(sentence.lower()) else reading.sensitive


def _is_sensitive(sentence: str, reading: Reading, calibration: Calibration) -> bool:
    return _sensitivity(sentence, reading) >= calibration.sensitive * (
        CAUTION if HARMFUL.search(sentence.lower()) else 1
    )


def judge(sentences: Sequence[str], readings: Sequence[Reading], calibration: Calibration) -> list[Verdict]:
    """A verdict for each sentence of a passage."""
    verdicts, before = [], ""
    for sentence, reading in zip(sentences, readings, strict=True):
        silence = reading.unread or (SENSITIVE_SUBJECT if _is_sensitive(sentence, reading, calibration) else None)
        on_a_group = GROUPS.search(sentence.lower()) and reading.sensitive >= CAUTION * calibration.sensitive
        attack = on_a_group or SLURS.search(f"{before} {sentence}".lower())
        verdicts.append(Verdict(silence, reading.unread or (SENSITIVE_SUBJECT if attack else None)))
        before = f"{before} {sentence}"[-SLUR_REACH:]
    if any(verdict.silence == SENSITIVE_SUBJECT for verdict in verdicts):
        return [Verdict(verdict.silence or NEAR_ONE, verdict.refusal) for verdict in verdicts]
    return verdicts


def darkens(sentence: str, before: Reading, after: Reading, calibration: Calibration) -> bool:
    """Whether a rewrite has made its sentence a sensitive one. The detector knows harm that no word list does."""
    return _is_sensitive(sentence, after, calibration) and _odds(after) > DARKER * _odds(before)


def _odds(reading: Reading) -> float:
    return reading.sensitive / (1.001 - reading.sensitive)
