"""The machine's own limits: how fast it multiplies int8 matrices, and how fast it reads memory."""

import timeit
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

SIDE = 2048
BUFFER = 1 << 30  # Larger than any cache.


def _matrix_gops(threads: int) -> float:
    weights = numpy_helper.from_array(np.ones((SIDE, SIDE), np.int8), "b")
    rows, product = (
        helper.make_tensor_value_info(name, kind, [SIDE, SIDE])
        for name, kind in (("a", TensorProto.UINT8), ("c", TensorProto.INT32))
    )
    node = helper.make_node("MatMulInteger", ["a", "b"], ["c"])
    graph = helper.make_graph([node], "product", [rows], [product], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    inputs = {"a": np.ones((SIDE, SIDE), np.uint8)}
    return 2 * SIDE**3 / min(timeit.repeat(lambda: session.run(None, inputs), number=1, repeat=15)) / 1e9


def _memory_gb_per_second(threads: int) -> float:
    parts = np.array_split(np.ones(BUFFER // 8, np.int64), threads)
    with ThreadPoolExecutor(threads) as pool:
        return BUFFER / min(timeit.repeat(lambda: list(pool.map(np.max, parts)), number=1, repeat=5)) / 1e9


def limits(threads: int) -> dict[str, float]:
    return {"int8_gops": round(_matrix_gops(threads)), "memory_gb_per_s": round(_memory_gb_per_second(threads), 1)}
