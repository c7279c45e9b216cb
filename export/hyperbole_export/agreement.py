"""The check that a bundle computes what its checkpoints do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from hyperbole_engine.decoder import Decoding
from hyperbole_engine.errors import ModelError
from hyperbole_engine.prompts import Mask, Prompts
from hyperbole_engine.records import Level
from hyperbole_engine.runtime import Models, sigmoid
from hyperbole_training.infiller import pack
from hyperbole_training.pairs import parse_slots

# The largest difference allowed in any probability, or in any cosine between sentences.
# fp32 shows that the graphs are right; int8 only that quantising has not broken them.
TOLERANCE = {"fp32": 0.001, "int8": 0.25}
INFILLER_TOLERANCE = {"fp32": 0.001, "int8": 2.0}  # In any token's log-probability.

PROBES = [
    parse_slots(line)
    for line in (
        "The queue moved {slowly|at a crawl|an inch a century|more slowly than the continents}.",
        "{A few|Dozens of|A million|All the world's} pigeons sat on the roof of the old station this morning.",
        "ugh this bag is {heavy|a dead weight|made of lead|bending the floor} lol 😅",
        "Was the café really {that full|packed|bursting at the seams|holding the whole country}, Ana?",
        "We have tested the new scheduler on {many|countless|a trillion|all conceivable} workloads since 2019.",
        "“I {miss|ache for|can't breathe without|would swim an ocean for} you,” he wrote.",
        "Our kettle is {old|ancient|prehistoric|older than water}, but it works, and nobody wants a new one.",
        "I don't {much like|care a bit for|have an atom of love for|share a planet with} parsley!",
    )
]
FILLS: list[tuple[Mask, Level, str]] = [
    (pair.at("plain")[0], level, wording) for pair in PROBES for level, wording in pair.slots[0].items()
]


def _rows(model: str, prompts: Prompts) -> list[list[int]]:
    if model == "ranker":
        return [prompts.candidate(*fill) for fill in FILLS]
    return [prompts.sentence(mask.fill(wording))[0] for mask, _, wording in FILLS]


def _cosines(vectors: np.ndarray) -> np.ndarray:
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (unit @ unit.T).ravel()


@torch.no_grad()
def reference(model: str, network: Any, prompts: Prompts) -> np.ndarray:
    """PyTorch's answers to the probes."""
    if model == "infiller":
        logits, labels = network.logits([pack(prompts, mask, [(level, wording)]) for mask, level, wording in FILLS])
        return logits.log_softmax(-1)[range(len(labels)), labels].numpy()
    rows = _rows(model, prompts)
    if model == "paraphrase":
        return _cosines(network.embed(rows).numpy())
    tokens, mean = network.read(rows)
    per_token = [tokens[i, : len(row)] for i, row in enumerate(rows)] if model == "detector" else []
    return torch.cat([mean[:, :2].ravel(), *(row[1:-1, 2:].ravel() for row in per_token)]).sigmoid().numpy()


def _answers(model: str, models: Models) -> np.ndarray:
    prompts = models.prompts(model)
    if model == "infiller":
        log_probs = []
        for mask, level, wording in FILLS:  # Token by token, so that the cache is checked too.
            decoding = Decoding(models, [(mask, level)])
            for token in prompts.target(wording):
                log_probs.append(decoding.log_probs[0, token])
                decoding.step([0], [token])
        return np.array(log_probs)
    tokens, mean = models.encode(model, _rows(model, prompts))
    if model == "paraphrase":
        return _cosines(mean)
    per_token = tokens if model == "detector" else []
    return sigmoid(np.concatenate([mean[:, :2].ravel(), *(row[1:-1, 2:].ravel() for row in per_token)]))


def check(model: str, expected: np.ndarray, models: Models) -> float:
    """The largest difference from `expected`, if it is within the tolerance."""
    difference = float(np.abs(_answers(model, models) - expected).max())
    tolerance = (INFILLER_TOLERANCE if model == "infiller" else TOLERANCE)[str(models.manifest.precision)]
    if not difference <= tolerance:
        raise ModelError(
            f"the {model} in ONNX ({models.manifest.precision}) differs from PyTorch by {difference:.4f}, "
            f"beyond the tolerance of {tolerance}; nothing was exported"
        )
    return difference


@contextmanager
def recording_peaks(network: Any) -> Iterator[dict[str, np.ndarray]]:
    """Each linear module's largest input in each channel, for `hyperbole_engine.weights` to even out."""
    peaks: dict[str, np.ndarray] = {}

    def watch(name: str, module: torch.nn.Module) -> Any:
        def record(_: Any, inputs: tuple[torch.Tensor]) -> None:
            peaks[f"{name}.peaks"] = inputs[0].abs().flatten(0, -2).amax(0).half().numpy()

        return module.register_forward_pre_hook(record)

    hooks = [watch(name, module) for name, module in network.body.named_modules() if hasattr(module, "lora_A")]
    yield peaks
    for hook in hooks:
        hook.remove()
