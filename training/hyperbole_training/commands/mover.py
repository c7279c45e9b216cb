"""`mine`, and the actions of `eval` that give MOVER's tables."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine, InputError
from hyperbole_server.terminal import ProgressBars, complain, inert

from ..corpus import Corpus
from ..evaluation import pairwise, parts, rewrites
from ..evaluation.systems import SYSTEMS, Systems, all_candidates, score
from ..mining import THRESHOLD, mine, sample_file
from ..pairs import read_pairs
from . import options
from .figures import show


def _probability(value: str) -> float:
    if not 0 <= float(value) < 1:
        raise argparse.ArgumentTypeError(f"{value} is not from 0 up to 1")
    return float(value)


def _systems(value: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in value.split(",")))
    if unknown := [name for name in names if name not in (*SYSTEMS, "people")]:
        raise argparse.ArgumentTypeError(f"unknown system {unknown[0]!r}; choose from {', '.join(SYSTEMS)}, people")
    return names


def add_to(commands: Any) -> None:
    parser = commands.add_parser("mine", help="collect the hyperboles in any amount of text; run it again to resume")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="text, or a table's first column")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="sentence, score and source")
    parser.add_argument("--threshold", type=_probability, default=THRESHOLD, help=f"default: {THRESHOLD}")
    parser.add_argument("--sample", type=options.positive, metavar="N", help="also write N kept sentences to label")
    options.data_option(parser)
    options.engine_options(parser)
    parser.set_defaults(run=run_mine)


def add_to_eval(actions: Any) -> None:
    table = actions.add_parser("rewrites", help="BLEU and BERTScore of MOVER and its baselines (table 4)")
    table.add_argument("--systems", type=_systems, default=SYSTEMS, metavar="A,B", help=", ".join(SYSTEMS))
    table.add_argument("--split", choices=("clean81", "test", "dev"), default="clean81", help="default: clean81")
    table.add_argument("--pairs", type=Path, metavar="FILE", help="your own test pairs, in place of HYPO")
    table.add_argument("--mover", type=Path, metavar="DIR", help="the bundle that was trained as MOVER's")
    table.add_argument("--untuned", type=Path, metavar="DIR", help="the same with BART untuned")
    table.add_argument("--bertscore", action="store_true", help="add it; downloads roberta-large (1.4 GB)")
    table.add_argument("--out", type=Path, metavar="FILE", help="keep the rewrites, for `eval pairwise`")
    table.set_defaults(run=run_rewrites)

    figures = actions.add_parser("parts", help="MOVER's figures for its masks, classifier and paraphrase model")
    figures.set_defaults(run=run_parts)

    listing = actions.add_parser("list", help="a sentence's candidates with their scores (table 7)")
    listing.add_argument("text", metavar="SENTENCE")
    listing.set_defaults(run=run_list)

    sample = actions.add_parser("sample", help="precision and spans of a labelled sample from `mine` (tables 2, 3)")
    sample.add_argument("file", type=Path, metavar="FILE")
    options.tagger_option(sample)
    sample.set_defaults(run=lambda args: show(parts.sample_report(args.file, args.tagger), args.json))

    sheet = actions.add_parser("pairwise", help="write a blind sheet that compares systems in pairs (table 5)")
    sheet.add_argument("outputs", type=Path, metavar="FILE", help="from `eval rewrites --out`")
    sheet.add_argument("--system", choices=SYSTEMS, default="mover")
    sheet.add_argument("--against", type=_systems, default=list(pairwise.PAPER), metavar="A,B")
    sheet.add_argument("--out", type=Path, required=True, metavar="DIR")
    sheet.set_defaults(run=run_pairwise)

    for parser in (table, figures):
        options.mover_options(parser)
        options.data_option(parser)
    for parser in (table, figures, listing):
        options.engine_options(parser)
    for parser in (table, figures, listing, sample):
        options.json_option(parser)


def run_mine(args: argparse.Namespace) -> None:
    # Where the public data is at hand, its dev and test sentences are left out.
    allowed = Corpus(None, args.data_dir if (args.data_dir / "hypo").is_dir() else None).may_train
    models = options.open_engine(args).models
    models.require_all()  # A run resumes only with the same files.
    kept, scored = mine(models, args.files, args.out, args.threshold, args.sample or 0, allowed, ProgressBars())
    print(f"Kept {kept:,} of {scored:,} distinct sentences in {args.out}")
    if args.sample:
        print(f"A sample to label is in {sample_file(args.out)}")


def run_rewrites(args: argparse.Namespace) -> None:
    def open_bundle(folder: Path | None) -> Engine:
        return Engine(folder, threads=args.threads) if folder else options.open_engine(args)

    if args.out and args.out.exists():
        raise InputError(f"{args.out} exists; choose another --out")
    if args.out:
        args.out.parent.mkdir(parents=True, exist_ok=True)
    if args.split == "test" and "mflag" in args.systems:
        complain("mFLAG trained on 69 of these sentences; --split clean81 is the fair comparison")
    own = replace(options.mover_inputs(args), pairs=read_pairs(args.pairs) if args.pairs else [])
    corpus = Corpus(None, None if args.pairs else args.data_dir, own)
    rows, names = rewrites.sentences_of(corpus, args.split), [name for name in args.systems if name != "people"]
    rewrites.run_systems(Systems(corpus, open_bundle, args.mover, args.untuned), names, rows, ProgressBars())
    if args.out:
        rewrites.write_outputs(args.out, rows)
    show(rewrites.table(args.systems, rows, args.bertscore), args.json)


def run_parts(args: argparse.Namespace) -> None:
    corpus = Corpus(None, args.data_dir, options.mover_inputs(args))
    assert corpus.public
    masking = parts.masking_report(corpus, corpus.public)
    show(masking | parts.ranker_report(options.open_engine(args).models, corpus.public), args.json)


def run_list(args: argparse.Namespace) -> None:
    engine = options.open_engine(args)
    found = score(engine.models, all_candidates(engine, args.text))
    if args.json:
        print(json.dumps({"text": args.text, "candidates": [asdict(row) for row in found]}))
        return
    print("hyperbole  paraphrase  final  candidate")
    for row in found:
        print(f"{row.hyperbole:9.3f}  {row.paraphrase:10.3f}  {row.score:5.3f}  {inert(row.text)}")


def run_pairwise(args: argparse.Namespace) -> None:
    rows = pairwise.write_pairwise(rewrites.read_outputs(args.outputs), args.system, args.against, args.out)
    print(f"{rows} rows to judge in {args.out / 'sheet.tsv'}")
