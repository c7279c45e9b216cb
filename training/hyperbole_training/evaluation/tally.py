"""Graded sheets to figures. Silence counts as not usable; several graders count equally."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from hyperbole_engine.errors import InputError

from ..tables import rows, trimmed
from .sheets import UPWARD, Item, read_key
from .statistics import share

SILENCE = 1  # The grade of offering nothing: no use, but not broken.
# Stock superlatives and big numbers. It is only for counting them: the product has no such list.
_STOCK = re.compile(
    r"\b(?:the (?:most|best|worst|\w{3,}est)|ever|in history|on earth|in the world|\w+illions?|thousands?|hundreds?)\b"
)


def read_answers(path: Path, answer: str, expected: str) -> dict[int, str]:
    """Lines that start with a row's number and end with its answer; so a filled-in copy of the sheet will do."""
    answers: dict[int, str] = {}
    for number, row in rows(path):
        filled = trimmed(row)
        cells = [re.sub(r"[.,]0$", "", cell) for cell in (filled if len(filled) > 1 else filled[0].split())]
        if not cells[0].isdigit() and not answers:
            continue  # A title or headings.
        if any(cells):
            if len(cells) < 2 or not cells[0].isdigit() or not re.fullmatch(answer, cells[-1].upper()):
                raise InputError(f"{path}:{number}: expected a row's number and {expected}")
            if answers.setdefault(int(cells[0]), cells[-1].upper()) != cells[-1].upper():
                raise InputError(f"{path}:{number}: row {cells[0]} has another answer above; its number comes first")
    return answers


def read_grades(path: Path) -> dict[int, int]:
    return {row: int(grade) for row, grade in read_answers(path, "[0-3]", "a grade from 0 to 3").items()}


def _level_order(folder: Path, items: Sequence[Item]) -> dict[str, Any]:
    truth: dict[int, str] = defaultdict(str)
    for level in UPWARD:
        for row, letter in (item.order for item in items if item.order and item.level == level):
            truth[row] += letter
    graders = {path: read_answers(path, "[ABC]{3}", "an order such as BAC") for path in folder.glob("order-*.tsv")}
    require_all(set(truth), graders)
    return share([mean(g[row] == right for g in graders.values()) for row, right in truth.items() if graders])


def _variety(firsts: Sequence[Item]) -> dict[str, Any]:
    wordings = [str(item.replacement).lower() for item in firsts]
    return {
        "stock": share([bool(_STOCK.search(wording)) for wording in wordings]),
        "from_the_bank": share([item.source == "bank" for item in firsts]),
        "commonest": dict(Counter(wordings).most_common(1)),
    }


def require_all(wanted: set[int], graders: dict[Path, dict[int, Any]]) -> None:
    for path, answers in graders.items():
        if missing := wanted - answers.keys():
            raise InputError(f"{path}: {len(missing)} rows have no grade, the first being row {min(missing)}")


def tally(folder: Path) -> dict[str, Any]:
    items, graders = (
        read_key(folder),
        {path: read_grades(path) for path in sorted(folder.glob("grades-*.tsv"))},
    )
    if not graders:
        raise InputError(f"{folder} has no grades-NAME.tsv")
    shown = {item.row for item in items if item.row}
    require_all(shown, graders)

    def grades_of(item: Item) -> list[int]:
        return [grades[item.row] if item.row else SILENCE for grades in graders.values()]

    def points(item: Item) -> int:
        return sum(grades_of(item)) if item.row else 0  # Silence beats nothing.

    def rate(sentences: Sequence[Sequence[Item]], test: Callable[[int], bool]) -> dict[str, Any]:
        """The share of sentences whose best item passes."""
        best = [[max(by_grader) for by_grader in zip(*map(grades_of, offers), strict=True)] for offers in sentences]
        return share([sum(map(test, grades)) / len(grades) for grades in best])

    groups: dict[str, dict[tuple[str, ...], list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        names = [f"real {item.level}" if item.set == "real" else item.set] + ["clean81"] * item.clean81
        for name in names:
            groups[f"{name} {item.system}"][item.reference, item.level, str(item.chosen)].append(item)

    report: dict[str, Any] = {"graders": len(graders)}
    for name, sentences in sorted(groups.items()):
        firsts = [offers[:1] for offers in sentences.values()]
        report[name] = {
            "usable": rate(firsts, lambda grade: grade >= 2),
            "broken": rate(firsts, lambda grade: grade == 0),
        }
        if name.endswith(("shipped", "rival")):
            report[name]["answered"] = share([bool(first.row) for (first,) in firsts])
        if counts := [first.findings for (first,) in firsts if first.findings]:
            report[name]["findings"] = {"before": sum(n for n, _ in counts), "after": sum(n for _, n in counts)}
        if name.startswith(("real strong", "real absurd")):
            report[name]["delightful"] = rate(firsts, lambda grade: grade == 3)
            report[name] |= _variety([first for (first,) in firsts if first.replacement])
        if any(len(offers) > 1 for offers in sentences.values()):
            report[name]["usable_among_three"] = rate(list(sentences.values()), lambda grade: grade >= 2)
            report[name]["delightful_among_three"] = rate(list(sentences.values()), lambda grade: grade == 3)
    for name, theirs in groups.items():
        part, _, system = name.rpartition(" ")
        if system in ("mflag", "rival") and (system == "rival" or part == "clean81"):
            margins = [points(groups[f"{part} shipped"][at][0]) - points(offers[0]) for at, offers in theirs.items()]
            decided = [margin > 0 for margin in margins if margin]
            title = "against mflag" if system == "mflag" else f"{part} against the rival"
            report[title] = {"wins": sum(decided), "losses": decided.count(False), "won": share(decided)}
    if any(item.order for item in items):
        report["levels in order"] = _level_order(folder, items)
    if len(graders) > 1:
        report["graders agree on usable"] = share([len({g[row] >= 2 for g in graders.values()}) == 1 for row in shown])
    return report
