"""A frozen encoder's hidden states at every layer, cached on disk."""

import hashlib
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import InputError, ModelError
from hyperbole_engine.install.hub import cache_folder, fetch_base

from ..train import open_checkpoint, open_shipped
from .spans import Target

SHIPPED = "shipped"
BATCH = 32


@dataclass(frozen=True)
class Representations:
    states: torch.Tensor  # By layer (0 is the embeddings), then every sentence's tokens end to end.
    tokens: dict[str, list[list[int]]]  # For "word_in_context" and "sentence", each target's tokens in `states`.


def is_ours(name: str) -> bool:
    return name == SHIPPED or Path(name, "checkpoint.json").is_file()


def _load(name: str) -> tuple[Any, Any]:
    if is_ours(name):
        checkpoint = open_shipped("detector") if name == SHIPPED else open_checkpoint(Path(name))
        model, tokenizer = checkpoint.network.body, AutoTokenizer.from_pretrained(fetch_base(checkpoint.base))
    else:
        try:
            model, tokenizer = AutoModel.from_pretrained(name, dtype=torch.float32), AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise ModelError(f"cannot load {name} from a folder or the Hugging Face hub: {cause}") from error
    model.pooler = None  # Unused, and random if the checkpoint has none.
    return (model.get_encoder() if model.config.is_encoder_decoder else model).eval(), tokenizer


@torch.no_grad()
def _encode(model: Any, rows: Sequence[list[int]], progress: Progress) -> torch.Tensor:
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    found: dict[int, torch.Tensor] = {}
    for first in range(0, len(order), BATCH):
        batch = order[first : first + BATCH]
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(rows[i]) for i in batch], batch_first=True)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(rows[i]) for i in batch])[:, None]
        layers = torch.stack(model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True).hidden_states)
        found |= {i: layers[:, row, : len(rows[i])].clamp(-6e4, 6e4).half() for row, i in enumerate(batch)}
        progress("Encoding", len(found), len(rows))
    return torch.cat([found[i] for i in range(len(rows))], 1)


def _cached(model: Any, rows: Sequence[list[int]], progress: Progress) -> torch.Tensor:
    """By the weights and the tokens themselves, so that a retrained checkpoint never meets stale states."""
    weights = [zlib.crc32(weight.detach().contiguous().numpy().data) for weight in model.parameters()]
    path = cache_folder() / "probes" / hashlib.sha256(repr((weights, rows)).encode()).hexdigest()[:12] / "states"
    try:
        return load_file(path)["states"]
    except (OSError, SafetensorError):
        states, partial = _encode(model, rows, progress), path.with_suffix(f".{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({"states": states}, partial)
    partial.replace(path)
    return states


def represent(name: str, targets: Sequence[Target], progress: Progress = silent) -> Representations:
    """`name` is on the Hugging Face hub, a model's folder, a checkpoint of ours, or "shipped" for the detector."""
    model, tokenizer = _load(name)
    encoded = tokenizer([target.text for target in targets], return_offsets_mapping=True)
    limit = getattr(model.config, "max_position_embeddings", 512) - 2
    tokens: dict[str, list[list[int]]] = {"word_in_context": [], "sentence": []}
    first = 0
    for target, ranges in zip(targets, encoded["offset_mapping"], strict=True):
        if len(ranges) > limit:
            raise InputError(f"{target.text[:40]!r}… has {len(ranges)} tokens, and {name} takes {limit}")
        for view, (start, end) in zip(tokens, [(target.start, target.end), (0, len(target.text))], strict=True):
            tokens[view].append([first + i for i, (a, b) in enumerate(ranges) if a < end and start < b])
        if not tokens["word_in_context"][-1]:
            raise InputError(f"{name} has no token for the span of {target.text[:40]!r}")
        first += len(ranges)
    return Representations(_cached(model, encoded["input_ids"], progress), tokens)
