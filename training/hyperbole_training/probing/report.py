"""The report: our figures beside the paper's, in Markdown, with a plot."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

VIEWS = {"word_in_context": "Word in context", "sentence": "Sentence"}
PAPER_MODELS = {"bert-base-uncased": "BERT", "roberta-base": "RoBERTa", "electra-base-discriminator": "ELECTRA"}
# For each view: accuracy, then precision, recall and F1 of the literal class and of the nonliteral.
PAPER_EDGE = {
    "BERT": [(0.69, (0.70, 0.66, 0.68), (0.68, 0.72, 0.70)), (0.72, (0.78, 0.61, 0.69), (0.68, 0.82, 0.74))],
    "RoBERTa": [(0.72, (0.73, 0.71, 0.72), (0.71, 0.73, 0.72)), (0.78, (0.80, 0.74, 0.77), (0.75, 0.82, 0.78))],
    "ELECTRA": [(0.73, (0.74, 0.71, 0.72), (0.72, 0.74, 0.73)), (0.78, (0.84, 0.69, 0.76), (0.73, 0.87, 0.79))],
}
PAPER_RECALL = {  # RoBERTa's for each view, and the number of sentences.
    "QUAL": (0.784, 0.865, 37),
    "QUANT": (0.692, 0.731, 26),
    "PDOM": (0.676, 0.765, 34),
    "SDOM": (0.828, 0.862, 29),
    "NPOSS": (0.769, 0.821, 39),
    "POSS": (0.708, 0.792, 24),
    "CONV": (0.806, 0.806, 36),
    "NCONV": (0.667, 0.815, 27),
}
SUBSTITUTIONS = """\
- The probe is written from the paper's description, with Adam, and keeps the epoch with the lowest loss on dev.
- The paper gives one run. Here a figure is the mean over seeds, ± their standard deviation; an interval is Wilson's, at
  95%, over the sentences. A control is the same experiment with the labels shuffled.
- Compression is N·log2(K) over the online code length of the training set. The paper's own figures are plots.
- The paper's taxonomy labels are not public. Unless a file of your own is given, ours are model-labelled, twice; recall
  uses the first set. Two runs of one model agree more than two people would.
- Rows marked *unseen* count only the sentences that the detector did not train on: in edge probing the test sentences,
  in MDL probing all of them. Compare such rows with each other alone.
"""

Results = Mapping[str, Mapping[str, Any]]  # By model: its "edge", "mdl" and "taxonomy", or why it was "not_run".


def plot_compression(by_model: Results, path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (view, title) in zip(figure.subplots(1, 2, sharey=True), VIEWS.items(), strict=True):
        for name, mdl in by_model.items():
            layers = mdl[view]["layers"]
            means, spreads = ([row[part] for row in layers.values()] for part in ("compression", "compression_spread"))
            axes.errorbar(list(layers), means, spreads, marker="o", markersize=3, label=name.replace("$", r"\$"))
        axes.axhline(1, color="grey", linestyle=":", label="chance")
        axes.set(title=title, xlabel="Layer", ylabel="Compression")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=90)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([*row, *[""] * (len(headings) - len(row))] for row in rows)]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def _mean(figures: Mapping[str, float], name: str) -> str:
    return f"{figures[name]:.3f} ± {figures[f'{name}_spread']:.3f}"


def _scores(values: Iterable[float]) -> str:
    return " / ".join(f"{value:.2f}" for value in values)


def _views(results: Results, experiment: str) -> Iterator[tuple[str, str, Any, Any]]:
    """The model, the view, our figures (None if it was not run) and the paper's edge figures, if it has any."""
    for name, result in results.items():
        paper = PAPER_EDGE.get(PAPER_MODELS.get(name.rpartition("/")[2], ""), [None, None])
        for (view, title), theirs in zip(VIEWS.items(), paper, strict=True):
            yield name, title, result.get(experiment, {}).get(view), theirs


def _edge(results: Results) -> Iterator[str]:
    accuracy, classes = [], []
    for name, view, ours, paper in _views(results, "edge"):
        accuracy.append([name, view, paper[0] if paper else "", _mean(ours, "accuracy") if ours else "not run"])
        if ours:
            accuracy[-1] += ["{:.2f} to {:.2f}".format(*ours["interval"]), ours["n"], _mean(ours, "control")]
            theirs = dict(zip(("literal", "nonliteral"), paper[1:], strict=True)) if paper else {}
            for label, scores in ours["classes"].items():
                classes.append([name, view, label, _scores(theirs.get(label, ())), _scores(scores.values())])
    yield "## Edge probing at the last layer"
    yield _table(("Model", "Span", "Paper", "Accuracy", "Interval", "n", "Control"), accuracy)
    yield _table(("Model", "Span", "Class", "Paper", "Precision / recall / F1"), classes)


def _mdl(results: Results) -> Iterator[str]:
    yield "## MDL probing"
    yield "The paper has a compression of up to 1.4, best near the top: for RoBERTa at layers 11 and 8."
    rows = [
        [name, view, ours["best_layer"], _mean(ours, "compression"), ours["n"], _mean(ours, "control")]
        for name, view, ours, _ in _views(results, "mdl")
        if ours
    ]
    yield _table(("Model", "Span", "Best layer", "Compression", "n", "Control"), rows)
    yield "![Compression by layer](compression.png)"


def _taxonomy(results: Results) -> Iterator[str]:
    for name, result in results.items():
        if recall := result.get("taxonomy"):
            yield f"## Recall by the taxonomy: {name}, at its best MDL layers"
            rows = [
                [
                    kind,
                    recall["sentence"][kind]["n"],
                    *(_mean(recall[v][kind], "recall") for v in VIEWS),
                    n,
                    _scores(paper),
                ]
                for kind, (*paper, n) in PAPER_RECALL.items()
                if kind in recall["sentence"]
            ]
            yield _table(("Category", "n", *VIEWS.values(), "Paper's n", "Paper's RoBERTa"), rows)


def write_report(results: Results, kappa: Mapping[str, float | None] | None, method: str, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").write_text(json.dumps({"models": results, "kappa": kappa}) + "\n", encoding="utf-8")
    plot_compression({name: r["mdl"] for name, r in results.items() if "mdl" in r}, out / "compression.png")
    parts = ["# Probing for hyperbole", method, *_edge(results), *_mdl(results), *_taxonomy(results)]
    if kappa:
        ours = ", ".join(f"{aspect} {value}" for aspect, value in kappa.items())
        parts.append(f"Cohen's kappa between the two sets of labels: {ours}. The paper's mean is 0.339.")
    missing = [f"- {name} was not run: it could not be loaded.\n" for name, r in results.items() if "not_run" in r]
    parts += ["## Substitutions", SUBSTITUTIONS + "".join(missing)]
    (out / "report.md").write_text("\n\n".join(parts), encoding="utf-8")
