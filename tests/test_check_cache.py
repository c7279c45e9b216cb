"""What `check` remembers between runs."""

import json
import sqlite3
from contextlib import closing

import pytest

from hyperbole_engine import Engine
from hyperbole_engine.flags import Policy, flags
from hyperbole_engine.pipeline import remembering
from support.processes import hyperbole

TEXT = """# Zebrafish 😀

Our cache is a million times faster. The build takes a long time.

My grandmother died on Tuesday. The bus was very slow.

Der Build dauert sehr lange.
"""


@pytest.fixture
def store(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("HYPERBOLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HYPERBOLE_MODELS", str(installed))
    (tmp_path / "a.md").write_text(TEXT, encoding="utf-8")
    return tmp_path / "cache/readings/readings.sqlite"


def read(installed, text=TEXT, models=True):
    engine = Engine(installed)
    engine.remember_readings()
    if not models:
        engine.models.run = lambda *_: pytest.fail("a model ran")
    return engine.read(text, "markdown")


def test_a_second_reading_is_the_same_runs_no_model_and_no_text_is_kept(installed, engine, store):
    fresh = [item[1:] for item in engine.read(TEXT, "markdown").judged()]
    assert [item[1:] for item in read(installed).judged()] == fresh
    assert [item[1:] for item in read(installed, models=False).judged()] == fresh
    assert not any(word.encode() in store.read_bytes() for word in ("Zebrafish", "million", "grandmother"))
    edited = read(installed, TEXT.replace("a million times", "a little"))
    assert flags(edited, Policy(flag="hyperbole")) == []


def test_it_is_bounded(installed, store, monkeypatch):
    monkeypatch.setattr(remembering, "MAX_ROWS", 5)
    assert flags(read(installed), Policy())
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("SELECT count(*) FROM known").fetchone() == (5,)


def test_the_command_is_right_without_it_with_it_and_when_it_is_damaged_or_cannot_be_written(store, tmp_path):
    def check(*options):
        return hyperbole("check", tmp_path / "a.md", "--flag", "both", "--suggest", *options).stdout

    expected = check("--no-cache")
    assert ("million" in expected, store.exists()) == (True, False)
    assert [check(), check()] == [expected] * 2
    assert [item["kind"] for item in json.loads(hyperbole("models", "--json").stdout)] == ["check cache"]
    store.write_bytes(b"not a database" * 100)
    assert check() == expected
    hyperbole("models", "remove", "readings")
    store.parent.write_text("a file in the folder's way")
    assert check() == expected
