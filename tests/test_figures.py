"""Figures from the bank and from the writer's own file, with the shipped models."""

import json

import pytest

from hyperbole_engine import Engine, InputError
from support.lsp_client import Client
from support.processes import hyperbole

FLAT = "The film was very good."
OWN = (
    "# Ours\nThe demo was {very slow|glacial|slower than our staging server|slow enough to make staging look brisk}.\n"
)
SLOW, FIGURE = "The printer is very slow.", "slower than our staging server"


def test_the_bank_serves_the_larger_levels_and_the_infiller_the_rest(engine):
    sources = {level: [s.source for s in engine.suggest(FLAT, level).suggestions] for level in ("mild", "absurd")}
    assert (set(sources["mild"]), sources["absurd"][0]) == ({"generated"}, "bank")


def test_a_figure_that_was_used_ranks_lower(engine):
    first = engine.suggest(FLAT, "absurd").suggestions[0].replacement
    assert engine.suggest(FLAT, "absurd", recent=[first]).suggestions[0].replacement != first
    assert (
        engine.suggest(f"{FLAT} The cake was {first}.", "absurd", span="very good").suggestions[0].replacement != first
    )


def test_three_suggestions_are_not_three_sizes_of_one_idea(engine):
    offers = engine.suggest("The build takes a long time.", "mild", 5).suggestions
    assert sum(s.replacement.endswith(("a century", "years", "a decade", "ages")) for s in offers) <= 1


def test_a_writers_own_figure_is_offered_where_it_fits(installed, tmp_path):
    (tmp_path / "ours.txt").write_text(OWN, "utf-16")
    first = json.loads(hyperbole("suggest", SLOW, "--figures", tmp_path / "ours.txt", "--json").stdout)["suggestions"][
        0
    ]
    assert (first["replacement"].endswith(FIGURE), first["source"]) == (True, "own")
    engine = Engine(figures=[tmp_path / "ours.txt"])
    for text in ("The printer is very fast.", FLAT, "My grandmother died. The hearse was very slow."):
        assert "own" not in [offer.source for offer in engine.suggest(text).suggestions]


def test_a_bad_line_is_reported_with_its_number_and_cause(tmp_path):
    (tmp_path / "ours.txt").write_text(OWN + "It is {big|vast}.")
    with pytest.raises(InputError, match=r"ours\.txt:3: a slot has 2 wordings"):
        Engine(figures=tmp_path / "ours.txt")


def test_an_editor_has_the_projects_figures_and_remembers_what_was_accepted(installed, tmp_path):
    (tmp_path / ".hyperbole.toml").write_text('figures = "ours.txt"')
    (tmp_path / "ours.txt").write_text(OWN + "No slot.")
    with Client() as client:
        uri = client.open(SLOW, uri=(tmp_path / "a.md").as_uri())
        client.flagged(uri)
        action = client.actions(uri, "slow")[0]
        assert FIGURE in action["title"]
        assert "ours.txt:3: no slot" in client.sent("window/showMessage")[0]["message"]
        edit = action["edit"]["changes"][uri][0]
        client.change(uri, edit["range"]["start"]["character"], edit["range"]["end"]["character"], edit["newText"])
        other = client.open("The lift is very slow.", uri=(tmp_path / "b.md").as_uri())
        client.flagged(other)
        assert FIGURE not in client.actions(other, "slow")[0]["title"]
