"""A tiny random ELECTRA, on sentences whose label one word decides."""

import json
import random

import pytest
import torch
from transformers import BertTokenizer, ElectraConfig, ElectraModel

from hyperbole_training.probing.probe import Probe, Task
from hyperbole_training.probing.representations import represent
from hyperbole_training.probing.spans import Target

WORDS = {"nonliteral": ["forever", "endless"], "literal": ["briefly", "short"]}
FILLERS = "it we was ran the and then so".split()
QUICK = ["--seeds", 2, "--learning-rate", 0.003]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The options that name the model and the data."""
    monkeypatch.setenv("HYPERBOLE_CACHE", str(tmp_path / "cache"))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLERS, *WORDS["literal"], *WORDS["nonliteral"]]
    torch.manual_seed(0)
    sizes = {"embedding_size": 32, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    ElectraModel(ElectraConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(tmp_path / "electra")
    BertTokenizer(vocab={word: i for i, word in enumerate(vocabulary)}).save_pretrained(tmp_path / "electra")
    rng = random.Random(0)
    for split, count in (("train", 300), ("dev", 40), ("test", 200)):
        lines = []
        for i, label in enumerate(list(WORDS) * (count // 2)):
            words = [*rng.sample(FILLERS, 2), rng.choice(WORDS[label])] if i else ["it", "was", "forever"]
            lines.append(json.dumps({"text": " ".join(words), "targets": [{"span1": [2, 3], "label": label}]}))
        (tmp_path / f"{split}.json").write_text("\n".join(lines))
    return ["--model", tmp_path / "electra", "--spans", tmp_path, *QUICK]


def test_edge_probing_finds_what_is_there_and_the_control_does_not(study, command, monkeypatch):
    report = command("probe", "edge", *study, "--json")
    for view in ("word_in_context", "sentence"):
        assert report[view]["accuracy"] > 0.95
        assert report[view]["classes"]["nonliteral"]["f1"] > 0.95
        assert report[view]["control"] == pytest.approx(0.5, abs=0.1)
    monkeypatch.delattr(ElectraModel, "forward")  # The states are cached now.
    assert command("probe", "edge", *study, "--json") == report


def test_mdl_probing_compresses_at_every_layer_but_not_shuffled_labels(study, command, tmp_path):
    report = command("probe", "mdl", *study, "--plot", tmp_path / "plot.png", "--json")["word_in_context"]
    assert list(report["layers"]) == ["0", "1", "2"]
    assert all(layer["compression"] > 3 for layer in report["layers"].values())
    assert report["control"] < 1.02
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_report_has_recall_and_kappa_and_names_a_model_that_did_not_load(study, command, tmp_path):
    rows = ["sentence,dimension,type,possibility,conventionality", "It was forever.,quant,PDOM,NPOSS,CONV"]
    (tmp_path / "a.csv").write_text("\n".join([*rows, "Other.,QUAL,SDOM,POSS,CONV"]))
    (tmp_path / "b.csv").write_text("\n".join([*rows, "Other.,QUAL,PDOM,POSS,CONV"]))
    (tmp_path / "empty").mkdir()
    more = ["--model", tmp_path / "empty", "--labels", tmp_path / "a.csv", tmp_path / "b.csv", "--seeds", 1]
    command("probe", "report", *study, *more, "--out", tmp_path / "out")
    results = json.loads((tmp_path / "out/results.json").read_text())
    assert results["kappa"] == {"dimension": 1, "type": 0, "possibility": 1, "conventionality": None, "mean": 0.667}
    recall = results["models"][str(tmp_path / "electra")]["taxonomy"]["sentence"]
    assert (recall["QUANT"]["recall"], "QUAL" in recall) == (1, False)
    assert "empty | Sentence |  | not run" in (tmp_path / "out/report.md").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a b", "targets": [{"span1": [1, 3], "label": "literal"}]}', "dev.json:1: span1 [1, 3]"),
        ('{"text": "a b"}', "dev.json:1: 'targets' is missing"),
        ("a b", "dev.json:1: expected one JSON object"),
        ('{"text": "a b", "targets": [{"span1": [0, 1], "label": "odd"}]}', "no training span has the label 'odd'"),
    ],
)
def test_bad_spans_are_named(study, command, tmp_path, line, cause):
    (tmp_path / "dev.json").write_text(line)
    assert cause in command("probe", "edge", *study, status=2)


def test_pooling_before_the_projection_changes_nothing():
    torch.manual_seed(0)
    task = Task(torch.randn(5, 8), torch.tensor([[0, 1, 2], [3, 4, -1]]), torch.tensor([0, 1]), 2)
    probe = Probe(task)
    projected = probe.projection(task.states[3:])
    expected = probe.classifier((probe.attention(projected).softmax(0) * projected).sum(0))
    assert torch.allclose(probe(task, torch.arange(2))[1], expected, atol=1e-6)


@pytest.mark.usefixtures("installed")
def test_the_shipped_detector_can_be_probed(monkeypatch, tmp_path):
    monkeypatch.setattr("hyperbole_training.probing.representations.cache_folder", lambda: tmp_path)
    found = represent("shipped", [Target("It took a century .", 8, 17, "nonliteral", "test")])
    assert found.states.shape == (13, 7, 768)
    assert found.tokens == {"word_in_context": [[3, 4]], "sentence": [[1, 2, 3, 4, 5]]}
