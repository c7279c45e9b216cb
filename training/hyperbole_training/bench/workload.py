"""What every contender is given, and how it is timed."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from hyperbole_engine.models.prompts import Mask, Prompts
from hyperbole_engine.request import Request

T = TypeVar("T")
REQUEST = Request()
SCANNED = 32  # Sentences in a batch.
BEAMS, STEPS = 6, 8  # Of the search that each decoder is given, with no pruning and no early end.
FOR_A_95TH = 100  # Samples.


@dataclass(frozen=True)
class Workload:
    """The first item of each list only warms a contender up. No sentence comes twice, so no cache can help."""

    bundle: Path
    threads: int
    masks: Sequence[Sequence[Mask]]  # For each flagged sentence.
    documents: Sequence[Sequence[str]]
    data_dir: Path
    tagger: str
    scratch: Path

    @property
    def sentences(self) -> list[str]:
        return [masks[0].sentence for masks in self.masks]


def lead_in(prompts: Prompts, mask: Mask) -> list[int]:
    stem, branch = prompts.lead_in(mask, REQUEST.level)
    return stem + branch


def _peak_megabytes() -> int:
    if sys.platform == "linux":  # There, getrusage would include the peak of the parent process.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 // 10**6
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset // 10**6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 10**6


def measure(
    work: Callable[[T], object], items: Iterable[T], warmed: Callable[[], None] | None = None
) -> dict[str, Any]:
    seconds = []
    for item in items:
        began = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - began)
        if warmed and len(seconds) == 1:
            warmed()
    milliseconds = 1000 * np.array(seconds[1:])
    return {
        "median_ms": round(float(np.median(milliseconds)), 1),
        "p95_ms": round(float(np.percentile(milliseconds, 95)), 1) if len(milliseconds) >= FOR_A_95TH else None,
        "samples": len(milliseconds),
        "mean_ms": round(float(milliseconds.mean()), 1),
        "peak_mb": _peak_megabytes(),
    }
