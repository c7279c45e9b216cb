"""One engine stands behind every way in."""

import json
import re

import httpx

from support.lsp_client import Client
from support.processes import ROOT, http_server, hyperbole

TEXT = """The build takes a long time. Our cache is a million times faster.

She said: “The office is very cold.”

Here come the savages. They are very noisy.

My grandmother died on Tuesday. The bus was very slow.

The soup was very salty.
"""


def test_every_way_in_has_the_same_flags_and_rewrites(engine, tmp_path):
    spans = engine.score(TEXT, format="markdown").spans
    expected = [TEXT[span.start : span.end] for span in spans]
    first = engine.suggest(TEXT, span=(spans[0].start, spans[0].end), format="markdown").suggestions[0].replacement
    assert {span.kind for span in spans} == {"literal", "hyperbole"}

    (tmp_path / "a.md").write_text(TEXT, encoding="utf-8")
    checked = hyperbole("check", tmp_path, "--flag", "both", "--density", "all", "--format", "json")
    assert [json.loads(line)["phrase"] for line in checked.stdout.splitlines()] == expected

    paragraph = TEXT.partition("\n")[0]
    record = json.loads(hyperbole("suggest", paragraph, "--span", expected[0], "--json").stdout)
    assert record["suggestions"][0]["replacement"] == first

    with http_server() as server, httpx.Client(base_url=server.url, timeout=120, trust_env=False) as web:
        body = {"text": TEXT, "format": "markdown"}
        assert [TEXT[s["start"] : s["end"]] for s in web.post("/v1/score", json=body).json()["spans"]] == expected
        assert (
            web.post("/v1/suggest", json=body | {"span": expected[0]}).json()["suggestions"][0]["replacement"] == first
        )

    with Client(initializationOptions={"flag": "both", "density": "all"}) as client:
        uri = client.open(TEXT)
        assert client.flagged(uri, where=lambda found: len(found) >= len(expected)) == expected
        assert f"→ “{first}”" in client.actions(uri, expected[0])[0]["title"]
        for sentence in engine.score(TEXT, format="markdown").sentences:
            hover = client.hover(uri, sentence.start + 1)["contents"]["value"]
            named = [TEXT[s.start : s.end] for s in spans if sentence.start <= s.start < sentence.end]
            assert sorted(re.findall("“(.*?)”", hover)) == sorted(named)


def test_the_servers_use_only_the_top_level_of_the_engine():
    for path in ROOT.glob("server/**/*.py"):
        inner = r"hyperbole_engine\.(?:text|pipeline|models|install\.)|engine\.(?:models|detector|rewriter)\b"
        assert not re.search(inner, path.read_text(encoding="utf-8")), path
