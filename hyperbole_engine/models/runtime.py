"""A bundle's graphs on ONNX Runtime."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..control import Cancel, never, stop_if
from . import bundle
from .prompts import MoverPrompts, Prompts

SLOWER_FUSED = ["SkipLayerNormFusion"]  # That kernel takes longer than the two that it replaces.


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def padded(rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
    mask = np.zeros(ids.shape, np.float32)
    for i, row in enumerate(rows):
        ids[i, : len(row)], mask[i, : len(row)] = row, 1
    return {"ids": ids, "mask": mask}


def default_threads() -> int:
    """Up to four; on more than two cores, one is left to the editor."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores if cores <= 2 else min(4, cores - 1)


@cache
def saturates() -> bool:
    """Whether this processor adds pairs of unsigned-by-signed 8-bit products in 16 bits, as x86 without VNNI does."""
    import onnx.parser
    import onnxruntime

    graph = """<ir_version: 9, opset_import: ["": 17]>
        product (uint8[8, 8] a, int8[8, 8] b) => (int32[8, 8] c) { c = MatMulInteger(a, b) }"""
    session = onnxruntime.InferenceSession(onnx.parser.parse_model(graph).SerializeToString())
    (product,) = session.run(None, {"a": np.full((8, 8), 255, np.uint8), "b": np.full((8, 8), 127, np.int8)})
    return bool((product != 8 * 255 * 127).any())


class Models:
    """Each graph is loaded when it is first used, so that scoring alone does not pay for the infiller."""

    batch_tokens = 256  # Larger batches are no quicker, and they delay a cancellation and hold more memory.

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self.folder = folder
        self.manifest = bundle.open_bundle(folder)
        self._formats: dict[str, type[Prompts]] = {"infiller": MoverPrompts} if self.manifest.mover.patterns else {}
        self._threads = threads or default_threads()
        self._sessions: dict[str, Any] = {}
        self._prompts: dict[tuple[object, ...], Prompts] = {}
        self._loading = threading.Lock()

    def prompts(self, model: str) -> Prompts:
        path = bundle.tokenizer_file(self.folder, model)
        kind = self._formats.get(model, Prompts)
        content = kind, self.manifest.files[path.name]  # Models with the same tokenizer share it.
        if content not in self._prompts:
            self._prompts[content] = kind(path)
        return self._prompts[content]

    def session(self, graph: str) -> Any:
        import onnxruntime  # Slow to import, and a server must answer before it is needed.

        with self._loading:
            if graph not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = self._threads
                options.log_severity_level = 3
                # Each graph has its own threads: those of one that has finished must not spin against the next.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                if graph == "decoder" and saturates():  # The other graphs' 7-bit weights cannot.
                    options.add_session_config_entry("session.x64quantprecision", "1")  # Makes weights unsigned.
                path = bundle.graph_file(self.folder, graph)
                try:
                    self._sessions[graph] = onnxruntime.InferenceSession(
                        path, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSED
                    )
                except Exception as error:  # ONNX Runtime's errors have no common base.
                    raise bundle.damaged(self.folder, f"{path.name}: {error}") from error
            return self._sessions[graph]

    def close(self) -> None:
        """Unmap the weights. Windows cannot move or delete a mapped file, and a traceback may keep this object."""
        self._sessions.clear()

    def run(self, graph: str, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        session = self.session(graph)
        return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True))

    def encode(
        self, graph: str, rows: Sequence[Sequence[int]], cancel: Cancel = never
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Each row's outputs by token, and their means. Rows are batched by length."""
        results: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        waiting = sorted(range(len(rows)), key=lambda i: -len(rows[i]))
        while waiting:
            stop_if(cancel)
            size = max(1, self.batch_tokens // len(rows[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            outputs = self.run(graph, padded([rows[i] for i in batch]))
            for i, tokens, mean in zip(batch, outputs["tokens"], outputs["mean"], strict=True):
                results[i] = tokens[: len(rows[i])], mean
        return [results[i][0] for i in range(len(rows))], np.array([results[i][1] for i in range(len(rows))])

    def embed(self, sentences: Sequence[str], cancel: Cancel = never) -> np.ndarray:
        """The paraphrase model's vectors, of length 1."""
        prompts = self.prompts("paraphrase")
        _, vectors = self.encode("paraphrase", [prompts.sentence(text)[0] for text in sentences], cancel)
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
