"""That the benchmark runs and reports. What it measures is not asserted."""

import pytest

from hyperbole_engine.models.prompts import Mask
from hyperbole_training.bench import run
from hyperbole_training.bench.workload import Workload


def test_contenders_are_compared_and_one_that_cannot_run_is_named(installed, corpus, monkeypatch, tmp_path):
    masks = [[Mask("The tram is slow.", 12, 16)], [Mask("The bag is heavy.", 11, 16)]]
    load = Workload(
        installed, 2, masks, [["It is."], ["It was.", "So it is."]], corpus.public.folder, "nonesuch", tmp_path
    )
    monkeypatch.setattr(run, "COMPARISONS", [run.COMPARISONS[0], run.COMPARISONS[3]])
    report = run.bench(load)
    ours, peer, scan = (report["contenders"][name] for name in ("suggest", "torch_scan", "scan"))
    assert report["ratios"] == [None, pytest.approx(peer["median_ms"] / scan["median_ms"], abs=0.01)]
    assert "spacy download" in report["contenders"]["paper"]["not_run"]
    assert set(ours["stages"]) >= {"detector", "paraphrase", "ranker", "python"}
    assert scan["stages"]["detector"]["gop"] == pytest.approx(2 * 0.085 * 11, rel=0.01)  # 85M weights, 11 tokens.
