"""Checking that a bundle computes, on this processor, what its checkpoints did in PyTorch."""

from collections.abc import Mapping

import numpy as np

from ..errors import ModelError
from ..models.decoder import Decoding
from ..models.prompts import Mask, Prompts
from ..models.runtime import Models, sigmoid
from ..records import LEVELS, Level

# The largest difference allowed in any probability, or in any cosine between sentences.
# fp32 shows that the graphs are right; int8 only that quantising has not broken them.
TOLERANCE = {"fp32": 0.001, "int8": 0.25}
INFILLER_TOLERANCE = {"fp32": 0.001, "int8": 2.0}  # In any token's log-probability.
MEAN_TOLERANCE = 0.1  # Of those, for the mean difference: an outlier is rounding, a steady error is not.

# The text before a span, its wording at each level, and the text after. A kit's reference outputs are for these.
_PROBES = (
    "The queue moved |slowly|at a crawl|an inch a century|more slowly than the continents|.",
    "|A few|Dozens of|A million|All the world's| pigeons sat on the roof of the old station this morning.",
    "ugh this bag is |heavy|a dead weight|made of lead|bending the floor| lol 😅",
    "Was the café really |that full|packed|bursting at the seams|holding the whole country|, Ana?",
    "We have tested the new scheduler on |many|countless|a trillion|all conceivable| workloads since 2019.",
    "“I |miss|ache for|can't breathe without|would swim an ocean for| you,” he wrote.",
    "Our kettle is |old|ancient|prehistoric|older than water|, but it works, and nobody wants a new one.",
    "I don't |much like|care a bit for|have an atom of love for|share a planet with| parsley!",
)
FILLS: list[tuple[Mask, Level, str]] = [
    (Mask(left + wordings[0] + right, len(left), len(left + wordings[0])), level, wording)
    for left, *wordings, right in (probe.split("|") for probe in _PROBES)
    for level, wording in zip(LEVELS, wordings, strict=True)
]


class DisagreementError(ModelError):
    pass


def probe_rows(model: str, prompts: Prompts) -> list[list[int]]:
    if model == "ranker":
        return [prompts.candidate(*fill) for fill in FILLS]
    return [prompts.sentence(mask.fill(wording))[0] for mask, _, wording in FILLS]


def encoder_answers(model: str, models: Models) -> np.ndarray:
    tokens, mean = models.encode(model, probe_rows(model, models.prompts(model)))
    if model == "paraphrase":
        unit = mean / np.linalg.norm(mean, axis=1, keepdims=True)
        return (unit @ unit.T).ravel()
    per_token = tokens if model == "detector" else []
    return sigmoid(np.concatenate([mean[:, :2].ravel(), *(row[1:-1, 2:].ravel() for row in per_token)]))


def _infiller_answers(models: Models) -> np.ndarray:
    log_probs = []
    for mask, level, wording in FILLS:  # Token by token, so that the cache is checked too.
        decoding = Decoding(models, [(mask, level)])
        for token in models.prompts("infiller").target(wording):
            log_probs.append(decoding.log_probs[0, token])
            decoding.step([0], [token])
    return np.array(log_probs)


def check(models: Models, reference: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Each model's largest difference from its reference outputs, if all are within the tolerance."""
    differences, precision = {}, str(models.manifest.precision)
    for model, expected in reference.items():
        answers = _infiller_answers(models) if model == "infiller" else encoder_answers(model, models)
        errors = np.abs(answers - expected)
        differences[f"{model} {precision}"] = largest = float(errors.max())
        tolerance = (INFILLER_TOLERANCE if model == "infiller" else TOLERANCE)[precision]
        if not (largest <= tolerance and errors.mean() <= MEAN_TOLERANCE * tolerance):
            raise DisagreementError(
                f"the {model} ({precision}) differs from PyTorch by up to {largest:.4f} and {errors.mean():.4f} "
                f"on average, beyond the tolerance of {tolerance} and a tenth of it; no bundle was written"
            )
    return differences
