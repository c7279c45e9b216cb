"""MOVER's method, with a rule-based tagger in place of spaCy's model."""

import json

import numpy as np
import pytest
import spacy

from hyperbole_engine import Engine, InputError
from hyperbole_server.cli import main
from hyperbole_training.corpus import Corpus
from hyperbole_training.evaluation.systems import SYSTEMS
from hyperbole_training.masking import Masker, read_vectors, unexpectedness
from hyperbole_training.own import Own
from hyperbole_training.pairs import read_pairs
from support.processes import ROOT

pytestmark = pytest.mark.usefixtures("installed")
TAGS = {"DT": "the a", "JJ": "long slow endless", "NN": "tram time century queue gate glacier"}
VECTORS = "the 1 0\na 1 0\ntram 1 0.1\nqueue 1 0.2\nis 1 0\n. . . 1 1\nendless 0 1\ncentury -1 0\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, tagger = tmp_path_factory.mktemp("mover"), spacy.blank("en")
    ruler = tagger.add_pipe("attribute_ruler")
    for tag, words in TAGS.items():
        ruler.add([[{"LOWER": word}] for word in words.split()], {"TAG": tag})
    tagger.to_disk(folder / "tagger")
    (folder / "vectors.txt").write_text(VECTORS)
    (folder / "pairs.csv").write_text("It is slow.,It is endless.\nIt took some time.,It took a century.\n")
    (folder / "mined.txt").write_text("The queue is endless.\nThe tram took a century.\n")
    return folder


def inputs(folder):
    return ["--tagger", folder / "tagger", "--vectors", folder / "vectors.txt", "--hyperboles", folder / "mined.txt"]


def train(folder, out, recipe):
    (folder / "recipe.toml").write_text("public_data = false\n" + recipe)
    args = ["train", folder / "recipe.toml", "--pairs", folder / "pairs.csv", "--out", out, *inputs(folder)]
    assert main(list(map(str, args))) == 0


def tiny(model, new_model):
    lines = (ROOT / f"training/recipes/tiny/{model}.toml").read_text().partition("[mix]")[0].splitlines()
    kept = [line for line in lines if not line.startswith(("model", "corpus", "public_data", "start_from"))]
    return "\n".join([f'model = "{new_model}"', *kept])


@pytest.fixture(scope="module")
def bundle(folder):
    """The real BART, untuned, and a tiny classifier."""
    train(folder, folder / "runs", (ROOT / "training/recipes/mover-untuned.toml").read_text())
    train(folder, folder / "runs", tiny("ranker", "mover-classifier"))
    assert main(["export", str(folder / "runs"), "--out", str(folder / "bundle")]) == 0
    return folder / "bundle"


def test_equation_2_matches_a_worked_example():
    vectors = np.array([[1, 0], [0, 2], [0, 0], [-3, 0]], float)
    assert unexpectedness(vectors, 0, 1) == pytest.approx((1 + 2) / 2)


def test_patterns_are_learned_and_the_most_unexpected_span_comes_first(folder):
    own = Own(read_pairs(folder / "pairs.csv"), tagger=str(folder / "tagger"), vectors=folder / "vectors.txt")
    masker = Masker(Corpus(None, None, own))
    assert masker.patterns == {"JJ", "DT+NN"}
    assert [span.text for span in masker.top_spans(["The queue is endless."])[0]] == ["endless", "The queue"]


def test_a_bad_vector_is_named_by_its_line(tmp_path):
    (tmp_path / "glove.txt").write_text("2 2\nthe 1 0\ntram 1 x\n")
    with pytest.raises(InputError, match=r"glove\.txt:3: expected a word and 2 numbers"):
        read_vectors(tmp_path / "glove.txt", {"tram"})


def test_the_infiller_trains_on_hyperboles_alone(folder, tmp_path):
    train(folder, tmp_path, tiny("infiller", "mover-infiller"))
    record = json.loads((tmp_path / "infiller/checkpoint.json").read_text())
    assert (record["examples"], record["masking"]["patterns"]) == (4, ["DT+NN", "JJ"])


def test_the_bundle_serves_and_lists_its_candidates(bundle, command):
    text = "The tram took a long time."
    suggestions = Engine(bundle).suggest(text).suggestions
    assert suggestions
    assert all(s.text == text[: s.start] + s.replacement + text[s.end :] != text for s in suggestions)
    rows = command("eval", "list", text, "--models", bundle, "--json")["candidates"]
    assert {s.text for s in suggestions} <= {row["text"] for row in rows}
    assert [row["score"] for row in rows] == [r["hyperbole"] * (0.8 < r["paraphrase"] < 0.999) for r in rows]


def test_tables_4_and_5(bundle, folder, corpus, command, tmp_path):
    data, outputs, sheet = ["--data-dir", corpus.public.folder], tmp_path / "outputs.jsonl", tmp_path / "sheet"
    assert "needs --mover" in command("eval", "rewrites", *data, status=2)
    bundles = ["--mover", bundle, "--untuned", bundle]
    table = command("eval", "rewrites", *data, *bundles, *inputs(folder), "--out", outputs, "--json")
    assert tuple(table) == SYSTEMS
    assert (table["copy"]["bleu"], table["copy"]["paper_bleu"]) == (pytest.approx(27.78, abs=0.01), 51.69)
    first = json.loads(outputs.read_text().splitlines()[0])["outputs"]
    assert (first["r1"], first["mflag"]) == ("The tram took a century.", "The tram took ages.")
    assert first["r3"] not in (first["r1"], first["copy"])

    command("eval", "pairwise", outputs, "--against", "people", "--out", sheet)
    rows = [line.split("\t") for line in (sheet / "sheet.tsv").read_text().splitlines()[1:]]
    people = {row[0]: "A" if "million" in row[2] or "universe" in row[2] else "B" for row in rows}
    for grader, votes in enumerate(["PMPT", "PMMT", "PTTP"]):  # For people, for MOVER, or a tie.
        by_side = {"A": votes.translate(str.maketrans("PM", "AB")), "B": votes.translate(str.maketrans("PM", "BA"))}
        (sheet / f"votes-{grader}.tsv").write_text("".join(f"{n}\t{by_side[side]}\n" for n, side in people.items()))
    report = command("eval", "tally", sheet, "--json")
    assert [(c["win"], c["loss"]) for c in report["mover against people"].values()] == [
        (0, 100),
        (100, 0),
        *[(0, 0)] * 2,
    ]
    assert report["fleiss_kappa"] == pytest.approx(0.106, abs=0.001)


def test_a_samples_span_statistics(folder, command, tmp_path):
    rows = ["sentence,label,span,possible", "It took a century.,1,a century,0", "It is endless.,1,Endless,1", "Hi.,0"]
    (tmp_path / "sample.csv").write_text("\n".join(rows))
    report = command("eval", "sample", tmp_path / "sample.csv", "--tagger", folder / "tagger", "--json")
    assert [report[name]["value"] for name in ("precision", "tokens_in_a_span", "possible")] == [0.667, 1.5, 1]
    assert report["commonest_patterns"]["value"] == {"DT+NN": 1, "JJ": 1}
    assert "spacy download" in command("eval", "sample", tmp_path / "sample.csv", "--tagger", "nonesuch", status=2)
