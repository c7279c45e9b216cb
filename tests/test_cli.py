import json

import pytest

from support.processes import hyperbole

FLAT = "The build takes a long time."
pytestmark = pytest.mark.usefixtures("installed")


def test_records_have_the_documented_shape():
    record = json.loads(hyperbole("suggest", FLAT, "-n", 2, "--level", "mild", "--json").stdout)
    assert record.keys() >= {"text", "score", "suggestions", "sentences"}
    assert 1 <= len(record["suggestions"]) <= 2
    assert record["suggestions"][0].keys() >= {
        "text",
        "start",
        "end",
        "replacement",
        "hyperbole",
        "paraphrase",
        "score",
    }
    assert json.loads(hyperbole("score", FLAT, "--json").stdout)["spans"][0].keys() >= {"start", "end", "kind", "score"}


def test_the_changed_span_is_in_colour_and_the_users_text_is_inert():
    output = hyperbole(
        "suggest", f"\x1b[2J{FLAT}", "--span", "a long time", env={"FORCE_COLOR": "1", "NO_COLOR": ""}
    ).stdout
    assert "The build takes \x1b[1;32m" in output
    assert "\x1b[2J" not in output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_line_of_standard_input_gives_a_record(encoding):
    result = hyperbole("score", "--json", stdin=f"The café is big.\r\n\r\n  \n{FLAT}".encode(encoding))
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["The café is big.", FLAT]


def test_a_bad_line_is_named_and_the_rest_are_answered():
    result = hyperbole(
        "score", "--json", stdin=b"It is fine.\n\x81\x00\xff\n" + b"a" * 200_000 + f"\n{FLAT}\n".encode()
    )
    assert [json.loads(line).get("text") for line in result.stdout.splitlines()] == ["It is fine.", None, None, FLAT]
    assert result.returncode == 2
    assert "line 2: the line: binary" in result.stderr
    assert "line 3: the line is too long" in result.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([b"caf\xff"], "not valid UTF-8"),
        (["a" * 20_001], "the limit is 20,000"),
        ([FLAT, "-n", "99"], "1 to 20"),
        ([FLAT, "--models", "nowhere"], "not a model bundle"),
    ],
)
def test_bad_input_gets_a_clear_message(args, cause):
    result = hyperbole("suggest", *args)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_text_in_another_language_is_said_to_be_so():
    assert "not English" in hyperbole("suggest", "La compilation prend beaucoup de temps.").stdout
