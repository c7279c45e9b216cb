"""Checkpoints behind the engine's interface: the reference for ONNX Runtime's answers and for its speed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from hyperbole_engine.models.bundle import Manifest
from hyperbole_engine.models.prompts import Prompts
from hyperbole_engine.models.runtime import Models

from .train import Checkpoint


class TorchModels(Models):
    """The three encoders, by their place in a bundle. The infiller's cache has no counterpart here."""

    batch_tokens = 512  # PyTorch is quickest with larger batches than ours.

    def __init__(self, manifest: Manifest, checkpoints: Mapping[str, Checkpoint]) -> None:
        self.manifest = manifest
        self.checkpoints = checkpoints

    def prompts(self, model: str) -> Prompts:
        return self.checkpoints[model].prompts

    @torch.inference_mode()
    def run(self, graph: str, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        network: Any = self.checkpoints[graph].network
        rows = [ids[mask > 0].tolist() for ids, mask in zip(inputs["ids"], inputs["mask"], strict=True)]
        if graph == "paraphrase":
            return {"tokens": inputs["ids"], "mean": network.embed(rows).numpy()}
        tokens, mean = network.read(rows)
        return {"tokens": tokens.numpy(), "mean": mean.numpy()}
