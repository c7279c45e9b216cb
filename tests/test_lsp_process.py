"""The language server as a subprocess: the protocol's edges, and its life."""

import json
import shutil
import subprocess
import sys

import pytest

from hyperbole_engine.install import store
from hyperbole_engine.install.hub import cache_folder
from support.lsp_client import Client
from support.processes import wait_until

FLAT = "The build takes a long time."
LONG = "".join(f"Parcel {i} was rather heavy.\n\n" for i in range(10_000))
pytestmark = pytest.mark.usefixtures("installed")


def with_prelude(code):
    return [sys.executable, "-c", f"{code}\nfrom hyperbole_server.cli import main\nmain(['lsp'])"]


def test_malformed_requests_are_answered_and_unopened_files_are_not_read(tmp_path):
    (tmp_path / "a.md").write_text(FLAT)
    # The settings are asked for and never sent.
    with Client({"workspace": {"configuration": True}}, initializationOptions=None) as client:
        assert client.reply(client.begin("textDocument/hover", {"position": FLAT}))["error"]["code"] == -32602
        assert client.reply(client.begin("no/such", {}))["error"]["code"] == -32601
        command = {"command": "hyperbole.apply", "arguments": [FLAT]}
        assert client.reply(client.begin("workspace/executeCommand", command))["error"]["code"] == -32602
        client.send(b"{not json")
        client.notify("textDocument/didOpen", {"textDocument": FLAT})
        assert client.flagged(client.open(FLAT))
        client.texts[uri := (tmp_path / "a.md").as_uri()] = FLAT
        assert (client.hover(uri, 3), client.actions(uri, "long", triggerKind=1)) == (None, [])
        client.log.seek(0)
        assert b"build takes" not in client.log.read()


def test_a_stray_print_does_not_reach_the_protocol():
    noisy = "import sys; sys.addaudithook(lambda _, a: a[:1] == ('onnxruntime',) and print('noise', flush=True))"
    with Client(command=with_prelude(noisy)) as client:
        assert client.flagged(client.open(FLAT))
        client.log.seek(0)
        assert b"noise" in client.log.read()


def test_edits_leave_nothing_behind_in_pygls():
    spy = """
from hyperbole_server.lsp import features
features.hover = lambda ls, params: {"contents": str(len(ls.protocol._request_futures))}"""
    with Client(command=with_prelude(spy)) as client:
        uri = client.open("")
        for _ in range(50):
            client.change(uri, 0, 0, "a")
        assert client.hover(uri, 0)["contents"] == "0"


def test_a_request_goes_ahead_of_a_scan_and_can_be_cancelled():
    with Client() as client:
        uri = client.open(f"{FLAT}\n\n{LONG}")
        client.diagnostics(uri, where=bool)
        cancelled = client.begin("textDocument/codeAction", client.action_params(uri, "long", triggerKind=1))
        client.notify("$/cancelRequest", {"id": cancelled})
        assert client.reply(cancelled)["error"]["code"] == -32800
        assert "→" in client.actions(uri, "long", triggerKind=1)[0]["title"]
        assert client.hover(uri, len(client.texts[uri]) - 9) is None  # The scan has not got there.
        assert wait_until(lambda: client.hover(uri, len(client.texts[uri]) - 9))
        client.process.stdin.close()
        assert client.process.wait(60) == 1


def test_after_an_edit_only_changed_sentences_are_scored_alone_and_with_their_neighbours(engine):
    first = engine.open(f"{FLAT} It is cold.\n\nIt is late.", "markdown")
    list(first.scan())
    second = engine.open(f"# New\n\n{FLAT} It is warm.\n\nIt is late.", "markdown", first)
    assert sum(second.scan()) == len("New") + len("It is warm.") + len(f"{FLAT} It is warm.")
    hidden = engine.open(f"```\n{second.source}", "markdown", second)
    assert sum(hidden.scan()) == sum(engine.open(second.source, "markdown", hidden).scan()) == 0


@pytest.mark.parametrize("shutdown", [True, False])
def test_the_exit_code_says_whether_shutdown_came_first(shutdown):
    with Client() as client:
        if shutdown:
            client.request("shutdown", None)
        client.notify("exit", None)
        assert client.process.wait(60) == (0 if shutdown else 1)


def test_it_ends_when_its_editor_is_killed():
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor,
        Client(processId=editor.pid) as client,
    ):
        editor.kill()
        assert client.process.wait(60) == 1


def test_a_failed_first_run_says_what_to_do_reports_progress_and_can_retry(tmp_path, file_server):
    env = {"HYPERBOLE_CACHE": str(tmp_path / "cache"), "HF_ENDPOINT": file_server.url}
    env["HF_HUB_CACHE"] = str(tmp_path / "hub")  # The library copies what it already has, with no download.
    base = next(cache_folder().glob("bases/*roberta-base/*"))
    (file_server.folder / "FacebookAI/roberta-base/resolve").mkdir(parents=True)
    (file_server.folder / "FacebookAI/roberta-base/resolve" / base.name).symlink_to(base)
    with Client(
        {"window": {"workDoneProgress": True}}, env=env, answers={"window/workDoneProgress/create": lambda _: None}
    ) as client:
        uri = client.open(FLAT)
        message = wait_until(lambda: client.sent("window/showMessage"))[0]
        assert (message["type"], "models install --from" in message["message"]) == (1, True)
        assert wait_until(lambda: [p["value"]["kind"] for p in client.sent("$/progress")][-1:] == ["end"])
        assert "Downloading FacebookAI/roberta-base" in json.dumps(client.sent("$/progress"))
        shutil.rmtree(tmp_path / "cache/bundles")
        (tmp_path / "cache/bundles").symlink_to(store.bundle_folder().parent)
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        assert client.flagged(uri) == ["a long time"]
