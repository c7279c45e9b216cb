"""`hyperbole serve` as a subprocess on loopback."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import httpx
import pytest

from support.processes import http_server, hyperbole, wait_until

FLAT = "The build takes a long time."
SLOW = {"text": " ".join(f"The {thing} was very good." for thing in ("soup", "film", "concert", "cake")), "n": 4}
pytestmark = pytest.mark.usefixtures("installed")


def connect(process, **options):
    return httpx.Client(base_url=process.url, timeout=120, trust_env=False, **options)


@pytest.fixture(scope="module")
def web():
    with http_server("--allow-origin", "https://chat.example", "--max-queue", "2") as process, connect(process) as web:
        yield web


def metric(web, name):
    found = re.search(rf"^{re.escape(name)} (\S+)", web.get("/metrics").text, re.MULTILINE)
    return float(found[1]) if found else 0


def test_answers_are_the_command_lines_records_with_utf16_offsets(web, engine):
    text = f"😀😀 Hello. {FLAT}"
    for route, field, expected in [
        ("score", "spans", engine.score(text)),
        ("suggest", "suggestions", engine.suggest(text)),
    ]:
        record = web.post(f"/v1/{route}", json={"text": text}).json()
        for item in record[field] + record["sentences"]:
            start, end = item.pop("start_utf16"), item.pop("end_utf16")
            assert (
                text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == text[item["start"] : item["end"]]
            )
        assert record[field]
        assert record == json.loads(json.dumps(asdict(expected)))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "JSON"),
        (b"{}", 422, "text: Field required"),
        (b'{"text": "\xff"}', 400, "parsing the body"),
        (b'{"text": "\\ud800"}', 422, "text"),
        (b'{"text": "a", "level": "loud"}', 422, "level"),
        (b'{"text": "a", "span": "b"}', 409, "not in the text"),
        pytest.param(b'{"text": "%s"}' % (b"a" * 20_001), 422, "20000", id="long text"),
        pytest.param(b" " * 300_000, 413, "limit", id="long body"),
        pytest.param(iter([b" " * 100_000] * 3), 413, "limit", id="long chunked body"),
    ],
)
def test_bad_input_gets_a_4xx_that_names_the_cause(web, body, status, cause):
    reply = web.post("/v1/suggest", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_a_web_page_cannot_use_the_server_unless_it_is_allowed(web):
    def post(**headers):
        return web.post("/v1/score", json={"text": FLAT}, headers=headers)

    assert post(Host="rebound.example").status_code == post(Origin="https://other.example").status_code == 403
    assert post(Origin="null").status_code == 403
    assert post(Origin="https://chat.example").headers["access-control-allow-origin"] == "https://chat.example"
    preflight = {"Origin": "https://chat.example", "Access-Control-Request-Method": "POST"}
    assert web.options("/v1/score", headers=preflight).status_code == 200
    assert web.post("/v1/score", content='{"text": "a"}', headers={"Content-Type": "text/plain"}).status_code == 415


def test_the_queue_is_bounded_and_work_for_a_departed_client_is_dropped(web):
    body = json.dumps(SLOW | {"text": SLOW["text"] * 5, "n": 20}).encode()
    head = (
        b"POST /v1/suggest HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    )
    address = "127.0.0.1", web.base_url.port
    with socket.create_connection(address) as first, socket.create_connection(address) as second:
        for client in (first, second):
            client.sendall(head % len(body) + body)
        wait_until(lambda: metric(web, "hyperbole_queue_length") == 2)
        assert web.post("/v1/score", json={"text": FLAT}).status_code == 429
        assert web.get("/healthz").status_code == 200
    wait_until(lambda: metric(web, 'hyperbole_requests_total{route="/v1/suggest",status="499"}') == 2)
    assert web.post("/v1/score", json={"text": FLAT}).status_code == 200


def test_beyond_loopback_it_needs_a_token():
    result = hyperbole("serve", "--host", "0.0.0.0", env={"HYPERBOLE_TOKEN": ""})
    assert (result.returncode, "needs a token" in result.stderr) == (2, True)


@pytest.mark.parametrize("option", [("--allow-origin", "https://*.example.com"), ("--allow-host", "*.example.com")])
def test_a_wildcard_is_refused(option):
    result = hyperbole("serve", "--port", "0", *option)
    assert (result.returncode, "has a wildcard" in result.stderr) == (2, True)


def test_a_token_is_checked_sigterm_drains_and_no_text_is_logged():
    with (
        http_server(env={"HYPERBOLE_TOKEN": "sesame"}) as process,
        connect(process, headers={"Authorization": "Bearer sesame"}) as web,
    ):
        assert (
            web.post("/v1/score?Parcel", json={"text": FLAT}, headers={"Authorization": "Bearer no"}).status_code == 401
        )
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(web.post, "/v1/suggest", json=SLOW)
            wait_until(lambda: metric(web, "hyperbole_queue_length"))
            process.terminate()
            assert reply.result().json()["suggestions"]
        assert process.wait(60) == 0
        assert "Parcel" not in process.stdout.read()


def test_the_server_keeps_to_its_schema(web, tmp_path):
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        str(web.base_url.join("/openapi.json")),
        "--max-examples=20",
        "--seed=0",
    ]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout


def test_a_short_request_overtakes_a_long_one(web):
    long = {"text": " ".join(f"Crate {i} was very heavy." for i in range(200)), "n": 20}
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(web.post, "/v1/suggest", json=long)
        wait_until(lambda: metric(web, "hyperbole_queue_length"))
        assert web.post("/v1/score", json={"text": "The kettle is very slow."}).json()["spans"]
        assert not slow.done()
        assert len(slow.result().json()["suggestions"]) == 20


def test_a_connection_that_never_finishes_its_headers_is_closed(web):
    with socket.create_connection(("127.0.0.1", web.base_url.port), timeout=90) as client:
        client.sendall(b"GET /healthz HTTP/1.1\r\nHost: local")
        assert client.recv(1) == b""


def test_a_whole_text_is_rewritten(web, engine):
    text = "😀 Acme is a revolutionary web framework."
    record = web.post("/v1/rewrite", json={"text": text}).json()
    assert record["text"] == engine.rewrite(text).text != text
    assert [edit["start_utf16"] - edit["start"] for edit in record["edits"]] == [1]
