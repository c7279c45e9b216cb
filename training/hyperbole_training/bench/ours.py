"""Our contenders, with an account of where their time goes."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import onnx

from hyperbole_engine import Engine
from hyperbole_engine.models import bundle
from hyperbole_engine.models.decoder import Decoding
from hyperbole_engine.models.runtime import Models
from hyperbole_engine.text.language import is_english

from .workload import BEAMS, REQUEST, STEPS, Workload, measure


class Metered(Models):
    def __init__(self, load: Workload) -> None:
        super().__init__(load.bundle, load.threads)
        self.meters: dict[str, Counter[str]] = defaultdict(Counter)

    def run(self, graph: str, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        began = time.perf_counter_ns()
        outputs = super().run(graph, inputs)
        tokens = int(inputs["mask"].sum()) if "mask" in inputs else inputs["ids"].size  # Padding is waste, not work.
        took = time.perf_counter_ns() - began
        self.meters[graph].update(ns=took, calls=1, tokens=tokens, rows=len(inputs.get("rows", ())))
        return outputs

    def stage(self, graph: str, items: int) -> dict[str, float]:
        """For one item: the time, the matrix operations, and the weights that have to be read."""
        tensors = onnx.load(bundle.graph_file(self.folder, graph), load_external_data=False).graph.initializer
        meter, operations, weights = self.meters[graph], 0, 0
        for tensor in tensors:
            if re.search("@(?:matrix$|matrix_int8|fine_int8)", tensor.name):  # The runtime may add to a name.
                size = int(np.prod(tensor.dims))
                operations += 2 * size * meter["rows" if tensor.name.startswith("shared.") else "tokens"]
                weights += size * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize * meter["calls"]
        totals = {"ms": meter["ns"] / 1e6, "gop": operations / 1e9, "weights_gb": weights / 1e9}
        return {name: round(total / items, 3) for name, total in totals.items()}


def _metered(load: Workload, work: Callable[[Engine, Any], object], items: Iterable[Any]) -> dict[str, Any]:
    models, items = Metered(load), list(items)
    engine = Engine(models)
    is_english("Load now", lambda word: False)  # Or the first sentence in doubt would count that loading as work.
    if work is Engine.suggest:
        engine.warm_up()  # The first sentence may not need every model.
    figures = measure(lambda item: work(engine, item), items, models.meters.clear)
    stages = {graph: models.stage(graph, len(items) - 1) for graph in models.meters}
    python = figures["mean_ms"] - sum(stage["ms"] for stage in stages.values())
    return figures | {"stages": stages | {"python": {"ms": round(python, 1)}}}


def suggest(load: Workload) -> dict[str, Any]:
    return _metered(load, Engine.suggest, load.sentences)


def infill(load: Workload) -> dict[str, Any]:
    """A plain beam search, so that the peer's can be the same."""

    def work(engine: Engine, masks: Any) -> None:
        decoding, totals = Decoding(engine.models, [(masks[0], REQUEST.level)]), np.zeros(1, np.float32)
        for step in range(1, STEPS + 1):
            scores = totals[:, None] + decoding.log_probs
            scores[:, engine.models.prompts("infiller").eos] = -np.inf
            parents, tokens = np.divmod(np.argpartition(-scores, BEAMS, axis=None)[:BEAMS], scores.shape[1])
            totals = scores[parents, tokens]
            if step < STEPS:
                decoding.step(parents.tolist(), tokens.tolist())

    return _metered(load, work, load.masks)


def scan(load: Workload) -> dict[str, Any]:
    return _metered(load, lambda engine, sentences: engine.detector.read(sentences), load.documents)
