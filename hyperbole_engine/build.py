"""Building a bundle from a kit. A bundle appears whole or not at all."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from . import bundle
from .bundle import GRAPHS, Manifest, Precision
from .download import Progress, silent
from .hub import WEIGHTS, fetch_base
from .weights import Weights, fill


def build_bundle(
    kit: Path,
    target: Path,
    precision: Precision,
    progress: Progress = silent,
    source: Path | None = None,
    check: Callable[[Path], None] | None = None,
) -> None:
    """Replace `target`, unless `check` raises on the finished files. Base checkpoints may come from `source`."""
    manifest = Manifest.read(kit / bundle.KIT)
    bases = {model: fetch_base(base, progress, source) for model, base in manifest.bases.items()}
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # Left by a process that was killed.
    partial.mkdir(parents=True)
    try:
        for done, (model, graphs) in enumerate(GRAPHS.items()):
            progress("Building the models", done, len(GRAPHS))
            shutil.copyfile(bases[model] / "tokenizer.json", bundle.tokenizer_file(partial, model))
            weights = Weights(bases[model] / WEIGHTS, bundle.adapter_file(kit, model))
            for graph in graphs:
                shutil.copyfile(bundle.kit_graph(kit, graph, precision), bundle.graph_file(partial, graph))
                fill(bundle.graph_file(partial, graph), weights, bundle.weights_file(partial, graph))
        files = {path.name: bundle.fingerprint(path) for path in sorted(partial.iterdir())}
        replace(manifest, precision=precision, files=files).write(partial / bundle.BUNDLE)
        if check:
            check(partial)
        for path in partial.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        shutil.rmtree(target, ignore_errors=True)
        partial.rename(target)
        progress("Building the models", len(GRAPHS), len(GRAPHS))
    finally:
        shutil.rmtree(partial, ignore_errors=True)
