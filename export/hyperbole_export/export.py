"""Checkpoints to a kit and a bundle, by the same build that users' machines run."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file, save_file

from hyperbole_engine.errors import InputError
from hyperbole_engine.install.build import build_bundle
from hyperbole_engine.install.hub import FILES, fetch_base, sha256
from hyperbole_engine.models import bundle
from hyperbole_engine.models.bundle import GRAPHS, PRECISIONS, Manifest, Precision
from hyperbole_training.torch_models import TorchModels
from hyperbole_training.train import open_checkpoint

from . import reference
from .graphs import make_graph


def _add_to_kit(path: Path, kit: Path) -> None:
    """Write one model's graphs, adapter, reference outputs and entries in the manifest."""
    model, checkpoint = path.name, open_checkpoint(path)
    network, base = checkpoint.network, checkpoint.base
    manifest, folder = Manifest.read(kit / bundle.KIT), fetch_base(base)
    with reference.recording_peaks(network) as peaks:
        expected = reference.answers(model, TorchModels(manifest, {model: checkpoint}))
    save_file(load_file(kit / bundle.REFERENCE) | {model: expected}, kit / bundle.REFERENCE)
    save_file(load_file(path / "adapter.safetensors") | peaks, bundle.adapter_file(kit, model))
    channels = network.head.out_features if hasattr(network, "head") else None
    for graph in GRAPHS[model]:
        for precision in PRECISIONS:
            proto = make_graph(graph, bundle.weights_file(kit, graph).name, network.body.config, channels, precision)
            bundle.kit_graph(kit, graph, precision).write_bytes(proto.SerializeToString())
    manifest.bases[model] = replace(base, checksums={file: sha256(folder / file) for file in FILES})
    classifier = manifest.mover.classifier or checkpoint.model == "mover-classifier"
    replace(manifest, mover=replace(manifest.mover, classifier=classifier, **checkpoint.masking)).write(
        kit / bundle.KIT
    )


def export(runs: Path, out: Path, precision: Precision = "int8", kit_out: Path | None = None) -> dict[str, float]:
    """Export the checkpoints in `runs`; the shipped models stand in for any that it lacks.

    Returns each check's largest difference from PyTorch. If one fails, nothing is written.
    """
    checkpoints = [runs / model for model in GRAPHS if any((runs / model).glob("*"))]  # A refused run leaves none.
    if not checkpoints:
        raise InputError(f"{runs} has no checkpoint: expected a folder named {' or '.join(GRAPHS)} in it")
    out = out.resolve()
    ours = {bundle.BUNDLE, *Manifest.read(out / bundle.BUNDLE).files} if (out / bundle.BUNDLE).exists() else set()
    if out == Path.cwd() or (out.exists() and (out.is_file() or {path.name for path in out.iterdir()} - ours)):
        raise InputError(f"{out} would be replaced, and it is more than a bundle; choose another --out")
    differences: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(shutil.copytree(bundle.SHIPPED, Path(scratch, "kit")))
        for checkpoint in checkpoints:
            _add_to_kit(checkpoint, kit)
        if precision != "fp32":
            differences |= build_bundle(kit, Path(scratch, "fp32"), "fp32", only=[path.name for path in checkpoints])
        differences |= build_bundle(kit, out, precision)
        if kit_out:
            shutil.copytree(kit, kit_out, dirs_exist_ok=True)
    return differences
