"""What users stored with release 0.1.0 still opens. The files are in `released/`."""

import json
import shutil
from pathlib import Path

import pytest

from hyperbole_engine import Engine
from hyperbole_server.ignores import read_ignores
from hyperbole_server.settings import Settings, read_project, resolve
from support.processes import hyperbole

RELEASED = Path(__file__).with_name("released")
PROJECT = RELEASED / ".hyperbole.toml"


@pytest.fixture
def models(tmp_path):
    """A bundle and a detector's checkpoint, on tiny random bases."""
    shutil.unpack_archive(RELEASED / "models.tar.xz", tmp_path, filter="data")
    return tmp_path


def test_settings():
    layer, rest = read_project(PROJECT, pytest.fail), {"sensitivity": "high", "level": "mild", "severity": "hint"}
    assert resolve([layer], "text") == Settings(flag="both", density="sentence", avoid=("a million", "ages"), **rest)
    assert resolve([layer], "latex") == Settings(
        flag="hyperbole", density="all", avoid=("a million", "ages", "infinite"), **rest
    )


def test_ignored_flags_stay_hidden_with_every_scrap_of_them(installed, tmp_path):
    def flagged_lines(folder):
        result = hyperbole("check", folder / "ignored.md", "--flag", "both", "--density", "all", "--format", "json")
        return {json.loads(line)["line"] for line in result.stdout.splitlines()}

    shutil.copy(RELEASED / "ignored.md", tmp_path)
    assert (flagged_lines(tmp_path), flagged_lines(RELEASED)) == ({1, 3, 5}, set())
    assert read_ignores(PROJECT, pytest.fail).phrases == ("à l’infini",)


def test_a_bundle(models):
    engine = Engine(models / "bundle")
    assert engine.score("The bus is slow.").score == pytest.approx(0.5938, abs=0.01)
    for level in ("plain", "absurd"):
        assert engine.suggest("The bus is slow.", level, span="slow").sentences


def test_a_checkpoint(installed, models, command):
    (models / "runs").mkdir()
    (models / "checkpoint").rename(models / "runs/detector")
    command("export", models / "runs", "--out", models / "again")
    assert Engine(models / "again").detector.read(["The bus is slow."])[0].sensitive == pytest.approx(
        Engine(models / "bundle").detector.read(["The bus is slow."])[0].sensitive, abs=0.01
    )
