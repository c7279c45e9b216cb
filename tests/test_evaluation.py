import json

import numpy as np
import pytest

from hyperbole_engine import InputError
from hyperbole_training.evaluation.candidates import collect, read_requests, write_candidates
from hyperbole_training.evaluation.detection import detector_report
from hyperbole_training.evaluation.sheets import read_key, write_sheets
from hyperbole_training.evaluation.statistics import calibration_error, fleiss_kappa, share
from hyperbole_training.evaluation.tally import tally
from support.processes import hyperbole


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

    for content, cause in [
        ("1\t2\n2\t7\n", "grades-b.tsv:2: expected"),
        ("1\t2\tnearly 3\n", "grades-b.tsv:1: expected"),
        ("row,grade\n1,2\n", "rows have no grade"),
    ]:
        (out / "grades-b.tsv").write_text(content)
        with pytest.raises(InputError, match=cause):
            tally(out)


def test_graded_candidates_come_back_as_training_data(engine, corpus, tmp_path):
    rows = write_candidates(engine, corpus, corpus.public, "train", tmp_path / "sheet", count=2, seed=0)
    (tmp_path / "sheet/grades-a.tsv").write_text("".join(f"{row}\t2\n" for row in range(1, rows + 1)))
    assert collect(tmp_path / "sheet", corpus.folder / "grades/train.tsv") == rows > 0
    shown = [line.split("\t")[3] for line in (tmp_path / "sheet/sheet.tsv").read_text().splitlines()[1:]]
    assert [mask.fill(replacement) for mask, _, replacement, _ in corpus.graded("train")] == shown


def test_candidates_for_requests_of_ones_own(engine, corpus, tmp_path):
    (tmp_path / "requests.tsv").write_text("text:The tram is very slow.\tmild\r\n", encoding="utf-8-sig")
    write_candidates(
        engine, corpus, corpus.public, "train", tmp_path, 9, 0, requests=read_requests(tmp_path / "requests.tsv")
    )
    assert {(item.reference, item.level) for item in read_key(tmp_path)} == {("text:The tram is very slow.", "mild")}
    (tmp_path / "requests.tsv").write_text("\ntext:The tram is slow.\tloud\n")
    with pytest.raises(InputError, match="tsv:2: expected a reference"):
        read_requests(tmp_path / "requests.tsv")


def test_statistics_match_worked_examples():
    assert share([1] * 50 + [0] * 50)["interval"] == [0.404, 0.596]
    assert calibration_error(np.array([0.95, 0.95, 0.1, 0.1]), np.array([1, 0, 0, 0])) == 0.275
    assert fleiss_kappa(np.array([[3, 0], [0, 3], [2, 1], [1, 2]])) == 0.333
    assert fleiss_kappa(np.array([[1, 0], [0, 1]])) is None
