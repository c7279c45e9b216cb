from hyperbole_server.ignores import read_ignores, remember
from hyperbole_server.settings import parse, resolve


def test_phrases_to_avoid_add_up():
    editor = parse({"avoid": ["a"], "formats": {"mail": {"avoid": ["b"]}}}, "editor", print)
    layers = [editor, parse({"avoid": ["c", "a"]}, "project", print)]
    assert (resolve(layers, "mail").avoid, resolve(layers, "text").avoid) == (("a", "b", "c"), ("a", "c"))


def test_an_ignore_list_saved_as_utf16_can_be_added_to(tmp_path, monkeypatch):
    monkeypatch.setenv("HYPERBOLE_CONFIG", str(tmp_path))
    (tmp_path / "ignores.jsonl").write_text('{"kind": "phrase", "value": "é"}\r\n', "utf-16")
    remember(None, "phrase", "a ton")
    assert read_ignores(None, print).phrases == ("é", "a ton")
