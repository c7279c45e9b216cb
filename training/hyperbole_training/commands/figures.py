"""Printing a report of figures: as JSON, or as indented text."""

import json
from typing import Any


def _line(value: Any) -> str | None:
    """The value on one line, if it is a single figure or a row of them."""
    if not isinstance(value, dict):
        return str(value)
    if "value" in value:
        text, paper = str(value["value"]), value.get("paper")
        if value.get("interval"):
            text = "{:.1%} ({:.0%} to {:.0%}, n = {})".format(value["value"], *value["interval"], value["n"])
            paper = paper and f"{paper:.1%}"
        return text + (f"; the paper has {paper}" if paper else "")
    if not any(isinstance(part, dict) for part in value.values()):
        return ", ".join(f"{name} {part}" for name, part in value.items() if part is not None)
    return None


def show(report: dict[str, Any], as_json: bool = False, indent: str = "") -> None:
    if as_json:
        print(json.dumps(report))
        return
    for name, value in report.items():
        if (line := _line(value)) is not None:
            print(f"{indent}{name}: {line}")
        else:
            print(f"{indent}{name}")
            show(value, False, indent + "  ")
