"""Filling a weightless graph, in NumPy: merge the adapter into the base, then quantise.

Each weight of a graph is named `<tensor of the base checkpoint>@<form>`.
"""

from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from ..errors import ModelError

Form = Literal[
    "float", "matrix", "matrix_int8", "matrix_scale", "smoothing", "fine_int8", "fine_scale", "rows_int8", "rows_scale"
]

LORA_SCALE = 2  # lora_alpha / rank, in every recipe.
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits if the weights are signed; 7 bits cannot overflow that.
# The decoder needs all 8, so there `runtime` has its weights made unsigned.
RANGES = {"matrix": 63, "fine": 127, "rows": 127}
# A few input channels are far larger than the rest. Dividing each by this power of its peak, and
# multiplying the weights to match, shares the rounding error between the two (SmoothQuant).
SMOOTHING = 0.5


def tensor_name(source: str, form: Form) -> str:
    return f"{source}@{form}"


class Weights:
    def __init__(self, base_file: Path, adapter_file: Path) -> None:
        self._base = safe_open(base_file, framework="numpy")
        self._adapter = load_file(adapter_file)
        self._keys = {}
        for key in self._base.keys():  # noqa: SIM118 (not a dict)
            name = key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
            name = name.removeprefix("model.").removeprefix("roberta.").removeprefix("bert.")
            self._keys["shared.weight" if name.endswith("embed_tokens.weight") else name] = key
        self._quantised = lru_cache(maxsize=1)(self._quantise)  # A matrix and its scales are asked for in turn.

    def _merged(self, source: str) -> np.ndarray:
        if source in self._adapter:
            return self._adapter[source].astype(np.float32)
        if source not in self._keys:
            raise ModelError(f"the base checkpoint has no tensor {source}")
        tensor = self._base.get_tensor(self._keys[source]).astype(np.float32, copy=False)
        module = source.removesuffix(".weight")
        if f"{module}.lora_A" in self._adapter:
            down, up = (self._adapter[f"{module}.lora_{part}"].astype(np.float32) for part in "AB")
            return tensor + LORA_SCALE * (up @ down)
        return tensor

    def _divisors(self, source: str) -> np.ndarray:
        peaks = self._adapter[source.removesuffix("weight") + "peaks"].astype(np.float32)
        return np.maximum(peaks, np.median(peaks) + 1e-6) ** SMOOTHING  # The peaks of quiet channels are noise.

    def _quantise(self, source: str, scheme: str) -> tuple[np.ndarray, np.ndarray]:
        """Values and scales, one scale for each output."""
        tensor = self._merged(source) * self._divisors(source) if scheme == "matrix" else self._merged(source)
        scales = np.abs(tensor).max(1, keepdims=True).clip(1e-12) / RANGES[scheme]
        values = np.rint(tensor / scales).astype(np.int8)
        return (values, scales) if scheme == "rows" else (values.T, scales[:, 0])

    def tensor(self, name: str) -> np.ndarray:
        source, form = name.split("@")
        match form:
            case "float":
                return self._merged(source)
            case "matrix":
                return self._merged(source).T
            case "smoothing":
                return 1 / self._divisors(source)
        scheme, part = form.split("_")
        return self._quantised(source, scheme)[part == "scale"]


def fill(graph_file: Path, weights: Weights, out: Path) -> None:
    """Write the file of external data that the graph refers to."""
    import onnx  # Slow to import, and needed only to build.

    with out.open("wb") as file:
        for tensor in onnx.load(graph_file, load_external_data=False).graph.initializer:
            if place := {entry.key: entry.value for entry in tensor.external_data}:
                values = np.ascontiguousarray(weights.tensor(tensor.name))
                dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
                if (values.shape, values.dtype) != (tuple(tensor.dims), dtype):
                    raise ModelError(f"the base checkpoint does not fit the graph at {tensor.name}")
                file.seek(int(place["offset"]))
                file.write(values.data)
