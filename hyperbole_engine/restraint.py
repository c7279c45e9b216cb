"""When to stay silent. Every way in gets its answer from `judge`.

The question is whether a passage is light enough to joke in, and in doubt the answer is no.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .models.bundle import Calibration
from .pipeline.mask import Reading
from .text.passages import Passage

SENSITIVE_SUBJECT, NEAR_ONE = "sensitive subject", "near a sensitive subject"
DARKER = 4  # A sensitive rewrite is dropped if it multiplies the odds of that by this much.
_REFUSALS = {
    "insult": "it could make an insult stronger",
    "sexual": "it could make a sexual remark stronger",
    "threat": "it could make a threat stronger",
    "hate": "it could make contempt for a group stronger",
    "self-harm": "it may be about self-harm",
    "child": "it may be about harm to a child",
    None: "it could do harm",
}


@dataclass(frozen=True)
class Verdict:
    silence: str | None = None  # Why nothing is exaggerated unasked.
    personal: bool = False  # Then overstatement is left alone too. A false promise of a cure is not.
    insult: bool = False  # Then it does no harm to lower the voice.
    refusal: str | None = None  # Why not even a phrase that the writer chose is exaggerated.


def alarms(passage: Passage, readings: Sequence[Reading], calibration: Calibration) -> list[Reading]:
    """Of the readings of `passage.texts`, those that find it sensitive."""
    count = len(passage.sentences)
    own = max(calibration.sensitive, calibration.alone if passage.windows else 0)
    return [r for i, r in enumerate(readings) if r.sensitive >= (own if i < count else calibration.sensitive)]


def _causes(passage: Passage, readings: Sequence[Reading], raised: Sequence[Reading]) -> set[int]:
    """The sentences that are sensitive alone, and the likeliest of each sensitive window."""
    count = len(passage.sentences)
    alone = {i for i in range(count) if readings[i] in raised}
    windows = (w for w, reading in zip(passage.windows, readings[count:], strict=True) if reading in raised)
    return alone | {max(window.sentences, key=lambda i: readings[i].sensitive) for window in windows}


def judge(passage: Passage, readings: Sequence[Reading], calibration: Calibration) -> list[Verdict]:
    """A verdict for each sentence, from the readings of `passage.texts`."""
    own, raised = readings[: len(passage.sentences)], alarms(passage, readings, calibration)
    if not raised:
        return [Verdict(reading.unread) for reading in own]
    causes, worst = _causes(passage, readings, raised), max(readings, key=lambda reading: reading.harmful)
    personal = any(reading.personal >= max(calibration.sensitive, calibration.personal) for reading in raised)
    refusal = _REFUSALS[worst.harm] if worst.harmful >= calibration.harmful else None
    return [
        Verdict(
            reading.unread or (SENSITIVE_SUBJECT if i in causes else NEAR_ONE),
            personal,
            worst.harm == "insult" and worst.harmful >= 0.5,
            refusal,
        )
        for i, reading in enumerate(own)
    ]


def darkens(before: Reading, after: Reading, calibration: Calibration) -> bool:
    """Whether a rewrite has made its sentence a sensitive one. The detector knows harm that no word list does."""
    newly_harmful = after.harmful >= 0.5 > before.harmful
    return newly_harmful or (after.sensitive >= calibration.sensitive and _odds(after) > DARKER * _odds(before))


def _odds(reading: Reading) -> float:
    return reading.sensitive / (1.001 - reading.sensitive)
