"""What the four networks share: a frozen base with LoRA weights, and the file that holds those weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from hyperbole_engine.errors import InputError
from hyperbole_engine.install.weights import LORA_SCALE

UNKNOWN = -1.0


class Network(torch.nn.Module):
    """`forward` takes a list of examples and returns their loss."""

    body: Any

    def adapt(self, body: Any, rank: int) -> None:
        body.pooler = None
        linear = [name for name, module in body.named_modules() if isinstance(module, torch.nn.Linear)]
        self.body = inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules=linear), body
        )

    def use_bf16(self) -> None:
        """Store the frozen weights as autocast would cast them at every step."""
        for weight in self.parameters():
            if not weight.requires_grad:
                weight.data = weight.data.bfloat16()
        for module in self.modules():
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False  # Autocast would only cast it back.
        self.body.set_attn_implementation("eager")  # The fused kernel's backward pass is slow on a CPU.

    def pad(self, rows: Sequence[Sequence[Any]], value: float = 0) -> torch.Tensor:
        tensors = [torch.as_tensor(row, device=self.body.device) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)

    def inputs(self, rows: Sequence[Sequence[int]]) -> dict[str, torch.Tensor]:
        mask = self.pad([[1] * len(row) for row in rows])
        return {"input_ids": self.pad(rows, self.body.config.pad_token_id), "attention_mask": mask}


class Tagger(Network):
    """An encoder with a linear head on each token."""

    def __init__(self, base: Path, rank: int, channels: int) -> None:
        super().__init__()
        self.adapt(AutoModel.from_pretrained(base, dtype=torch.float32), rank)
        self.head = torch.nn.Linear(self.body.config.hidden_size, channels)

    def read(self, rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each token's logits, and their mean over the sentence."""
        inputs = self.inputs(rows)
        tokens = self.head(self.body(**inputs).last_hidden_state).float()
        mask = inputs["attention_mask"][..., None]
        return tokens, (tokens * mask).sum(1) / mask.sum(1)


def known_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Binary cross-entropy, summed over the labels that are not UNKNOWN."""
    known = labels != UNKNOWN
    return torch.nn.functional.binary_cross_entropy_with_logits(logits[known], labels[known], reduction="sum")


def trainable(network: Network) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def _stored(network: Network) -> dict[str, torch.nn.Parameter]:
    """Named after the base checkpoint's tensors: `<module>.lora_A`, `<module>.lora_B` and `head.*`."""
    return {
        name.removeprefix("body.").removesuffix(".default.weight"): weight
        for name, weight in trainable(network).items()
    }


def save_adapter(network: Network, path: Path) -> None:
    save_file({name: weight.detach().cpu().half() for name, weight in _stored(network).items()}, path)


def load_adapter(network: Network, path: Path, head: bool = True) -> None:
    if not path.is_file():
        raise InputError(f"{path} is missing: train that model first")
    saved = load_file(path)
    for name, weight in _stored(network).items():
        if head or not name.startswith("head."):
            # A head may have gained channels since; those keep their starting values.
            target = weight.data[: len(saved[name])] if name.startswith("head.") and name in saved else weight.data
            if name not in saved or saved[name].shape != target.shape:
                raise InputError(f"{path} does not fit this recipe's base and rank (at {name})")
            target.copy_(saved[name])
