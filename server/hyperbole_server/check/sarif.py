"""SARIF 2.1.0, with what GitHub's code scanning asks for."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hyperbole_engine.records import ADVICE, Category

from .checker import Finding, Region

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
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


def _region(region: Region) -> dict[str, int]:
    return {
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    }


def _artifact(name: str) -> dict[str, str]:
    """From the working folder where it can be, since GitHub finds files from the repository's root."""
    path = Path(os.path.abspath(name))
    if not path.is_relative_to(Path.cwd()):
        return {"uri": path.as_uri()}
    return {"uri": quote(path.relative_to(Path.cwd()).as_posix(), errors="surrogateescape")}


def _result(finding: Finding, occurrence: int) -> dict[str, Any]:
    # In SARIF's messages, brackets make a link and braces a placeholder.
    message = finding.message.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})
    artifact = _artifact(finding.path)
    result = {
        "ruleId": _rule_id(finding.category),
        "level": "warning" if finding.kind == "hyperbole" else "note",
        "message": {"text": f"{message}. {finding.advice}" if finding.advice else message},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": _region(finding.region)}}],
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.key}:{occurrence}", "sentence/v1": finding.key},
        "properties": {"score": finding.score},
    }
    if not finding.fix:
        return result
    change = {"deletedRegion": _region(finding.fix.region), "insertedContent": {"text": finding.fix.replacement}}
    fix = {
        "description": {"text": "Tone it down"},
        "artifactChanges": [{"artifactLocation": artifact, "replacements": [change]}],
    }
    return result | {"fixes": [fix]}


def sarif(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    seen, results = Counter[tuple[str, str]](), []
    for finding in findings:
        seen[finding.path, finding.key] += 1
        results.append(_result(finding, seen[finding.path, finding.key]))
    rules = [_rule(category) for category in _DESCRIPTIONS]
    notifications = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": {"name": "hyperbole", "version": version("hyperbole"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
    }
    json.dump({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, sys.stdout, indent=1)
    print()
    return len(results)
