"""MOVER's table 5: blind comparisons of one system with others, by four criteria.

A grader sees `sheet.tsv` alone and writes `votes-NAME.tsv`: a row's number, then A, B or T (a tie) for each criterion.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hyperbole_engine.errors import InputError

from ..tables import read_columns
from .rewrites import Rewritten
from .statistics import fleiss_kappa
from .tally import read_answers, require_all

KEY = "comparisons.tsv"
CRITERIA = ("fluency", "hyperbolicity", "creativity", "relevance")
PAPER = {  # MOVER's wins and losses in per cent, by criterion.
    "r1": ((79.7, 1.7), (52.4, 47.6), (33.9, 66.1), (94.2, 4.3)),
    "r3": ((35.8, 11.3), (52.5, 36.1), (50.0, 38.5), (52.6, 29.8)),
    "bart": ((26.2, 19.7), (67.7, 11.3), (61.0, 10.2), (49.2, 31.7)),
    "people": ((22.0, 18.6), (16.7, 81.8), (14.3, 84.3), (46.8, 37.1)),
}
PAPER_KAPPA = 0.212


def write_pairwise(rows: Sequence[Rewritten], system: str, others: Sequence[str], out: Path) -> int:
    """Returns the number of rows to judge."""
    if (out / KEY).exists():
        raise InputError(f"{out} already has a sheet, which votes may refer to; choose another --out")
    if missing := [name for name in (system, *others) if not rows or any(name not in row.outputs for row in rows)]:
        raise InputError(f"there are no outputs of {missing[0]}; name it in the --systems of `eval rewrites`")
    rng, comparisons = random.Random(0), [(row, other) for row in rows for other in others]
    sheet, key = [f"row\toriginal\tA\tB\t{', '.join(CRITERIA)}"], ["row\treference\tsystem\tother\tside"]
    for number, (row, other) in enumerate(rng.sample(comparisons, len(comparisons)), 1):
        side = rng.choice("AB")
        a, b = (row.outputs[name] for name in ((system, other) if side == "A" else (other, system)))
        sheet.append(f"{number}\t{row.literal}\t{a}\t{b}\t")
        key.append(f"{number}\t{row.reference}\t{system}\t{other}\t{side}")
    out.mkdir(parents=True, exist_ok=True)
    for name, lines in (("sheet.tsv", sheet), (KEY, key)):
        (out / name).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return len(comparisons)


def tally_pairwise(folder: Path) -> dict[str, Any]:
    """As in the paper, a row counts if more than half of the graders agree on a win, a loss or a tie."""
    key = [row for _, row in read_columns(folder / KEY, "row", "system", "other", "side")]
    expected = "four letters out of A, B and T, such as ABTA"
    graders = {path: read_answers(path, "[ABT]{4}", expected) for path in sorted(folder.glob("votes-*.tsv"))}
    if not graders:
        raise InputError(f"{folder} has no votes-NAME.tsv")
    require_all({int(row["row"]) for row in key}, graders)
    votes = np.array([[list(answers[int(row["row"])]) for row in key] for answers in graders.values()])
    won, tied = votes == np.array([row["side"] for row in key])[:, None], votes == "T"
    counts = np.stack([won.sum(0), (~won & ~tied).sum(0), tied.sum(0)], -1)  # By row, criterion and outcome.

    report: dict[str, Any] = {}
    for system, other in sorted({(row["system"], row["other"]) for row in key}):
        decided = (counts[[row["other"] == other for row in key]] > len(graders) / 2).sum(0).tolist()
        paper = PAPER.get(other) if system == "mover" else None
        report[f"{system} against {other}"] = {
            criterion: {"win": round(100 * win / max(1, n), 1), "loss": round(100 * loss / max(1, n), 1), "n": n}
            | ({"paper_win": paper[i][0], "paper_loss": paper[i][1]} if paper else {})
            for i, (criterion, (win, loss, _), n) in enumerate(zip(CRITERIA, decided, map(sum, decided), strict=True))
        }
    kappa = fleiss_kappa(counts.reshape(-1, 3))
    return report | {"graders": len(graders), "fleiss_kappa": kappa, "paper_fleiss_kappa": PAPER_KAPPA}
