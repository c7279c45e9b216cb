"""The reports of `check`. Each returns how many findings there were."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from ..finding_files import repository_of
from ..ignores import PROJECT_IGNORES, remember
from ..settings import PROJECT_FILE
from ..terminal import RED, YELLOW, inert, marked
from .checker import Finding
from .sarif import sarif


def _one_line(text: str) -> str:
    return " ".join(text.split())


def text(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    count = 0
    for finding in findings:
        count += 1
        (excerpt, start, end), fix = finding.excerpt, finding.fix
        place = f"{finding.path}:{finding.region.line}:{finding.region.column}"
        lines = [
            inert(f"{place}: {finding.kind}: {finding.message} ({finding.score:.2f})"),
            marked(excerpt.replace("\r\n", " \n").replace("\r", "\n"), start, end, RED if finding.advice else YELLOW),
            *([f"{finding.category}: {finding.advice}"] if finding.advice else []),
            *([inert(f"try: “{_one_line(fix.original)}” → “{_one_line(fix.replacement)}”")] if fix else []),
        ]
        tqdm.write("\n".join(lines).replace("\n", "\n    "))
    return count


def json_lines(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    count = 0
    for finding in findings:
        count += 1
        record = {name: value for name, value in asdict(finding).items() if name not in ("excerpt", "project")}
        record = {"path": finding.path} | record.pop("region") | record
        if fix := record.pop("fix"):
            record["suggestion"] = fix.pop("region") | fix
        tqdm.write(json.dumps(record))
    return count


def baseline(findings: Iterable[Finding], errors: Sequence[str]) -> int:
    """Adds each finding to its project's ignore list. Files outside any project get one."""
    found = list(findings)  # All first, since a new project file would change the settings of those still to come.
    for project, key in dict.fromkeys((finding.project or _new_project(finding), finding.key) for finding in found):
        remember(project, "flag", key)
    print(f"Recorded {len(found)} in {PROJECT_IGNORES}; commit it with {PROJECT_FILE}.")
    return 0


def _new_project(finding: Finding) -> Path:
    folder = Path(os.path.abspath(finding.path)).parent
    root = repository_of(folder) or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)
    if not (root / PROJECT_FILE).is_symlink():
        (root / PROJECT_FILE).touch()
    return root / PROJECT_FILE


REPORTS: dict[str, Callable[[Iterable[Finding], Sequence[str]], int]] = {
    "text": text,
    "json": json_lines,
    "sarif": sarif,
}
