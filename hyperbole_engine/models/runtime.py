"""A bundle's graphs on ONNX Runtime."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..control import Cancel, never, stop_if
from . import bundle, sessions
from .prompts import MoverPrompts, Prompts


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def padded(rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
    mask = np.zeros(ids.shape, np.float32)
    for i, row in enumerate(rows):
        ids[i, : len(row)], mask[i, : len(row)] = row, 1
    return {"ids": ids, "mask": mask}


class Models:
    """Each file is checked and loaded when it is first used, so that scoring alone does not pay for the infiller.

    `complete` builds the models that the folder does not have yet.
    """

    batch_tokens = 256  # Larger batches are no quicker, and they delay a cancellation and hold more memory.

    def __init__(self, folder: Path, threads: int | None = None, complete: Callable[[], Path] | None = None) -> None:
        self.folder = folder
        self.manifest = bundle.open_bundle(folder)
        self._formats: dict[str, type[Prompts]] = {"infiller": MoverPrompts} if self.manifest.mover.patterns else {}
        self._threads, self._complete = threads or sessions.default_threads(), complete
        self._sessions: dict[str, Any] = {}
        self._prompts: dict[tuple[object, ...], Prompts] = {}
        self._verified: set[str] = set()
        self._loading = threading.RLock()

    def has(self, name: str) -> bool:
        """Whether the bundle has an intact file of that name, once it is complete."""
        with self._loading:
            if name not in self.manifest.files and self._complete:
                self.folder = self._complete()
                self.manifest, self._complete, self._verified = bundle.open_bundle(self.folder), None, set()
            if name in self.manifest.files and name not in self._verified:
                bundle.verify(self.folder / name, self.manifest)
                self._verified.add(name)
            return name in self._verified

    def _require(self, *paths: Path) -> None:
        if missing := next((path.name for path in paths if not self.has(path.name)), None):
            raise bundle.damaged(self.folder, f"{missing} is missing")

    def require_all(self) -> None:
        self._require(*(bundle.tokenizer_file(self.folder, model) for model in bundle.GRAPHS))
        self._require(*(self.folder / name for name in self.manifest.files))

    def prompts(self, model: str) -> Prompts:
        name = bundle.tokenizer_file(self.folder, model).name
        if name not in self._verified:
            self._require(self.folder / name)
        kind = self._formats.get(model, Prompts)
        content = kind, self.manifest.files[name]  # Models with the same tokenizer share it.
        if content not in self._prompts:
            self._prompts[content] = kind(self.folder / name)
        return self._prompts[content]

    def session(self, graph: str) -> Any:
        if graph not in self._sessions:  # One that is loaded need not wait for another's download.
            with self._loading:
                if graph not in self._sessions:
                    self._require(bundle.graph_file(self.folder, graph), bundle.weights_file(self.folder, graph))
                    self._sessions[graph] = sessions.start(self.folder, graph, self._threads)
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
