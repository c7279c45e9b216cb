"""`hyperbole browser`: registering the host, and its messages as a browser exchanges them."""

import json
import os
import struct
import subprocess
from contextlib import contextmanager

import pytest

from support.extension import SOURCE, Home

FLAT = "😀 The build takes a long time."


@pytest.fixture
def home(tmp_path):
    (tmp_path / ".config/google-chrome").mkdir(parents=True)
    (tmp_path / ".mozilla").mkdir()
    return Home(tmp_path)


def manifests(home):
    return [json.loads(path.read_text()) for path in sorted(home.folder.rglob("hyperbole.engine.json"))]


@contextmanager
def host(home, **env):
    """Yields functions that send a message and receive one."""

    def send(**message):
        data = json.dumps(message).encode()
        process.stdin.write(struct.pack("=I", len(data)) + data)
        process.stdin.flush()

    def receive():
        return json.loads(process.stdout.read(struct.unpack("=I", process.stdout.read(4))[0]))

    command, pipe = [manifests(home)[0]["path"], "chrome-extension://id/"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | env) as process:
        yield send, receive
        process.stdin.close()
        process.wait(60)


def test_only_our_extension_is_allowed_and_removing_leaves_nothing(home):
    printed = home.browser("install").stdout
    assert ("Chrome:" in printed, "Firefox:" in printed) == (True, True)
    ours = json.loads((SOURCE / "static/manifest.json").read_text())
    assert manifests(home)[-1]["allowed_extensions"] == [ours["browser_specific_settings"]["gecko"]["id"]]
    assert all(len(manifest["allowed_origins"]) == 1 for manifest in manifests(home)[:-1])
    assert not ours.keys() & {
        "host_permissions",
        "content_scripts",
        "externally_connectable",
        "web_accessible_resources",
    }
    assert "Chrome" in home.browser("remove").stdout
    assert [path for path in home.folder.rglob("*") if path.is_file()] == []


def test_answers_errors_and_cancelling(installed, home):
    home.browser("install")
    with host(home) as (send, receive):
        send(id=1, route="suggest", body={"text": FLAT})
        send(cancel=1)
        send(id=2, route="score", body={"text": FLAT})
        assert receive()["state"] == "ready"
        (span,) = (answer := receive())["answer"]["spans"]
        assert (answer["id"], span["start_utf16"]) == (2, span["start"] + 1)
        for route, body, cause in [
            ("score", {"text": "a" * 20_001}, "at most 20000"),
            ("suggest", {"text": FLAT, "span": "nonesuch"}, "not in the text"),
            ("dance", {}, "does not know"),
        ]:
            send(id=3, route=route, body=body)
            assert cause in receive()["error"]


def test_a_download_that_fails_is_explained(home, file_server):
    home.env |= {"HYPERBOLE_CACHE": str(home.folder / "empty"), "HF_ENDPOINT": file_server.url}
    home.browser("install")
    with host(home) as (_, receive):
        while (status := receive())["state"] != "failed":
            assert status["state"] == "downloading"
        assert "cannot download" in status["detail"]
