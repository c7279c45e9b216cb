"""Checkpoints to a kit and a bundle, by the same build that users' machines run."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from hyperbole_engine import bundle
from hyperbole_engine.build import build_bundle
from hyperbole_engine.bundle import GRAPHS, PRECISIONS, Base, Manifest, Precision
from hyperbole_engine.download import sha256
from hyperbole_engine.errors import InputError
from hyperbole_engine.hub import FILES, fetch_base
from hyperbole_engine.prompts import Prompts
from hyperbole_engine.runtime import Models
from hyperbole_training.train import open_checkpoint

from . import agreement
from .graphs import make_graph


def _add_to_kit(checkpoint: Path, kit: Path) -> tuple[Base, np.ndarray]:
    """Write one model's graphs and adapter; return its base and PyTorch's answers to the probes."""
    model = checkpoint.name
    network, base = open_checkpoint(checkpoint)
    folder = fetch_base(base)
    with agreement.recording_peaks(network) as peaks:
        expected = agreement.reference(model, network, Prompts(folder / "tokenizer.json"))
    save_file(load_file(checkpoint / "adapter.safetensors") | peaks, bundle.adapter_file(kit, model))
    channels = network.head.out_features if hasattr(network, "head") else None
    for graph in GRAPHS[model]:
        for precision in PRECISIONS:
            proto = make_graph(graph, bundle.weights_file(kit, graph).name, network.body.config, channels, precision)
            bundle.kit_graph(kit, graph, precision).write_bytes(proto.SerializeToString())
    return replace(base, checksums={file: sha256(folder / file) for file in FILES}), expected


def export(runs: Path, out: Path, precision: Precision = "int8", kit_out: Path | None = None) -> dict[str, float]:
    """Export the checkpoints in `runs`; the shipped models stand in for any that it lacks.

    Returns each check's largest difference from PyTorch. If one fails, nothing is written.
    """
    checkpoints = [runs / model for model in GRAPHS if (runs / model).is_dir()]
    if not checkpoints:
        raise InputError(f"{runs} has no checkpoint: expected a folder named {' or '.join(GRAPHS)} in it")
    out = out.resolve()
    ours = {bundle.BUNDLE, *Manifest.read(out / bundle.BUNDLE).files} if (out / bundle.BUNDLE).exists() else set()
    if out == Path.cwd() or (out.exists() and (out.is_file() or {path.name for path in out.iterdir()} - ours)):
        raise InputError(f"{out} would be replaced, and it is more than a bundle; choose another --out")
    differences, expected = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(shutil.copytree(bundle.SHIPPED, Path(scratch, "kit")))
        manifest = Manifest.read(kit / bundle.KIT)
        for checkpoint in checkpoints:
            manifest.bases[checkpoint.name], expected[checkpoint.name] = _add_to_kit(checkpoint, kit)
        manifest.write(kit / bundle.KIT)

        def check(folder: Path) -> None:
            models = Models(folder)
            for model, answers in expected.items():
                differences[f"{model} {models.manifest.precision}"] = agreement.check(model, answers, models)

        if precision != "fp32":
            build_bundle(kit, Path(scratch, "fp32"), "fp32", check=check)
        build_bundle(kit, out, precision, check=check)
        if kit_out:
            shutil.copytree(kit, kit_out, dirs_exist_ok=True)
    return differences
