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
    assert [result["ruleId"] for result in run["results"]] == ["literal", "hyperbole/figure"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.md"},
        "region": {"startLine": 3, "startColumn": 17, "endLine": 3, "endColumn": 28},
    }


def test_utf8_is_never_taken_for_another_encoding(tmp_path):
    text = "🚀 ¯_(ツ)_/¯ │ ─── ✨\n\n😀 Zoë’s cache is a million times faster.\n"
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    _, (finding,) = check(tmp_path, ".")
    assert text.splitlines()[2][finding["column"] - 1 :].startswith(finding["phrase"])


LOUD = "This suitcase weighs a ton.\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_a_repository_is_read_as_git_and_its_settings_say(tmp_path):
    names = ["a.md", "build/a.md", "docs/a.rst", "docs/draft.md", "old/a.md", "x.org", "requirements.txt", "b.docx"]
    rules = {".gitignore": "build/\n", "docs/.gitignore": "draft*", ".hyperbole.toml": 'exclude = ["old"]'}
    write(tmp_path, dict.fromkeys(names, LOUD) | rules)
    (tmp_path / "linked").symlink_to("docs")
    result, findings = check(tmp_path, ".", "old/a.md", "--exclude", "*.org")
    assert [finding["path"] for finding in findings] == ["a.md", "docs/a.rst"]
    assert result.stderr.splitlines() == [
        "Passed over the linked folder linked.",
        "Passed over 1 .docx files, which it cannot read.",
        "Checked 2 files: 2 findings.",
    ]


def test_a_folder_with_nothing_to_check_is_not_clean(tmp_path):
    result, _ = check(tmp_path, ".")
    assert (result.returncode, "nothing there was checked" in result.stderr) == (2, True)


def test_latex_inputs_are_followed_inside_the_project(tmp_path):
    main = "\\input{parts/a}\n% \\input{b}\n\\include{../outside}"
    write(tmp_path, {"p/main.tex": main, "p/parts/a.tex": LOUD + "\\input{main}", "p/b.tex": LOUD, "outside.tex": LOUD})
    result, findings = check(tmp_path / "p", "main.tex")
    assert ([finding["path"] for finding in findings], "outside the project" in result.stderr) == (
        ["parts/a.tex"],
        True,
    )


def test_after_a_baseline_only_new_findings_fail(tmp_path):
    write(tmp_path, {"a.md": LOUD + "The meeting lasted forever."})
    assert hyperbole("check", ".", "--baseline", cwd=tmp_path).returncode == 0
    write(tmp_path, {"a.md": f"Our cache is a million times faster.\n\n{LOUD}The meeting lasted forever."})
    assert [finding["line"] for finding in check(tmp_path, ".")[1]] == [1]


def test_standard_input_with_a_suggestion_in_each_report():
    def report(name):
        text = b"Acme is a revolutionary web framework."
        return hyperbole("check", "-", "--suggest", "--format", name, stdin=text).stdout

    finding, (result,) = json.loads(report("json")), json.loads(report("sarif"))["runs"][0]["results"]
    assert (finding["path"], finding["kind"], finding["category"]) == ("-", "hyperbole", "promotional")
    assert "revolutionary" not in (replacement := finding["suggestion"]["replacement"])
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == replacement
    assert f"promotional: {finding['advice']}" in report("text")


def test_sarif_is_whole_when_the_models_fail(tmp_path):
    write(tmp_path, {"a.md": LOUD})
    result = hyperbole("check", ".", "--format", "sarif", "--models", "nowhere", cwd=tmp_path)
    log = json.loads(result.stdout)
    assert (result.returncode, log["runs"][0]["invocations"][0]["executionSuccessful"]) == (2, False)
    assert "$schema" in log
    assert all(rule.keys() >= {"fullDescription", "help"} for rule in log["runs"][0]["tool"]["driver"]["rules"])


def test_a_team_disables_allows_and_denies(tmp_path):
    text = (
        f"{LOUD}\nAcme is a revolutionary web framework.\n\nThe meeting lasted forever.\n\nWe seek Synergy-Gains here."
    )
    settings = 'disable = ["promotional"]\nallow = ["a ton"]\ndeny = ["synergy gains"]'
    write(tmp_path, {"a.md": text, ".hyperbole.toml": settings})
    assert [(f["line"], f["category"]) for f in check(tmp_path, ".")[1]] == [(5, "figure"), (7, "custom")]
