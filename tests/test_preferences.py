import pytest

from hyperbole_engine import InputError
from hyperbole_server.ignores import read_ignores, remember
from hyperbole_server.settings import parse, read_project, resolve


def test_phrases_to_avoid_add_up():
    editor = parse({"avoid": ["a"], "formats": {"mail": {"avoid": ["b"]}}}, "editor", print)
    layers = [editor, parse({"avoid": ["c", "a"]}, "project", print)]
    assert (resolve(layers, "mail").avoid, resolve(layers, "text").avoid) == (("a", "b", "c"), ("a", "c"))


def test_an_ignore_list_saved_as_utf16_can_be_added_to(tmp_path, monkeypatch):
    monkeypatch.setenv("HYPERBOLE_CONFIG", str(tmp_path))
    (tmp_path / "ignores.jsonl").write_text('{"kind": "phrase", "value": "é"}\r\n', "utf-16")
    remember(None, "phrase", "a ton")
    assert read_ignores(None, print).phrases == ("é", "a ton")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("nuls", [2, 4096])
def test_the_nuls_of_a_crash_cost_no_ignore(tmp_path, encoding, nuls):
    (tmp_path / ".hyperbole-ignores.jsonl").write_bytes(
        '{"kind": "phrase", "value": "é"}\n'.encode(encoding) + bytes(nuls)
    )
    assert read_ignores(tmp_path / ".hyperbole.toml", pytest.fail).phrases == ("é",)
    remember(tmp_path / ".hyperbole.toml", "phrase", "a ton")
    assert read_ignores(tmp_path / ".hyperbole.toml", pytest.fail).phrases == ("é", "a ton")


def test_a_projects_linked_ignore_list_is_not_written_through(tmp_path):
    (tmp_path / ".hyperbole-ignores.jsonl").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="is a link"):
        remember(tmp_path / ".hyperbole.toml", "phrase", "a ton")
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("level = " + "9" * 5000, "too many digits", id="decimal"),
        pytest.param("level = 0x" + "f" * 5000, "level is wrong", id="hexadecimal"),
        pytest.param("avoid = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="arrays"),
        pytest.param("a" + ".a" * 50_000 + " = 1", "nested too deeply", id="keys"),
        ('avoid = "a ton"', "avoid is 'a ton': it should be a list"),
        ("formats = 3", "formats must be a table"),
    ],
)
def test_bad_settings_give_one_message_and_the_defaults(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    messages = []
    assert resolve([read_project(tmp_path / "a.toml", messages.append)], "text") == resolve([], "text")
    assert [cause in message for message in messages] == [True]
