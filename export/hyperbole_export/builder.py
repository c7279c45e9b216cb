"""Building blocks of the ONNX graphs.

The graphs are written node by node, not traced from PyTorch. That way they hold no weights, only the
name of each one (see `hyperbole_engine.install.weights`), and int8 activations get one scale for each token:
with the single scale of ordinary dynamic quantisation, a sentence's score depends on its batch.
"""

import itertools
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from hyperbole_engine.install.weights import Form, tensor_name
from hyperbole_engine.models.bundle import Precision

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
MICROSOFT = "com.microsoft"
PAGE = 4096  # Weights start on a page, so that they can be mapped.


class Builder:
    """A `fine` graph has full 8-bit weights, unsmoothed: closer to fp32, but slower on x86 without VNNI."""

    def __init__(self, weights_file: str, precision: Precision, fine: bool) -> None:
        self._fine = fine
        self.quantised = precision == "int8"
        self._weights_file = weights_file
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._offset = 0
        self._numbers = itertools.count()
        self._rows: dict[str, tuple[str, str]] = {}

    def input(self, name: str, dtype: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, FLOAT, None))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{next(self._numbers)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"{dtype.__name__} {value}"
        self._tensors.setdefault(name, numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def weight(self, source: str, form: Form, *shape: int) -> str:
        name = tensor_name(source, form)
        if name not in self._tensors:
            dtype = TensorProto.INT8 if form.endswith("_int8") else FLOAT
            length = int(np.prod(shape)) * (4 if dtype == FLOAT else 1)
            tensor = TensorProto(name=name, dims=shape, data_type=dtype, data_location=TensorProto.EXTERNAL)
            for key, value in (
                ("location", self._weights_file),
                ("offset", self._offset),
                ("length", length),
            ):
                tensor.external_data.add(key=key, value=str(value))
            self._tensors[name] = tensor
            self._offset += -(-length // PAGE) * PAGE
        return name

    def embed(self, module: str, ids: str, rows: int, width: int, exact: bool = False) -> str:
        if exact or not self.quantised:
            return self.op("Gather", self.weight(f"{module}.weight", "float", rows, width), ids)
        table = self.weight(f"{module}.weight", "rows_int8", rows, width)
        scales = self.weight(f"{module}.weight", "rows_scale", rows, 1)
        return self.op("Mul", self.op("Cast", self.op("Gather", table, ids), to=FLOAT), self.op("Gather", scales, ids))

    def project(self, module: str, x: str, inputs: int, outputs: int, exact: bool = False) -> str:
        """`x` times the module's matrix. Modules that read the same `x` share its quantisation."""
        source = f"{module}.weight"
        if exact or not self.quantised:
            return self.op("MatMul", x, self.weight(source, "matrix", inputs, outputs))
        step, zero = self.constant(1 / 127), self.constant(128, np.uint8)
        if x not in self._rows:
            even = x if self._fine else self.op("Mul", x, self.weight(source, "smoothing", inputs))
            peak = self.op("ReduceMax", self.op("Abs", even), axes=[-1])
            self._rows[x] = self.op("QuantizeLinear", self.op("Div", even, peak), step, zero), peak
        rows, peak = self._rows[x]
        matrix = self.weight(source, "fine_int8" if self._fine else "matrix_int8", inputs, outputs)
        scales = self.weight(source, "fine_scale" if self._fine else "matrix_scale", outputs)
        product = self.op("MatMulIntegerToFloat", rows, matrix, step, scales, zero, domain=MICROSOFT)
        return self.op("Mul", product, peak)

    def linear(self, module: str, x: str, inputs: int, outputs: int, exact: bool = False) -> str:
        product = self.project(module, x, inputs, outputs, exact)
        return self.op("Add", product, self.weight(f"{module}.bias", "float", outputs))

    def norm(self, module: str, x: str, width: int, epsilon: float) -> str:
        scale, bias = (self.weight(f"{module}.{part}", "float", width) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def heads(self, x: str, count: int) -> str:
        """[batch, tokens, width] to [batch, heads, tokens, size]."""
        split = self.op("Reshape", x, self.constant([0, 0, count, -1], np.int64))
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def attend(self, query: str, keys: str, values: str, bias: str, size: int) -> str:
        """Keys and values are [batch, heads, tokens, size]; `bias` is very negative where a key is hidden."""
        scores = self.op("FusedMatMul", query, keys, transB=1, alpha=size**-0.5, domain=MICROSOFT)
        mixed = self.op("MatMul", self.op("Softmax", self.op("Add", scores, bias), axis=-1), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), self.constant([0, 0, -1], np.int64))

    def hide(self, visible: str) -> str:
        """An attention bias from a mask of ones and zeros."""
        return self.op("Mul", self.op("Sub", visible, self.constant(1)), self.constant(1e9))

    def model(self) -> onnx.ModelProto:
        graph = helper.make_graph(self._nodes, "hyperbole", self._inputs, self._outputs, list(self._tensors.values()))
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)
