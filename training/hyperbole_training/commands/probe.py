"""`probe`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from hyperbole_engine import InputError, ModelError
from hyperbole_engine.models.bundle import KIT, SHIPPED, Manifest
from hyperbole_server.terminal import ProgressBars, complain

from ..corpus import Corpus
from ..probing.spans import read_targets
from ..probing.taxonomy import MODEL_LABELLED, Labels, agreement, read_taxonomy
from ..public import PublicData, key
from .figures import show
from .options import data_option, json_option, positive

MODELS = ["google-bert/bert-base-uncased", "FacebookAI/roberta-base", "google/electra-base-discriminator", "shipped"]
MODEL_HELP = "a Hugging Face encoder, a checkpoint's folder, or `shipped` for the detector"


def _rate(value: str) -> float:
    if not 0 < float(value) < 1:
        raise argparse.ArgumentTypeError(f"{value} is not between 0 and 1")
    return float(value)


def add_to(commands: Any) -> None:
    probe = commands.add_parser("probe", help="find where an encoder keeps what it knows of hyperbole")
    actions = probe.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, text: str, run: Any) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=text)
        parser.set_defaults(run=run)
        if name != "report":
            parser.add_argument("--model", required=True, metavar="NAME", help=MODEL_HELP)
            parser.add_argument("--unseen", action="store_true", help="count only what the detector did not train on")
            json_option(parser)
        data_option(parser)
        parser.add_argument("--spans", type=Path, metavar="DIR", help="your own train.json, dev.json and test.json")
        parser.add_argument("--seeds", type=positive, default=5, help="default: 5")
        parser.add_argument("--epochs", type=positive, default=5, help="default: 5")
        parser.add_argument("--learning-rate", type=_rate, default=5e-5, help="default: 5e-5")
        return parser

    edge = action("edge", "a probe's accuracy on frozen states", run_edge)
    edge.add_argument("--layer", type=int, help="0 is the embeddings (default: the last)")
    mdl = action("mdl", "compression by online coding, at every layer", run_mdl)
    mdl.add_argument("--plot", type=Path, metavar="FILE", help="a PNG, SVG or PDF to draw it in")
    taxonomy = action("taxonomy", "recall by kind of hyperbole", run_taxonomy)
    taxonomy.add_argument("--layers", type=int, nargs=2, metavar=("WORD", "SENTENCE"), help="default: the best by MDL")
    report = action("report", "all three for several models, beside the paper's figures", run_report)
    report.add_argument("--model", action="append", metavar="NAME", help=f"{MODEL_HELP}; repeatable")
    report.add_argument("--out", type=Path, required=True, metavar="DIR")
    for parser in (taxonomy, report):
        parser.add_argument("--labels", type=Path, nargs="+", metavar="FILE", help="taxonomy labels; two give kappa")


def _study(args: argparse.Namespace, model: str, unseen: bool) -> Any:
    targets = read_targets(args.spans or args.data_dir / "hypo-spans")

    from ..probing.experiments import Study
    from ..probing.probe import Settings
    from ..probing.representations import is_ours, represent

    progress, settings = ProgressBars(), Settings(args.epochs, args.learning_rate)
    study = Study(targets, represent(model, targets, progress), settings, args.seeds, progress=progress)
    if not (unseen or (is_ours(model) and not args.spans)):
        return study
    corpus = Corpus(None, args.data_dir)
    if args.spans:
        seen = {key(s) for r in PublicData(args.data_dir).hypo for s in (r.hyperbole, r.paraphrase, r.literal_use)}
        return replace(study, counted=lambda text: key(text) not in seen or not corpus.may_train(text))
    return replace(study, counted=lambda text: not corpus.may_train(text))


def _labels(args: argparse.Namespace) -> tuple[Labels, dict[str, float | None] | None]:
    """The first file's labels, and their agreement with a second's."""
    if len(paths := args.labels or MODEL_LABELLED) > 2:
        raise InputError("--labels takes one file, or two for Cohen's kappa")
    sets = [read_taxonomy(path, PublicData(args.data_dir)) for path in paths]
    return sets[0], agreement(*sets) if len(sets) == 2 else None


def _best_layers(mdl: dict[str, Any]) -> dict[str, int]:
    return {view: figures["best_layer"] for view, figures in mdl.items()}


def run_edge(args: argparse.Namespace) -> None:
    show(_study(args, args.model, args.unseen).edge(args.layer), args.json)


def run_mdl(args: argparse.Namespace) -> None:
    from ..probing.report import plot_compression

    if args.plot and args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot {args.plot}: the name must end in .png, .svg or .pdf")
    show(mdl := _study(args, args.model, args.unseen).mdl(), args.json)
    if args.plot:
        plot_compression({args.model: mdl}, args.plot)


def run_taxonomy(args: argparse.Namespace) -> None:
    (labels, kappa), study = _labels(args), _study(args, args.model, args.unseen)
    study.hyperboles(labels)  # Fails now, if it will.
    views = study.representations.tokens
    layers = dict(zip(views, args.layers, strict=True)) if args.layers else _best_layers(study.mdl())
    show(study.taxonomy(labels, layers) | {"kappa": kappa}, args.json)


def _all_experiments(study: Any, labels: Labels) -> dict[str, Any]:
    if labels:
        study.hyperboles(labels)
    results = {"edge": study.edge(), "mdl": study.mdl()}
    return results | ({"taxonomy": study.taxonomy(labels, _best_layers(results["mdl"]))} if labels else {})


def run_report(args: argparse.Namespace) -> None:
    from ..probing.report import write_report
    from ..probing.representations import is_ours

    labels, kappa = _labels(args) if args.labels or not args.spans else ({}, None)
    runs = [(model, is_ours(model) and not args.spans) for model in args.model or MODELS]
    if ("shipped", True) in runs:
        runs.append((Manifest.read(SHIPPED / KIT).bases["detector"].name, True))
    data = "your own spans, while the paper's figures are for its own" if args.spans else "the paper's split of HYPO"
    method = f"{args.seeds} seeds, {args.epochs} epochs, learning rate {args.learning_rate:g}, on {data}."
    results: dict[str, dict[str, Any]] = {}
    for model, unseen in runs:
        name = f"{model} (unseen)" if unseen else model
        try:
            results[name] = _all_experiments(_study(args, model, unseen), {} if unseen else labels)
        except ModelError as error:
            complain(str(error))
            results[name] = {"not_run": True}
        write_report(results, kappa, f"Written by `hyperbole probe report`: {method}", args.out)
    if all("not_run" in result for result in results.values()):
        raise ModelError("no model could be loaded")
    print(f"The report is {args.out / 'report.md'}")
