"""Edge probing, MDL probing and recall by the taxonomy, over several seeds."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sklearn.metrics import precision_recall_fscore_support

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import InputError

from ..evaluation.statistics import share
from ..public import Split, key
from .probe import Settings, Task, fit
from .representations import Representations
from .spans import Target
from .taxonomy import CATEGORIES

PORTIONS = (0.2, 0.4, 0.8, 1.6, 3.2, 6.25, 12.5, 25, 50, 100)  # Per cent.


def _summary(name: str, values: Sequence[float]) -> dict[str, float]:
    """The mean over seeds, and their standard deviation."""
    spread = float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
    return {name: round(float(np.mean(values)), 3), f"{name}_spread": round(spread, 3)}


def _shuffled(task: Task, seed: int) -> Task:
    order = torch.randperm(len(task.labels), generator=torch.Generator().manual_seed(seed))
    return replace(task, labels=task.labels[order])


@dataclass(frozen=True)
class Study:
    """One model on one data set. Figures count only the sentences that `counted` allows."""

    targets: Sequence[Target]
    representations: Representations
    settings: Settings
    seeds: int = 5
    counted: Callable[[str], bool] = lambda text: True
    progress: Progress = silent

    @property
    def classes(self) -> list[str]:
        return sorted({target.label for target in self.targets})

    @property
    def top(self) -> int:
        return len(self.representations.states) - 1

    def _task(self, view: str, layer: int) -> Task:
        if not 0 <= layer <= self.top:
            raise InputError(f"there is no layer {layer}: the model has 0 (its embeddings) to {self.top}")
        rows, classes = [torch.tensor(row) for row in self.representations.tokens[view]], self.classes
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        labels = torch.tensor([classes.index(target.label) for target in self.targets])
        return Task(self.representations.states[layer].float(), tokens, labels, len(classes))

    def _part(self, split: Split, everything: bool = False) -> torch.Tensor:
        part = [i for i, t in enumerate(self.targets) if t.split == split and (everything or self.counted(t.text))]
        if not part:
            raise InputError(f"no {split} sentence is left once those that our models trained on are dropped")
        return torch.tensor(part)

    def _predict(self, task: Task, examples: torch.Tensor, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The labels, and the probe's answers."""
        probe = fit(task, self._part("train", True), self._part("dev", True), self.settings, seed)
        return task.labels[examples].numpy(), probe(task, examples).argmax(1).numpy()

    def edge(self, layer: int | None = None) -> dict[str, Any]:
        report, test, layer = {}, self._part("test"), self.top if layer is None else layer
        for view in self.representations.tokens:
            task = self._task(view, layer)
            runs = [self._predict(task, test, seed) for seed in range(self.seeds)]
            controls = [self._predict(_shuffled(task, seed), test, seed) for seed in range(self.seeds)]
            right = np.array([labels == answers for labels, answers in runs])
            options = {"labels": range(task.classes), "zero_division": 0}
            by_class = np.mean([precision_recall_fscore_support(*run, **options)[:3] for run in runs], 0).round(3)
            report[view] = {
                **_summary("accuracy", right.mean(1)),
                "interval": share(right.mean(0).tolist())["interval"],
                "n": len(test),
                "layer": layer,
                **_summary("control", [(labels == answers).mean() for labels, answers in controls]),
                "classes": {
                    name: dict(zip(("precision", "recall", "f1"), scores, strict=True))
                    for name, scores in zip(self.classes, by_class.T.tolist(), strict=True)
                },
            }
        return report

    def _compression(self, task: Task, seed: int) -> float:
        """Online coding: the first portion is sent with a uniform code, each later one by a probe of those before."""
        train, dev = self._part("train"), self._part("dev")
        train = train[torch.randperm(len(train), generator=torch.Generator().manual_seed(seed))]
        ends = sorted({max(1, round(len(train) * portion / 100)) for portion in PORTIONS})
        bits = ends[0] * math.log2(task.classes)
        for sent, end in pairwise(ends):
            probe = fit(task, train[:sent], dev, self.settings, seed)
            bits += float(probe.loss(task, train[sent:end])) * (end - sent) / math.log(2)
        return len(train) * math.log2(task.classes) / bits

    def mdl(self) -> dict[str, Any]:
        report, seeds = {}, range(self.seeds)
        for view in self.representations.tokens:
            layers = []
            for layer in range(self.top + 1):
                task = self._task(view, layer)
                layers.append(_summary("compression", [self._compression(task, seed) for seed in seeds]))
                self.progress(f"Coding ({view})", layer + 1, self.top + 1)
            best = max(range(len(layers)), key=lambda layer: layers[layer]["compression"])
            task = self._task(view, best)
            report[view] = {
                "best_layer": best,
                **layers[best],
                **_summary("control", [self._compression(_shuffled(task, seed), seed) for seed in seeds]),
                "n": len(self._part("train")),
                "layers": dict(enumerate(layers)),
            }
        return report

    def hyperboles(self, labels: Mapping[str, Sequence[str]]) -> list[int]:
        """The held-out hyperbolic spans that have taxonomy labels."""
        held_out = {i: self.targets[i] for i in torch.cat([self._part("dev"), self._part("test")]).tolist()}
        if not (chosen := [i for i, t in held_out.items() if key(t.text) in labels and t.label != "literal"]):
            raise InputError("none of the sentences with taxonomy labels is among the dev or test sentences that count")
        return chosen

    def taxonomy(self, labels: Mapping[str, Sequence[str]], layers: Mapping[str, int]) -> dict[str, Any]:
        """`labels` has each hyperbole's categories, by the key of its sentence."""
        report, chosen = {}, self.hyperboles(labels)
        for view, layer in layers.items():
            runs = (self._predict(self._task(view, layer), torch.tensor(chosen), seed) for seed in range(self.seeds))
            right = np.array([truth == answers for truth, answers in runs])
            report[view] = {"layer": layer} | {
                name: _summary("recall", right[:, members].mean(1)) | {"n": sum(members)}
                for pair in CATEGORIES.values()
                for name in pair
                if any(members := [name in labels[key(self.targets[i].text)] for i in chosen])
            }
        return report
