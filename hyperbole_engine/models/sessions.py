"""Starting a graph on ONNX Runtime, and what depends on the runtime and the processor."""

import errno
import os
import platform
import shutil
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from . import bundle

SLOWER_FUSED = ["SkipLayerNormFusion"]  # That kernel takes longer than the two that it replaces.
# product (uint8[8, 8] a, int8[8, 8] b) => (int32[8, 8] c) { c = MatMulInteger(a, b) }
# It is serialised here, since importing onnx to parse it would take longer than a suggestion.
_PRODUCT = bytes.fromhex(
    "08093a640a1a0a01610a0162120163220d4d61744d756c496e74656765723a00120770726f647563745a130a0161120e0a0c080212080a"
    "0208080a0208085a130a0162120e0a0c080312080a0208080a02080862130a0163120e0a0c080612080a0208080a02080842040a001011"
)


def default_threads() -> int:
    """Up to four; on more than two cores, one is left to the editor."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores if cores <= 2 else min(4, cores - 1)


@cache
def saturates() -> bool:
    """Whether this processor adds pairs of unsigned-by-signed 8-bit products in 16 bits, as x86 without VNNI does."""
    import onnxruntime  # Slow to import, and a server must answer before it is needed.

    inputs = {"a": np.full((8, 8), 255, np.uint8), "b": np.full((8, 8), 127, np.int8)}
    (product,) = onnxruntime.InferenceSession(_PRODUCT).run(None, inputs)
    return bool((product != 8 * 255 * 127).any())


def runtime_id() -> str:
    """Changes with whatever decides how weights are packed."""
    import onnxruntime

    vectors = np.show_config("dicts").get("SIMD Extensions", {}).get("found")
    return f"{zlib.crc32(repr((onnxruntime.__version__, platform.machine(), vectors, saturates())).encode()):08x}"


@cache
def _share_one_arena() -> None:
    """With one each, every graph keeps its largest batch's memory; with none, every thread of a server does."""
    import onnxruntime as ort

    cpu = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # The program has one already, which will do.
        ort.create_and_register_allocator(cpu, ort.OrtArenaCfg({}))


def start(folder: Path, graph: str, threads: int, save_in: Path | None = None) -> Any:
    import onnxruntime

    _share_one_arena()
    options, path = onnxruntime.SessionOptions(), bundle.graph_file(folder, graph)
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Shapes seldom repeat, so it only holds memory.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # For any processor.
    # Each graph has its own threads: those of one that has finished must not spin against the next.
    settings = {"force_spinning_stop": "1", "use_env_allocators": "1"}
    if graph == "decoder" and saturates():  # The other graphs' 7-bit weights cannot.
        settings["x64quantprecision"] = "1"  # Makes weights unsigned.
    if save_in:
        options.optimized_model_filepath = str(bundle.graph_file(save_in, graph))
        settings["optimized_model_external_initializers_file_name"] = bundle.weights_file(save_in, graph).name
        settings["save_external_prepacked_constant_initializers"] = "1"
    for name, value in settings.items():
        options.add_session_config_entry(f"session.{name}", value)
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_FUSED)
    except Exception as error:  # ONNX Runtime's errors have no common base.
        if save_in and shutil.disk_usage(save_in).free < bundle.weights_file(folder, graph).stat().st_size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        raise bundle.damaged(folder, f"{path.name}: {error}") from error


def pack(folder: Path, graph: str) -> None:
    """Add the weights in the order that this processor's kernels read, so that processes map them and share them.

    Otherwise each process packs its own copy, as it also does if the saved order turns out not to be its own.
    """
    packed = folder / "packed"
    packed.mkdir()
    start(folder, graph, 1, save_in=packed)
    for path in packed.iterdir():
        path.replace(folder / path.name)
    packed.rmdir()
