import json

import numpy as np
import pytest

from hyperbole_engine import InputError
from hyperbole_training.corpus import Corpus
from hyperbole_training.evaluation.candidates import collect, write_candidates
from hyperbole_training.evaluation.detection import detector_report
from hyperbole_training.evaluation.sheets import read_key, write_sheets
from hyperbole_training.evaluation.statistics import calibration_error, share
from hyperbole_training.evaluation.tally import tally
from hyperbole_training.public import split_of
from support.processes import hyperbole

LOUD = ["The tram took a million years.", "The gate is at the end of the universe."]
FLAT = ["The tram took a long time.", "The gate is number 12."]


@pytest.fixture
def corpus(tmp_path):
    real = next(s for i in range(99) if split_of(s := f"My {i + 4}th cup of tea was very hot.") == "test")
    files = {
        "data/hypo/HYPO.tsv": "h\tp\tm\r\n" + "".join(f"{a} \t{b}\t\r\n" for a, b in zip(LOUD, FLAT, strict=True)),
        "data/mflag/test_hyperbole.0": "\n".join(FLAT),
        "data/mflag/test_hyperbole.1": "\n".join(LOUD),
        "data/mflag/literal2hyperbole.txt": "Theirs, one.\nTheirs, two.",
        **{f"data/mflag/{name}": "x" for name in ("valid_hyperbole.0", "valid_hyperbole.1", "train_hyperbole.1")},
        "data/hypo-l/hypo-l.csv": f"s,h,m\n{real},0,0",
        "data/goemotions/train.tsv": f"{real}\t1\tid",
        "data/common-voice/sentence-collector.txt": "Hello.",
        "corpus/pairs/a.txt": "The sofa is {really heavy|a|b|c}.",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    return Corpus(tmp_path / "corpus", tmp_path / "data")


def test_the_detectors_figures(engine, corpus):
    report = detector_report(engine, corpus, corpus.public, "test")
    assert (report["hypo"]["f1"], report["hypo"]["n"], report["hypo_l"]["n"]) == (1.0, 4, 1)


def test_a_sheet_is_blind_and_its_tally_counts_silence_as_not_usable(engine, corpus, tmp_path):
    out = tmp_path / "sheet"
    write_sheets(engine, corpus, corpus.public, "test", out, ["hypo", "real"])
    assert not any(name in (out / "sheet.tsv").read_text() for name in ("shipped", "mflag", "people", "absurd"))
    assert "tram" not in (out / "key.jsonl").read_text()

    items = read_key(out)
    (out / "grades-a.tsv").write_text("".join(f"{i.row}\t{0 if i.system == 'mflag' else 2}\n" for i in items if i.row))
    (out / "order-a.tsv").write_text("1\t" + "".join(item.order[1] for item in items if item.order))
    report = json.loads(hyperbole("eval", "tally", out, "--json").stdout)
    assert report["hypo shipped"]["usable"] == share([1, 0])
    assert (report["clean81 mflag"]["broken"]["value"], report["against mflag"]["wins"]) == (1, 1)
    assert report["levels in order"]["value"] == 1

    for content, cause in [("1\t2\n2\t7\n", "grades-b.tsv:2: expected"), ("row,grade\n1,2\n", "rows have no grade")]:
        (out / "grades-b.tsv").write_text(content)
        with pytest.raises(InputError, match=cause):
            tally(out)


def test_graded_candidates_come_back_as_training_data(engine, corpus, tmp_path):
    rows = write_candidates(engine, corpus, corpus.public, "train", tmp_path / "sheet", count=2, seed=0)
    (tmp_path / "sheet/grades-a.tsv").write_text("".join(f"{row}\t2\n" for row in range(1, rows + 1)))
    assert collect(tmp_path / "sheet", corpus.folder / "grades/train.tsv") == rows > 0
    shown = [line.split("\t")[3] for line in (tmp_path / "sheet/sheet.tsv").read_text().splitlines()[1:]]
    assert [mask.fill(replacement) for mask, _, replacement, _ in corpus.graded("train")] == shown


def test_statistics_match_worked_examples():
    assert share([1] * 50 + [0] * 50)["interval"] == [0.404, 0.596]
    assert calibration_error(np.array([0.95, 0.95, 0.1, 0.1]), np.array([1, 0, 0, 0])) == 0.275
