"""Building a bundle from a kit. A bundle appears whole or not at all."""

import os
import shutil
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file, save_file

from ..control import Progress, silent
from ..figures import read_bank
from ..models import bundle
from ..models.bundle import GRAPHS, Manifest, Precision
from ..models.runtime import Models
from ..pipeline.retrieve import core_vectors
from . import selfcheck
from .hub import WEIGHTS, fetch_base
from .weights import Weights, fill


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    paths = (path for path in sorted(folder.iterdir()) if path.name != bundle.BUNDLE)
    replace(manifest, files={path.name: bundle.fingerprint(path) for path in paths}).write(folder / bundle.BUNDLE)


def _add_bank(kit: Path, folder: Path, manifest: Manifest) -> None:
    """With its vectors, which only this bundle's paraphrase model can give."""
    _write_manifest(folder, manifest)
    with closing(Models(folder)) as models:
        save_file({"cores": core_vectors(models, read_bank(kit / bundle.BANK))}, folder / bundle.BANK_VECTORS)
    shutil.copyfile(kit / bundle.BANK, folder / bundle.BANK)


def build_bundle(
    kit: Path,
    target: Path,
    precision: Precision,
    progress: Progress = silent,
    source: Path | None = None,
    only: Collection[str] = GRAPHS,
) -> dict[str, float]:
    """Replace `target` if the new bundle passes its self-check, and return that check's differences.

    Base checkpoints may come from `source`. A bundle of `only` some models serves for the check alone.
    """
    manifest = Manifest.read(kit / bundle.KIT)
    bases = {model: fetch_base(base, progress, source) for model, base in manifest.bases.items() if model in only}
    partial, steps = target.with_name(f".{target.name}.partial"), len(bases) + 1
    shutil.rmtree(partial, ignore_errors=True)  # Left by a process that was killed.
    partial.mkdir(parents=True)
    try:
        for done, model in enumerate(bases):
            progress("Building the models", done, steps)
            shutil.copyfile(bases[model] / "tokenizer.json", bundle.tokenizer_file(partial, model))
            weights = Weights(bases[model] / WEIGHTS, bundle.adapter_file(kit, model))
            for graph in GRAPHS[model]:
                shutil.copyfile(bundle.kit_graph(kit, graph, precision), bundle.graph_file(partial, graph))
                fill(bundle.graph_file(partial, graph), weights, bundle.weights_file(partial, graph))
        if (kit / bundle.BANK).exists() and len(bases) == len(GRAPHS):
            progress("Building the models", len(bases), steps)
            _add_bank(kit, partial, replace(manifest, precision=precision))
        _write_manifest(partial, replace(manifest, precision=precision))
        reference = load_file(kit / bundle.REFERENCE)
        with closing(Models(partial)) as models:
            differences = selfcheck.check(models, {model: reference[model] for model in bases})
        for path in partial.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        shutil.rmtree(target, ignore_errors=True)
        partial.rename(target)
        progress("Building the models", steps, steps)
        return differences
    finally:
        shutil.rmtree(partial, ignore_errors=True)
