"""Running each contender in turn, in a process of its own, and comparing them."""

import random
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine, HyperboleError, InputError
from hyperbole_engine.control import Progress, silent
from hyperbole_engine.install import store
from hyperbole_engine.models.bundle import open_bundle
from hyperbole_engine.places import best_places

from ..evaluation.sheets import flagged_real
from ..public import PublicData
from .machine import limits
from .workload import SCANNED, Workload

# The peer, our contender, and how many times faster ours should be.
COMPARISONS = (
    ("paper", "suggest", 8),
    ("torch_suggest", "suggest", 5),
    ("ctranslate2_infill", "infill", 1),
    ("torch_scan", "scan", 4),
)


def workload(
    data_dir: Path, count: int, threads: int, tagger: str, scratch: Path, progress: Progress = silent
) -> Workload:
    """`count` flagged sentences of GoEmotions and Common Voice, and as many batches to scan, flagged or not."""
    public, masks = PublicData(data_dir), []
    pool = list(dict.fromkeys(s for name in ("goemotions", "common-voice") for s in public.sentences(name).values()))
    engine = Engine(store.install(progress), threads=threads)
    for reference, _ in flagged_real(engine, public, "dev", count + 10):
        masks += [list(place.masks) for place in best_places(engine.read(public.sentence(reference)), "up")]
    rounds = count + 1
    if len(masks) < 2 or len(pool) < rounds:
        raise InputError(f"{data_dir} has too few sentences to time")
    chosen = random.Random(0).sample(pool, min(len(pool), SCANNED * rounds))
    documents = [chosen[i::rounds] for i in range(rounds)]
    return Workload(engine.models.folder, threads, masks[: count + 1], documents, data_dir, tagger, scratch)


def _run(module: str, name: str, load: Workload) -> dict[str, Any]:
    try:
        return getattr(import_module(f"{__package__}.{module}"), name)(load)
    except ModuleNotFoundError as error:
        return {"not_run": f"it needs {error.name}; in the project's folder run: pip install '.[bench]'"}
    except HyperboleError as error:
        return {"not_run": str(error)}


def _in_own_process(module: str, name: str, load: Workload) -> dict[str, Any]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, module, name, load).result()


def bench(load: Workload, progress: Progress = silent) -> dict[str, Any]:
    """A ratio is the peer's median over ours, or None if the peer could not run."""
    turns = dict.fromkeys(turn for peer, ours, _ in COMPARISONS for turn in (("ours", ours), ("peers", peer)))
    results, machine = {}, limits(load.threads)
    for module, name in turns:
        progress(f"Timing {name}", 0, 0)
        if name == "ctranslate2_infill":
            results[name] = _in_own_process(module, "convert_infiller", load) or _in_own_process(
                "translator", name, load
            )
        else:
            results[name] = _in_own_process(module, name, load)
    for stage in (stage for result in results.values() for stage in result.get("stages", {}).values()):
        if "gop" in stage:  # The least time that the machine's matrix and memory throughput allow.
            floor = max(stage["gop"] / machine["int8_gops"], stage["weights_gb"] / machine["memory_gb_per_s"])
            stage["times_the_limit"] = round(stage["ms"] / (1000 * floor), 2)
    ratios = [
        None if "not_run" in results[peer] else round(results[peer]["median_ms"] / results[ours]["median_ms"], 2)
        for peer, ours, _ in COMPARISONS
    ]
    return {
        "ratios": ratios,
        "targets": [target for *_, target in COMPARISONS],
        "threads": load.threads,
        "precision": open_bundle(load.bundle).precision,
        "sentences": len(load.masks) - 1,
        "sentences_scanned_a_second": round(1000 * len(load.documents[-1]) / results["scan"]["median_ms"]),
        "machine": machine,
        "contenders": results,
    }
