import random
import time
from collections.abc import Callable, Sequence

import numpy as np
import psutil

from hyperbole_training.bench.workload import FOR_A_95TH
from hyperbole_training.corpus import Corpus
from support.processes import ROOT


def sentences(split: str) -> list[str]:
    """The corpus's literal sentences that end as sentences do, shuffled."""
    pairs = Corpus(ROOT / "training/corpus", None).pairs(split)
    found = [pair.sentences[0] for pair in pairs if pair.sentences[0].endswith(".")]
    return random.Random(0).sample(found, len(found))


def timed(work: Callable[..., object], *args: object, **options: object) -> float:
    began = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - began


def report(name: str, seconds: Sequence[float]) -> None:
    median, high = np.percentile(seconds, [50, 95]) * 1000
    tail = f", {high:,.1f} ms at the 95th percentile" if len(seconds) >= FOR_A_95TH else ""
    print(f"{name}: {median:,.1f} ms{tail} (n = {len(seconds)})", flush=True)


def megabytes(pid: int) -> str:
    return f"{psutil.Process(pid).memory_info().rss / 1e6:,.0f} MB"
