import csv

import pytest

from hyperbole_engine import InputError
from hyperbole_training import mining
from hyperbole_training.mining import clean_sentences, mine
from hyperbole_training.own import read_hyperboles, read_labels

pytestmark = pytest.mark.usefixtures("installed")
TEXT = """The café shuts at nine. I have told you a million
times to shut that gate!

I HAVE TOLD YOU A MILLION TIMES TO SHUT THAT GATE.
this bag weighs a ton.
[NAME] is the worst driver in the universe.
“That suitcase weighs more than the moon.”
"""
KEPT = ["I have told you a million times to shut that gate!", "That suitcase weighs more than the moon."]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_text_is_unwrapped_cleaned_and_kept_once(engine, tmp_path, encoding, newline):
    (tmp_path / "a.txt").write_text(TEXT, encoding, newline=newline)
    assert mine(engine.models, [tmp_path / "a.txt"], tmp_path / "out.tsv") == (2, 3)
    assert read_hyperboles(tmp_path / "out.tsv") == KEPT
    assert [line.split("\t")[2] for line in (tmp_path / "out.tsv").read_text().splitlines()] == ["a.txt:1", "a.txt:7"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "out.tsv"]


def test_a_tables_first_column_is_read_and_held_out_text_is_not(tmp_path):
    (tmp_path / "a.tsv").write_text('"It rained, ""all"" day."\t3\tid\nKeep this out. And this too.\t1\tid\n')
    found = clean_sentences(tmp_path / "a.tsv", lambda text: text != "Keep this out. And this too.")
    assert list(found) == [('It rained, "all" day.', "a.tsv:1")]


@pytest.mark.parametrize(
    "content",
    [
        "It is cold, so cold.;1\n",
        'id,text\n1,"It is cold,\nso cold."\n',
        'id, text\n1, "It is cold, so cold."\n',
        "Sentences\nIt is cold, so cold.\n",
        'sep=,\nMy notes,\nSentence,n\n"It is cold, so cold.",1\n',
    ],
)
def test_csv_files_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert [text for text, _ in clean_sentences(tmp_path / "a.csv", bool)] == ["It is cold, so cold."]


def test_an_interrupted_run_goes_on_without_scoring_anything_twice(engine, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def noting(models, sentences):
        scored.extend(sentences)
        return score(models, sentences)

    scored, score = [], mining.hyperbole_scores
    monkeypatch.setattr(mining, "hyperbole_scores", noting)
    monkeypatch.setattr(mining, "CHUNK", 2)
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(TEXT)
    with pytest.raises(KeyboardInterrupt):
        mine(engine.models, [tmp_path / "a.txt"], tmp_path / "out.tsv", progress=interrupt)
    assert (len(scored), (tmp_path / "out.tsv").exists()) == (2, False)
    with pytest.raises(InputError, match="other files or models"):
        mine(engine.models, [tmp_path / "b.txt"], tmp_path / "out.tsv")
    mine(engine.models, [tmp_path / "a.txt"], tmp_path / "out.tsv")
    assert (len(scored), read_hyperboles(tmp_path / "out.tsv")) == (3, KEPT)


def test_a_sample_comes_back_as_labels(command, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    command("mine", tmp_path / "a.txt", "--out", tmp_path / "out.tsv", "--sample", 5)
    with (tmp_path / "out.sample.tsv").open() as file:
        headings, *rows = csv.reader(file, "excel-tab")
    with (tmp_path / "saved.csv").open("w", encoding="utf-8-sig") as file:
        labelled = [[row[0], "Yes" if row[0] == KEPT[0] else "0", *row[2:]] for row in rows]
        csv.writer(file, delimiter=";").writerows([["My labels"], headings, *labelled])
    assert dict(read_labels(tmp_path / "saved.csv")) == {KEPT[0]: True, KEPT[1]: False}
    assert command("eval", "sample", tmp_path / "saved.csv", "--json")["precision"]["value"] == 0.5


def test_nothing_is_overwritten_and_bad_files_are_named(command, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "b.bin").write_bytes(bytes(range(256)))
    assert "exists" in command("mine", tmp_path / "a.txt", "--out", tmp_path / "a.txt", status=2)
    assert "b.bin: binary" in command("mine", tmp_path / "b.bin", "--out", tmp_path / "out", status=2)
    assert "missing.txt" in command("mine", tmp_path / "missing.txt", "--out", tmp_path / "out", status=2)
    assert (tmp_path / "a.txt").read_text() == TEXT
