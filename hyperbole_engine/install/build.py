"""Building a bundle from a kit. A model appears whole or not at all."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ..control import Progress, silent
from ..figures import read_bank
from ..models import bundle
from ..models.bundle import GRAPHS, Manifest, Precision
from ..models.runtime import Models
from ..models.sessions import pack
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
        np.save(folder / bundle.BANK_VECTORS, models.embed(list(read_bank(kit / bundle.BANK))))
    shutil.copyfile(kit / bundle.BANK, folder / bundle.BANK)


def _sync(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def _partial(target: Path) -> Iterator[Path]:
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # Left by a process that was killed.
    partial.mkdir(parents=True)
    try:
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _build(
    kit: Path, folder: Path, precision: Precision, bases: dict[str, Path], packed: bool, progress: Progress = silent
) -> dict[str, float]:
    """The models that have a base, and their self-check's differences."""
    manifest, steps = replace(Manifest.read(kit / bundle.KIT), precision=precision), len(bases) + 1
    for done, (model, base) in enumerate(bases.items()):
        progress("Building the models", done, steps)
        shutil.copyfile(base / "tokenizer.json", bundle.tokenizer_file(folder, model))
        weights = Weights(base / WEIGHTS, bundle.adapter_file(kit, model))
        for graph in GRAPHS[model]:
            shutil.copyfile(bundle.kit_graph(kit, graph, precision), bundle.graph_file(folder, graph))
            fill(bundle.graph_file(folder, graph), weights, bundle.weights_file(folder, graph))
            if packed:
                pack(folder, graph)
    progress("Building the models", len(bases), steps)
    if (kit / bundle.BANK).exists() and "paraphrase" in bases:
        _add_bank(kit, folder, manifest)
    _write_manifest(folder, manifest)
    reference = load_file(kit / bundle.REFERENCE)
    with closing(Models(folder)) as models:
        differences = selfcheck.check(models, {model: reference[model] for model in bases})
    _sync(folder)
    progress("Building the models", steps, steps)
    return differences


def _fetch(
    kit: Path, only: Collection[str], progress: Progress = silent, source: Path | None = None
) -> dict[str, Path]:
    bases = Manifest.read(kit / bundle.KIT).bases
    return {model: fetch_base(base, progress, source) for model, base in bases.items() if model in only}


def build_bundle(kit: Path, target: Path, precision: Precision, only: Collection[str] = GRAPHS) -> dict[str, float]:
    """For any machine. It replaces `target` if it passes its self-check, whose differences are returned."""
    with _partial(target) as partial:
        differences = _build(kit, partial, precision, _fetch(kit, only), packed=False)
        shutil.rmtree(target, ignore_errors=True)
        partial.rename(target)
        return differences


def add_models(
    kit: Path, target: Path, precision: Precision, only: Collection[str], progress: Progress, source: Path | None
) -> None:
    """For this machine. The manifest is replaced last, so other processes go on with what `target` had."""
    bases = _fetch(kit, only, progress, source)
    with _partial(target) as partial:
        _build(kit, partial, precision, bases, packed=True, progress=progress)
        if "detector" in only:  # It comes first, so there is nothing to keep.
            shutil.rmtree(target, ignore_errors=True)
            partial.rename(target)
            return
        had, added = Manifest.read(target / bundle.BUNDLE), Manifest.read(partial / bundle.BUNDLE)
        overall = had.precision if precision == "int8" else precision
        replace(added, precision=overall, files=had.files | added.files).write(partial / bundle.BUNDLE)
        _sync(partial)
        for name in (*added.files, bundle.BUNDLE):
            (partial / name).replace(target / name)
