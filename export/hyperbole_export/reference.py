"""What a kit records of a checkpoint at work: its answers to the self-check, and the size of its activations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from hyperbole_engine.install.selfcheck import FILLS, encoder_answers
from hyperbole_training.infiller import pack
from hyperbole_training.torch_models import TorchModels


@torch.no_grad()
def answers(model: str, models: TorchModels) -> np.ndarray:
    if model != "infiller":
        return encoder_answers(model, models)
    packed = [pack(models.prompts(model), mask, [(level, wording)]) for mask, level, wording in FILLS]
    logits, labels = models.checkpoints[model].network.logits(packed)
    return logits.log_softmax(-1)[range(len(labels)), labels].numpy()


@contextmanager
def recording_peaks(network: Any) -> Iterator[dict[str, np.ndarray]]:
    """Each linear module's largest input in each channel, for `hyperbole_engine.install.weights` to even out."""
    peaks: dict[str, np.ndarray] = {}

    def watch(name: str, module: torch.nn.Module) -> Any:
        def record(_: Any, inputs: tuple[torch.Tensor]) -> None:
            now = inputs[0].abs().flatten(0, -2).amax(0).half().numpy()
            peaks[f"{name}.peaks"] = np.maximum(now, peaks.get(f"{name}.peaks", now))

        return module.register_forward_pre_hook(record)

    hooks = [watch(name, module) for name, module in network.body.named_modules() if hasattr(module, "lora_A")]
    yield peaks
    for hook in hooks:
        hook.remove()
