"""The language server as a subprocess: what the writer gets."""

import json
import time

import psutil
import pytest

from support.lsp_client import COMMANDS, RESOLVE, VERSIONED, Client
from support.processes import wait_until

FLAT, COLD, LOUD = "The build takes a long time.", "The office is very cold.", "Our cache is a million times faster."
PHRASE = "a long time"
pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture(scope="module")
def client():
    """It can do nothing but plain edits."""
    with Client({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}) as client:
        yield client


def rewrites(actions):
    return [action for action in actions if "→" in action["title"]]


def titled(actions, start):
    return next(action for action in actions if action["title"].startswith(start))


def test_a_flag_a_hover_and_rewrites_that_apply(client):
    uri = client.open(f"# Notes\n\n{FLAT}\n")
    assert client.flagged(uri) == [PHRASE]
    assert client.diagnostics(uri)[0]["severity"] == 3
    assert "Likelihood of exaggeration: " in client.hover(uri, 12)["contents"]["value"]
    offers = rewrites(client.actions(uri, PHRASE))
    assert 3 <= len(offers) <= 5
    assert sum("(strong)" in offer["title"] for offer in offers) > len(offers) / 2
    for offer in offers:
        assert client.edited(uri, offer["edit"]) == client.texts[uri].replace(
            PHRASE, offer["title"].split("“")[2].split("”")[0]
        )


def test_an_exaggeration_is_explained_and_can_be_toned_down(client):
    uri = client.open(LOUD)
    assert client.flagged(uri) == []
    assert "million" in client.hover(uri, 3)["contents"]["value"].partition("Carried by")[2]
    assert all(
        "tone down" in offer["title"]
        for offer in rewrites(client.actions(uri, "million", triggerKind=1)) or [{"title": ""}]
    )


def test_any_selection_can_be_rewritten(client):
    uri = client.open(f"The room was small and the bed was hard.\n\n{COLD} We start at nine.")
    assert rewrites(client.actions(uri, "hard", select=True))[0]["title"].startswith("“hard”")
    assert "cold" in rewrites(client.actions(uri, f"{COLD} We start at nine.", select=True))[0]["title"]


def test_an_automatic_request_offers_to_ask_and_later_has_the_rewrites(client):
    uri = client.open(f"{FLAT}\n\nThe soup was very salty.\n\nThe lift here is very slow.")
    client.flagged(uri, where=lambda found: len(found) == 3)
    actions = client.actions(uri, "slow", triggerKind=2)
    assert [action["title"] for action in actions] == ["Suggest exaggerations…", "Ignore this flag"]
    client.run(actions[0])
    first = client.actions(uri, "slow", triggerKind=2)
    assert rewrites(first)
    client.run(titled(first, "More"))
    second = rewrites(client.actions(uri, "slow", triggerKind=2))
    assert second
    assert not {offer["title"] for offer in second} & {offer["title"] for offer in first}


def test_rewrites_are_made_ahead_where_the_cursor_rests_and_then_the_server_idles(client):
    uri = client.open(f"{FLAT}\n\nThe soup was very salty.\n\nThe hall here is very cold.")
    client.flagged(uri, where=lambda found: len(found) == 3)
    client.hover(uri, client.texts[uri].index("cold"))
    wait_until(lambda: time.sleep(0.5) or rewrites(client.actions(uri, "cold", triggerKind=2)))
    wait_until(lambda: not psutil.Process(client.process.pid).cpu_percent(1))


def test_saving_and_a_bare_cursor_start_no_work(client):
    uri = client.open(f"We start at nine. {FLAT}")
    client.flagged(uri)
    assert client.actions(uri, client.texts[uri], select=True, only=["source.fixAll"]) == []
    assert client.actions(uri, "start") == []


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("markdown", f"{FLAT} {FLAT}\n\n{FLAT}", [PHRASE] * 2),
        ("markdown", f"\ufeff---\ntitle: {FLAT}\n---\n```sh\n{FLAT}\n```\n\n`{FLAT}`\n\n{FLAT}", [PHRASE]),
        ("markdown", f"> {FLAT}\n\nShe said: “{FLAT}”\n\nDer Build dauert sehr lange.", []),
        (
            "markdown",
            f"<!-- hyperbole: off -->\n\n{COLD}\n\n<!-- hyperbole: on -->\n\n`% hyperbole: off`\n\n{FLAT}",
            [PHRASE],
        ),
        ("markdown", "- The build takes a long\r\n  time.", ["a long\r\n  time"]),
        ("latex", f"% {COLD}\n\\item {FLAT}\n\n% hyperbole: off\n{COLD}", [PHRASE]),
        ("mail", f"> {COLD}\n\n{FLAT}\n-- \n{COLD}", [PHRASE]),
        ("gitcommit", f"Fix it\n\n{FLAT}", []),
    ],
)
def test_flags_are_few_and_only_in_the_writers_prose(client, language, text, expected):
    assert client.flagged(client.open(text, language)) == expected


def test_the_sentence_being_typed_is_not_flagged_and_a_deleted_one_loses_its_flag(client):
    uri = client.open("", uri="untitled:a.md")
    client.change(uri, 0, 0, FLAT[:-1])
    assert client.flagged(uri) == []
    client.change(uri, len(FLAT) - 1, len(FLAT) - 1, ".")
    assert client.flagged(uri) == [PHRASE]
    client.change(uri, 0, len(FLAT), "")
    assert client.flagged(uri) == []


def test_a_word_being_typed_is_flagged_after_a_pause(client):
    uri = client.open(FLAT.replace("long", "lon"))
    client.change(uri, FLAT.index("g t"), FLAT.index("g t"), "g")
    assert client.flagged(uri) == []
    assert client.flagged(uri, where=bool) == [PHRASE]


def test_closing_or_deleting_a_file_clears_its_flags(client):
    closed, deleted = client.open(FLAT), client.open(FLAT, uri="file:///gone/a.md")
    assert client.flagged(closed) == client.flagged(deleted) == [PHRASE]
    client.notify("textDocument/didClose", {"textDocument": {"uri": closed}})
    client.notify("workspace/didDeleteFiles", {"files": [{"uri": "file:///gone"}]})
    client.versions.update({closed: None, deleted: None})
    assert client.flagged(closed) == client.flagged(deleted) == []
    since, old_side = len(client.received), client.open(FLAT, uri="git:/a.md?ref")
    client.notify("textDocument/didSave", {"textDocument": {"uri": closed}})
    for text in (FLAT, COLD):
        assert client.flagged(client.open(text))
    assert not {deleted, old_side} & {m.get("params", {}).get("uri") for m in client.received[since:]}


def test_a_document_past_the_limit_is_said_to_be_once_and_recovers(client):
    uri = client.open(FLAT + " " * 2_500_000)
    client.change(uri, 0, 0, " ")
    assert client.flagged(uri) == []
    assert sum("over the limit" in message["message"] for message in client.sent("window/showMessage")) == 1
    client.change(uri, 40, len(client.texts[uri]), "")
    assert client.flagged(uri) == [PHRASE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_are_exact_through_edits(encoding):
    with Client({"general": {"positionEncodings": [encoding]}}) as client:
        assert client.encoding == encoding
        uri = client.open("\ufeffa\u2028b\x85c\fd\r\n\rö😀e\u0301 “ok”. ", "plaintext")
        client.change(uri, len(client.texts[uri]), len(client.texts[uri]), FLAT)
        client.change(uri, 8, 8, "!", where={side: {"line": 0, "character": 999} for side in ("start", "end")})
        assert client.flagged(uri) == [PHRASE]


@pytest.mark.parametrize("capabilities", [RESOLVE, COMMANDS, VERSIONED], ids=["resolve", "command", "versioned"])
def test_an_action_is_never_applied_to_changed_text(capabilities):
    with Client(capabilities) as client:
        uri = client.open(FLAT)
        client.flagged(uri)
        action = rewrites(client.actions(uri, PHRASE))[0]
        if capabilities is VERSIONED:
            assert action["edit"]["documentChanges"][0]["textDocument"] == {"uri": uri, "version": 1}
        elif capabilities is RESOLVE:
            assert "edit" not in action
            assert client.capabilities["codeActionProvider"]["resolveProvider"]
            assert PHRASE not in client.edited(uri, client.request("codeAction/resolve", action)["edit"])
            client.change(uri, 0, 0, "Oh. ")
            assert client.reply(client.begin("codeAction/resolve", action))["error"]["code"] == -32801
            assert "has changed" in client.sent("window/showMessage")[-1]["message"]
        else:
            client.run(action)
            client.change(uri, 0, 0, "Oh. ")
            client.run(action)
            assert len(client.sent("workspace/applyEdit")) == 1
            assert "has changed" in client.sent("window/showMessage")[-1]["message"]


def test_asking_for_rewrites_prompts_where_the_client_can():
    answers = {"window/showMessageRequest": lambda params: params["actions"][0]}
    with Client(COMMANDS | {"window": {"showMessage": {}}}, answers=answers) as client:
        uri = client.open(FLAT)
        client.flagged(uri)
        client.run(client.actions(uri, PHRASE, triggerKind=2)[0])
        assert PHRASE not in client.edited(uri, wait_until(lambda: client.sent("workspace/applyEdit"))[0]["edit"])


def test_ignores_outlive_restarts_and_edits_elsewhere(tmp_path):
    env = {"HYPERBOLE_CONFIG": str(tmp_path)}
    with Client(env=env) as client:
        uri = client.open(f"{FLAT}\n\n{COLD}")
        client.flagged(uri)
        never = titled(client.actions(uri, "cold"), "Never")
        client.run(never)
        client.run(titled(client.actions(uri, PHRASE, triggerKind=2), "Ignore"))
        assert client.diagnostics(uri, where=lambda found: len(found) == 1)
    with (tmp_path / "ignores.jsonl").open("a") as file:
        file.write('{"half')
    with Client(env=env) as client:
        uri = client.open(f"{COLD}\n\nWe start at nine. The build takes\na long time.")
        assert ["cold" in phrase for phrase in client.flagged(uri)] == [True]
        offers = rewrites(client.actions(uri, "cold"))
        assert offers
        assert never["command"]["arguments"][0]["value"] not in json.dumps(offers, ensure_ascii=False)


def test_settings_come_from_the_client_and_the_project_and_change_live(tmp_path):
    answers = {"workspace/configuration": lambda _: [{"flag": "both", "density": "loud"}]}
    with Client({"workspace": {"configuration": True}}, answers=answers) as client:

        def becomes(*kinds):
            return client.diagnostics(uri, since, lambda found: tuple(d["code"] for d in found) == kinds) is not None

        since, uri = 0, client.open(f"{FLAT} {COLD}\n\n{LOUD}", uri=(tmp_path / "a.md").as_uri())
        assert becomes("literal", "hyperbole")
        client.notify("workspace/didChangeConfiguration", {"settings": None})
        wait_until(lambda: len(client.sent("workspace/configuration")) == 2)
        since = len(client.received)
        client.notify("workspace/didChangeConfiguration", {"settings": {"hyperbole": {"density": "sentence"}}})
        assert becomes("literal", "literal")
        since = len(client.received)
        (tmp_path / ".hyperbole.toml").write_text(
            'flag = "none"\r\n[formats.markdown]\r\nflag = "hyperbole"', "utf-8-sig"
        )
        client.notify("workspace/didChangeWatchedFiles", {"changes": []})
        assert becomes("hyperbole")
        assert ["density is 'loud'" in message["message"] for message in client.sent("window/showMessage")] == [True]
