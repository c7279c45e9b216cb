"""The reports of `check`. Each returns how many findings there were."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tqdm import tqdm

from hyperbole_engine.records import ADVICE, Category

from ..terminal import RED, YELLOW, inert, marked
from .checker import Finding

_DESCRIPTIONS: dict[Category | None, str] = {
    None: "A flat phrase that could be exaggerated",
    "figure": "A figure of speech that exaggerates",
    "promotional": "Praise in place of a fact",
    "superlative": "A superlative without support",
    "absolute": "A sweeping claim",
    "certainty": "Overclaimed certainty",
    "custom": "A phrase on the project's list",
}


def _rule_id(category: Category | None) -> str:
    return f"hyperbole/{category}" if category else "literal"


def _rule(category: Category | None) -> dict[str, Any]:
    description, advice = {"text": _DESCRIPTIONS[category]}, ADVICE[category] if category else "Ask for a rewrite."
    return {
        "id": _rule_id(category),
        "shortDescription": description,
        "fullDescription": description,
        "help": {"text": advice},
    }


def text(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    count = 0
    for finding in findings:
        count += 1
        source = marked(
            finding.excerpt[0].replace("\r\n", " \n").replace("\r", "\n"),
            *finding.excerpt[1:],
            RED if finding.kind == "hyperbole" else YELLOW,
        )
        heading = (
            f"{finding.path}:{finding.line}:{finding.column}: {finding.kind}: {finding.message} ({finding.score:.2f})"
        )
        advice = f"\n    {finding.category}: {finding.advice}" if finding.advice else ""
        tqdm.write(inert(heading) + "\n    " + source.replace("\n", "\n    ") + advice)
    tqdm.write(f"{count or 'No'} finding{'s' * (count != 1)}.", file=sys.stderr)
    return count


def json_lines(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    count = 0
    for finding in findings:
        count += 1
        tqdm.write(json.dumps({name: value for name, value in asdict(finding).items() if name != "excerpt"}))
    return count


def _sarif_result(finding: Finding) -> dict[str, Any]:
    path = Path(finding.path)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    # In SARIF's messages, brackets make a link and braces a placeholder.
    message = finding.message.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})
    return {
        "ruleId": _rule_id(finding.category),
        "level": "warning" if finding.kind == "hyperbole" else "note",
        "message": {"text": message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"sentence/v1": finding.key},
        "properties": {"score": finding.score},
    }


def sarif(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    results = [_sarif_result(finding) for finding in findings]
    rules = [_rule(category) for category in _DESCRIPTIONS]
    notifications = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": {"name": "hyperbole", "version": version("hyperbole"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
    }
    json.dump({"version": "2.1.0", "runs": [run]}, sys.stdout, indent=1)
    print()
    return len(results)


REPORTS: dict[str, Callable[[Iterable[Finding], Sequence[str]], int]] = {
    "text": text,
    "json": json_lines,
    "sarif": sarif,
}
