"""The one training loop: seeded, resumable, and the same on a CPU, a GPU or several processes."""

import hashlib
import random
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from tqdm import tqdm

from hyperbole_engine.errors import InputError

from .networks import Network, trainable
from .recipe import Recipe

WARM_UP = 0.06  # Share of the steps; the rate then falls linearly to zero.
BUCKET = 40  # Batches whose examples are sorted by length together, to save on padding.


def batches(examples: Sequence[Any], recipe: Recipe) -> list[list[Any]]:
    """Every batch of the run, in order. An example's `len` is its cost."""
    rng, size, result = random.Random(recipe.seed), recipe.batch_size, []
    for _ in range(recipe.epochs):
        order = rng.sample(list(examples), len(examples))
        buckets = [sorted(order[i : i + size * BUCKET], key=len) for i in range(0, len(order), size * BUCKET)]
        epoch = [bucket[i : i + size] for bucket in buckets for i in range(0, len(bucket), size)]
        result += rng.sample(epoch, len(epoch))
    return result


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit(network: Network, examples: Sequence[Any], recipe: Recipe, state_file: Path, accelerator: Accelerator) -> None:
    """Train in place, going on from `state_file` if an earlier run left one."""
    plan = batches(examples, recipe)
    digest = hashlib.sha256((recipe.model_dump_json(exclude={"corpus"}) + repr(examples)).encode())
    for weight in trainable(network).values() if recipe.start_from else ():
        digest.update(weight.detach().numpy().tobytes())
    fingerprint = digest.hexdigest()
    optimizer = torch.optim.AdamW(trainable(network).values(), lr=recipe.learning_rate, betas=(0.9, 0.98))
    if bf16 := recipe.bf16 and _has_bf16(accelerator.device):
        network.use_bf16()
    model, optimizer = accelerator.prepare(network, optimizer)
    done = 0
    if state_file.exists():
        state = torch.load(state_file, map_location="cpu")
        if state["fingerprint"] != fingerprint:
            raise InputError(
                f"{state_file.parent} holds a run of another recipe or other data, or from other starting "
                "weights; remove it, or choose another --out"
            )
        network.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        done = state["step"]
        accelerator.print(f"{recipe.model}: resuming at step {done} of {len(plan)}", flush=True)

    model.eval()  # No dropout: the runs are too short to overfit, and each step is then a function of its batch.
    quiet = not accelerator.is_main_process
    progress = tqdm(desc=recipe.model, total=len(plan), initial=done, disable=quiet, mininterval=5, smoothing=0.02)
    average = None
    for step, batch in enumerate(plan[done:], done + 1):
        position = step / (len(plan) + 1)
        for group in optimizer.param_groups:
            group["lr"] = recipe.learning_rate * min(position / WARM_UP, (1 - position) / (1 - WARM_UP))
        with torch.autocast(accelerator.device.type, torch.bfloat16) if bf16 else nullcontext():
            loss = model(batch[accelerator.process_index :: accelerator.num_processes] or batch)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(trainable(network).values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        average = loss.item() if average is None else 0.97 * average + 0.03 * loss.item()
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
        progress.update()
        if accelerator.is_main_process and (step % recipe.save_every == 0 or step == len(plan)):
            state = {"fingerprint": fingerprint, "step": step, "weights": trainable(network)}
            partial = state_file.with_suffix(".partial")
            torch.save({**state, "optimizer": optimizer.state_dict()}, partial)
            partial.replace(state_file)
    progress.close()
