"""MOVER's table 4: how close each system's rewrites come to the hyperboles that people wrote."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import InputError, ModelError
from hyperbole_engine.files import read_lines

from ..corpus import Corpus
from .systems import Systems

PAPER = {  # BLEU and BERTScore, on its 71 test sentences.
    "r1": (2.02, 0.229),
    "r3": (33.25, 0.520),
    "bart": (33.57, 0.596),
    "mover": (39.43, 0.624),
    "no-paraphrase": (39.22, 0.604),
    "no-ranker": (34.83, 0.610),
    "copy": (51.69, 0.711),
}


@dataclass(frozen=True)
class Rewritten:
    """`outputs` is by system; "people" has the hyperbole that the data gives."""

    reference: str
    literal: str
    outputs: dict[str, str]


def sentences_of(corpus: Corpus, split: str) -> list[Rewritten]:
    """The user's pairs if there are any, and otherwise a part of HYPO."""
    if not corpus.public:
        own = [(pair.sentences[0], pair.at("strong")[0].sentence) for pair in corpus.own.pairs]
        return [Rewritten(f"pair:{n}", literal, {"people": loud}) for n, (literal, loud) in enumerate(own, 1)]
    rows = corpus.public.clean81 if split == "clean81" else [row for row in corpus.public.hypo if row.split == split]
    return [Rewritten(f"hypo:{row.line}", row.paraphrase, {"people": row.hyperbole}) for row in rows]


def run_systems(systems: Systems, names: Sequence[str], rows: Sequence[Rewritten], progress: Progress = silent) -> None:
    if not rows:
        raise InputError("there is no sentence to rewrite in that split")
    systems.check(names)
    for done, row in enumerate(rows, 1):
        row.outputs.update({name: systems.rewrite(name, row.literal) for name in names})
        progress("Rewriting", done, len(rows))


def _bertscores(names: Sequence[str], rows: Sequence[Rewritten]) -> list[float]:
    """F1 by roberta-large, rescaled with the package's baseline."""
    from bert_score import BERTScorer

    try:
        scorer = BERTScorer(lang="en", rescale_with_baseline=True, batch_size=16)
    except OSError as error:
        raise ModelError(f"BERTScore needs roberta-large from the Hugging Face hub: {error}") from error
    outputs = [row.outputs[name] for name in names for row in rows]
    f1 = scorer.score(outputs, [row.outputs["people"] for row in rows] * len(names), batch_size=16)[2]
    return [round(value, 3) for value in f1.reshape(len(names), -1).mean(1).tolist()]


def table(names: Sequence[str], rows: Sequence[Rewritten], bertscore: bool) -> dict[str, dict[str, Any]]:
    from sacrebleu import corpus_bleu

    gold, report = [row.outputs["people"] for row in rows], {}
    for name, bert in zip(names, _bertscores(names, rows) if bertscore else [None] * len(names), strict=True):
        bleu = round(corpus_bleu([row.outputs[name] for row in rows], [gold], force=True).score, 2)
        paper_bleu, paper_bert = PAPER.get(name, (None, None))
        report[name] = {"bleu": bleu, "paper_bleu": paper_bleu, "bertscore": bert, "paper_bertscore": paper_bert}
    return report


def write_outputs(path: Path, rows: Sequence[Rewritten]) -> None:
    path.write_text("".join(json.dumps(asdict(row)) + "\n" for row in rows), encoding="utf-8")


def read_outputs(path: Path) -> list[Rewritten]:
    rows = []
    for number, line in read_lines(path):
        try:
            rows.append(Rewritten(**json.loads(line)))
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}:{number}: not a line that `eval rewrites --out` wrote: {error}") from error
    return rows
