"""Running a recipe, and opening the checkpoint that it leaves.

A checkpoint is a folder: `adapter.safetensors`, `checkpoint.json` (written last), `state.pt` to resume
from and, for a shrunken base, `base/`.
"""

import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import Accelerator
from accelerate.utils import set_seed
from safetensors.numpy import load_file

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import InputError
from hyperbole_engine.install.hub import fetch_base, pin
from hyperbole_engine.models.bundle import KIT, SHIPPED, Base, Manifest, adapter_file
from hyperbole_engine.models.prompts import MoverPrompts, Prompts

from . import classifier, detector, infiller, paraphrase, ranker
from .corpus import Corpus
from .loop import fit
from .masking import Masker
from .networks import Network, load_adapter, save_adapter
from .own import Own
from .recipe import Recipe

FORMAT = 1
MODELS: dict[str, tuple[Any, Any]] = {
    "detector": (detector.Detector, detector.examples),
    "infiller": (infiller.Infiller, infiller.examples),
    "paraphrase": (paraphrase.Paraphrase, paraphrase.examples),
    "ranker": (ranker.Ranker, ranker.examples),
    "mover-infiller": (infiller.Infiller, infiller.mover_examples),
    "mover-classifier": (classifier.Classifier, classifier.examples),
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Checkpoint:
    model: str
    network: Network
    base: Base
    prompts: Prompts
    masking: dict[str, Any]  # MOVER's infiller keeps its `tagger` and `patterns`.


def _prompts(model: str, base_folder: Path) -> Prompts:
    return (MoverPrompts if model == "mover-infiller" else Prompts)(base_folder / "tokenizer.json")


def choose_examples(recipe: Recipe, corpus: Corpus, prompts: Prompts) -> list[Any]:
    rng = random.Random(recipe.seed)
    groups = MODELS[recipe.model][1](corpus, prompts, rng)
    if unknown := recipe.mix.keys() - groups.keys():
        raise InputError(f"mix.{min(unknown)} is not a group of the {recipe.model}; it has {', '.join(groups)}")
    chosen = []
    # A group is made only when it is read, so those that are left out draw no random numbers.
    for name, times in (recipe.mix or dict.fromkeys(groups, 1.0)).items():
        group, (whole, part) = list(groups[name]), divmod(times, 1)
        chosen += group * int(whole) + rng.sample(group, round(part * len(group)))
    if not chosen and recipe.epochs:
        remedy = (
            "pass --hyperboles" if recipe.model == "mover-infiller" else "name a corpus in the recipe, or pass --pairs"
        )
        raise InputError(f"nothing to train the {recipe.model} on: {remedy}")
    return rng.sample(chosen, min(len(chosen), recipe.max_examples or len(chosen)))


def _base_folder(recipe: Recipe, base: Base, folder: Path, progress: Progress) -> Path:
    if not recipe.shrink:
        return fetch_base(base, progress)
    source, tiny = fetch_base(base, weights=False), folder / "base"
    if not (tiny / "tokenizer.json").exists():
        config = transformers.AutoConfig.from_pretrained(source, **recipe.shrink)
        transformers.AutoModel.from_config(config).save_pretrained(tiny)
        shutil.copyfile(source / "tokenizer.json", tiny / "tokenizer.json")
    return tiny


def train(recipe: Recipe, out: Path, data_dir: Path, own: Own | None = None, progress: Progress = silent) -> Path:
    """Run a recipe, or go on with it, and return its checkpoint."""
    corpus = Corpus(recipe.corpus, data_dir if recipe.public_data else None, own)
    folder = out / (recipe.name or recipe.place)
    set_seed(recipe.seed)  # For a shrunken base; again below, since a resumed run does not make one.
    if not recipe.epochs and (folder / "state.pt").exists():
        raise InputError(f"{folder} holds a trained checkpoint; choose another --out")
    accelerator = Accelerator()
    with accelerator.main_process_first():
        folder.mkdir(parents=True, exist_ok=True)
        base = pin(recipe.base, recipe.revision)
        base_folder = _base_folder(recipe, base, folder, progress)
    examples = choose_examples(recipe, corpus, _prompts(recipe.model, base_folder))
    accelerator.print(f"{recipe.model}: {len(examples):,} examples", flush=True)

    set_seed(recipe.seed)
    network = MODELS[recipe.model][0](base_folder, recipe.rank)
    if recipe.start_from == "shipped":
        load_adapter(network, adapter_file(SHIPPED, recipe.place))
    elif recipe.start_from:
        same_model = _record(out / recipe.start_from)["model"] == recipe.model
        load_adapter(network, out / recipe.start_from / "adapter.safetensors", head=same_model)
    fit(network, examples, recipe, folder / "state.pt", accelerator)

    if accelerator.is_main_process:
        save_adapter(network, folder / "adapter.safetensors")
        record: dict[str, Any] = {
            "format": FORMAT,
            "model": recipe.model,
            "rank": recipe.rank,
            "examples": len(examples),
        }
        if recipe.model == "mover-infiller":
            record["masking"] = {"tagger": corpus.own.tagger, "patterns": sorted(Masker(corpus).patterns)}
        stored_base = None if recipe.shrink else base.to_json()
        (folder / "checkpoint.json").write_text(json.dumps({**record, "base": stored_base}, indent=1))
        print(f"{recipe.model}: saved in {folder}", flush=True)
    accelerator.wait_for_everyone()
    return folder


def _record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / "checkpoint.json").read_text())
        if record["format"] > FORMAT:
            raise InputError(f"{folder} was trained by a newer Hyperbole; upgrade to use it")
        return {name: record[name] for name in ("model", "rank", "base")} | {"masking": record.get("masking", {})}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a finished checkpoint ({error}); run its recipe") from error


def open_shipped(model: str) -> Checkpoint:
    adapter, base = adapter_file(SHIPPED, model), Manifest.read(SHIPPED / KIT).bases[model]
    rank = next(len(tensor) for name, tensor in load_file(adapter).items() if name.endswith("lora_A"))
    return _open(model, rank, base, adapter, {})


def open_checkpoint(folder: Path) -> Checkpoint:
    record = _record(folder)
    base = Base.from_json(record["base"]) if record["base"] else pin(str(folder / "base"))
    return _open(record["model"], record["rank"], base, folder / "adapter.safetensors", record["masking"])


def _open(model: str, rank: int, base: Base, adapter: Path, masking: dict[str, Any]) -> Checkpoint:
    base_folder = fetch_base(base)
    network = MODELS[model][0](base_folder, rank)
    if adapter.is_file() and (head := load_file(adapter).get("head.weight")) is not None:
        network.head = torch.nn.Linear(*head.shape[::-1])  # With the channels that it was trained on, and no others.
    load_adapter(network, adapter)
    return Checkpoint(model, network.eval(), base, _prompts(model, base_folder), masking)
