import json

import pytest

from hyperbole_server.ignores import remember
from support.processes import hyperbole

TEXT = "# Café\n\nThe build takes a long time.\n\nZoë’s cache is a million times faster.\n\n    So do a million tons.\n"
pytestmark = pytest.mark.usefixtures("installed")


def check(folder, *args):
    result = hyperbole("check", "--format", "json", *args, cwd=folder)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_files_as_people_save_them_give_the_same_findings(tmp_path):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        for number, line_end in enumerate(["\n", "\r\n", "\r"]):
            (tmp_path / f"{encoding}-{number}.md").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    result, findings = check(tmp_path, ".")
    assert (result.returncode, len({finding.pop("path") for finding in findings})) == (1, 15)
    assert findings == [findings[0]] * 15
    assert (findings[0]["line"], findings[0]["kind"]) == (5, "hyperbole")
    assert TEXT.splitlines()[4][findings[0]["column"] - 1 :].startswith(findings[0]["phrase"])


def test_bad_files_are_named_and_the_rest_still_checked(tmp_path):
    (tmp_path / "a.md").write_bytes(bytes(range(256)))
    (tmp_path / "b.md").symlink_to("nowhere")
    (tmp_path / "c.md").write_text(TEXT, encoding="utf-8")
    (tmp_path / "d.txt").write_text("a" * 2_500_001)
    (tmp_path / "skipped.py").write_text(TEXT, encoding="utf-8")
    result, findings = check(tmp_path, ".", "missing.md", "--flag", "both")
    assert (result.returncode, [finding["kind"] for finding in findings]) == (2, ["literal", "hyperbole"])
    assert [line.split(": ")[1] for line in result.stderr.splitlines() if line.startswith("hyperbole")] == [
        "a.md",
        "b.md",
        "d.txt",
        "missing.md",
    ]


def test_the_projects_settings_and_ignores_apply(tmp_path):
    (tmp_path / ".hyperbole.toml").write_text('[formats.text]\nflag = "none"')
    for name in ("a.md", "b.txt"):
        (tmp_path / name).write_text(TEXT, encoding="utf-8")
    _, (finding,) = check(tmp_path, ".")
    remember(tmp_path / ".hyperbole.toml", "flag", finding["key"])
    result, findings = check(tmp_path, ".")
    assert (result.returncode, findings) == (0, [])


def test_text_and_sarif_reports(tmp_path):
    (tmp_path / "my notes.md").write_text(TEXT, encoding="utf-8")
    lines = hyperbole("check", ".", "--flag", "literal", cwd=tmp_path).stdout.splitlines()
    assert lines[0].startswith("my notes.md:3:17: literal")
    assert lines[1].strip() == "The build takes [a long time]."
    (run,) = json.loads(hyperbole("check", ".", "--flag", "both", "--format", "sarif", cwd=tmp_path).stdout)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["literal", "hyperbole"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.md"},
        "region": {"startLine": 3, "startColumn": 17, "endLine": 3, "endColumn": 28},
    }


def test_utf8_is_never_taken_for_another_encoding(tmp_path):
    text = "🚀 ¯_(ツ)_/¯ │ ─── ✨\n\n😀 Zoë’s cache is a million times faster.\n"
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    _, (finding,) = check(tmp_path, ".")
    assert text.splitlines()[2][finding["column"] - 1 :].startswith(finding["phrase"])
