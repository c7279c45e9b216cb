"""Rewriting a whole message or file."""

import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperbole_engine.text.edits import Edit, applied, composed
from support.lsp_client import COMMANDS, Client
from support.processes import HYPERBOLE, hyperbole, wait_until

PAGE = "# Café\n\nAcme is a revolutionary web\nframework. It integrates seamlessly with Slack."
PAGE += "\n\n```\nIt weighs a ton!!!\n```"
pytestmark = pytest.mark.usefixtures("installed")


def test_a_rant_is_calmed_in_one_go_and_once(engine):
    rant = (
        "The build is broken AGAIN!!! NOBODY ever tests the API before 9 AM. I have waited a million years for a fix."
    )
    revision = engine.rewrite(rant)
    assert not any(loud in revision.text for loud in ("AGAIN", "!!", "NOBODY", "million"))
    assert all(kept in revision.text for kept in ("API", "9 AM", "for a fix"))
    assert applied(rant, [Edit(e.start, e.end, e.replacement) for e in revision.edits]) == revision.text
    assert engine.rewrite(revision.text).edits == ()


def test_keywords_and_a_cry_for_help_keep_their_capitals(engine):
    for text in ("A client MUST NOT send a GET with JSON!", "Dad has collapsed and is not breathing. HELP ME NOW!!!"):
        assert engine.rewrite(text).text == text
    assert engine.rewrite(text).left[0].reason == "sensitive subject"


def test_exaggerating_repeats_no_figure_and_obeys_restraint(engine):
    sad = "My grandmother died on Tuesday. The house is very quiet."
    text = "\n\n".join([*(f"The {thing} was very good." for thing in ("soup", "film", "concert", "cake")), sad])
    revision = engine.rewrite(text, "absurd", format="markdown")
    assert len({edit.replacement for edit in revision.edits}) == len(revision.edits) == 4
    assert revision.text.endswith(sad)


@given(st.text("ab", min_size=1, max_size=12), st.data())
def test_edits_of_edits_become_edits_of_the_first_text(text, data):
    def some_edits(of):
        edges = sorted(data.draw(st.sets(st.integers(0, len(of)), max_size=6)))
        return [
            Edit(a, b, data.draw(st.text("xy", min_size=1, max_size=3)))
            for a, b in zip(edges[::2], edges[1::2], strict=False)
        ]

    between = applied(text, first := some_edits(text))
    assert applied(text, composed(first, second := some_edits(between), between)) == applied(between, second)


def test_write_keeps_all_but_the_edits(engine, tmp_path):
    forms = [("utf-8", "", "\n"), ("utf-8", "\ufeff", "\r\n"), ("utf-16-be", "\ufeff", "\r\n"), ("cp1252", "", "\r")]
    for number, (codec, bom, line_end) in enumerate(forms):
        (tmp_path / f"{number}.md").write_bytes((bom + PAGE.replace("\n", line_end)).encode(codec))
    (tmp_path / "0.md").rename(tmp_path / "target").chmod(0o751)
    (tmp_path / "0.md").symlink_to("target")
    assert hyperbole("rewrite", tmp_path, "--write").returncode == 0
    expected = engine.rewrite(PAGE, format="markdown").text
    assert "revolutionary" not in expected
    assert expected.endswith("ton!!!\n```")
    for number, (codec, bom, line_end) in enumerate(forms):
        assert (tmp_path / f"{number}.md").read_bytes() == (bom + expected.replace("\n", line_end)).encode(codec)
    assert ((tmp_path / "0.md").is_symlink(), (tmp_path / "target").stat().st_mode & 0o777) == (True, 0o751)
    assert len(list(tmp_path.iterdir())) == 5


def test_a_file_that_cannot_be_replaced_is_named_and_left_whole(tmp_path):
    for name in ("locked.md", "twin.md"):
        (tmp_path / name).write_text(PAGE, encoding="utf-8")
    (tmp_path / "locked.md").chmod(0o444)
    os.link(tmp_path / "twin.md", tmp_path / "other")
    result = hyperbole("rewrite", ".", "--write", cwd=tmp_path)
    assert (result.returncode, "locked.md: it is read-only" in result.stderr, "twin.md" in result.stderr) == (
        2,
        True,
        True,
    )
    assert {path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == {PAGE}


def test_git_applies_the_patch_and_json_lists_the_edits(tmp_path):
    data = PAGE.replace("\n", "\r\n").encode()
    (tmp_path / "my page.md").write_bytes(data)
    printed, record = (hyperbole("rewrite", "-", *more, stdin=data).stdout for more in ([], ["--json"]))
    assert json.loads(record)["text"] == printed != data.decode()
    patch = hyperbole("rewrite", ".", "--diff", cwd=tmp_path).stdout
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "my page.md").read_bytes() == printed.encode()
    assert "hyperbole rewrite 'my page.md'" in hyperbole("suggest", "my page.md", cwd=tmp_path).stderr


def test_answers_can_be_undone_typed_and_kept(tmp_path):
    (tmp_path / ".hyperbole.toml").touch()
    (tmp_path / "a.md").write_text(PAGE, encoding="utf-8")
    hyperbole("rewrite", "a.md", "--interactive", stdin=b"1\nu\ne\n*\ne\nold\ni\n", cwd=tmp_path)
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == PAGE.replace("a revolutionary", "an old")
    assert hyperbole("check", ".", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(("typed", "meanwhile", "cause"), [("new", b"Mine.", "has changed"), ("ő", b"", "cannot hold")])
def test_nothing_is_lost_to_a_change_meanwhile_or_to_the_encoding(tmp_path, typed, meanwhile, cause):
    (tmp_path / "a.md").write_bytes(data := PAGE.encode("cp1252"))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([HYPERBOLE, "rewrite", tmp_path, "--interactive"], **pipes) as process:
        process.stdout.read(1)
        (tmp_path / "a.md").write_bytes(data + meanwhile)
        assert cause in process.communicate(f"e\n{typed}\nq\n".encode())[1].decode()
    assert (tmp_path / "a.md").read_bytes() == data + meanwhile


def test_an_editor_gets_one_edit_with_progress_and_none_on_saving(engine):
    answers = {"window/workDoneProgress/create": lambda _: None}
    with Client(COMMANDS | {"window": {"workDoneProgress": True}}, answers=answers) as client:
        uri = client.open(PAGE)
        assert client.actions(uri, PAGE, select=True, only=["source.fixAll"], triggerKind=2) == []
        assert client.actions(uri, PAGE, select=True, only=["source"], triggerKind=2) == []
        client.run(
            next(a for a in client.actions(uri, "Café", triggerKind=1) if a["title"] == "Tone down the whole document")
        )
        (request,) = wait_until(lambda: client.sent("workspace/applyEdit"))
        assert client.edited(uri, request["edit"]) == engine.rewrite(PAGE, format="markdown").text
        assert [p["value"].get("cancellable") for p in client.sent("$/progress")][
            :: len(client.sent("$/progress")) - 1
        ] == [True, None]
