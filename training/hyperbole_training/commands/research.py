"""`data`, `train` and `export`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from hyperbole_engine.figures import write_bank
from hyperbole_engine.models.bundle import BANK, PRECISIONS, SHIPPED
from hyperbole_server.terminal import ProgressBars

from ..bank import bank
from ..corpus import Corpus
from ..fetch import GITHUB, fetch
from .options import data_option, mover_inputs, mover_options


def add_to(commands: Any) -> None:
    data = commands.add_parser("data", help="get the public data sets").add_subparsers(required=True, metavar="ACTION")
    fetching = data.add_parser("fetch", help="download what is missing, and verify every checksum")
    data_option(fetching)
    fetching.add_argument("--mirror", default=GITHUB, metavar="URL", help="a server that is laid out as GitHub's is")
    fetching.set_defaults(run=run_fetch)

    banking = data.add_parser("bank", help="make the bank of figures from the corpus")
    banking.add_argument("--corpus", type=Path, default=Path("training/corpus"), metavar="DIR")
    banking.add_argument("--kit", type=Path, default=SHIPPED, metavar="DIR", help="default: the shipped one")
    data_option(banking)
    banking.set_defaults(run=run_bank)

    train = commands.add_parser("train", help="run recipes; run them again to resume")
    train.add_argument("recipes", nargs="+", type=Path, metavar="RECIPE", help="a TOML file, or a folder of them")
    train.add_argument("--out", type=Path, default=Path("runs"), metavar="DIR", help="for checkpoints (default: runs)")
    train.add_argument("--pairs", type=Path, action="append", default=[], metavar="FILE", help="your own; repeatable")
    train.add_argument("--labels", type=Path, action="append", default=[], metavar="FILE", help="sentences with 1 or 0")
    mover_options(train)
    data_option(train)
    train.set_defaults(run=run_train)

    export = commands.add_parser("export", help="turn checkpoints into a bundle for --models")
    export.add_argument("runs", nargs="?", type=Path, default=Path("runs"), metavar="RUNS", help="train's --out")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    export.add_argument("--precision", choices=PRECISIONS, default="int8")
    export.add_argument(
        "--kit", type=Path, metavar="DIR", help="also write the graphs and adapters that a package carries"
    )
    export.set_defaults(run=run_export)


def run_fetch(args: argparse.Namespace) -> None:
    fetched = fetch(args.data_dir, args.mirror, ProgressBars())
    print(f"{args.data_dir} is complete and verified; {len(fetched)} files were downloaded.")


def run_bank(args: argparse.Namespace) -> None:
    figures = bank(Corpus(args.corpus, args.data_dir))
    write_bank(args.kit / BANK, figures)
    print(f"{len(figures):,} figures in {args.kit / BANK}")


def run_train(args: argparse.Namespace) -> None:
    from ..own import read_labels
    from ..pairs import read_pairs
    from ..recipe import read_recipes

    # Bad files are reported before torch takes its seconds to load.
    recipes = read_recipes(args.recipes)
    own = replace(
        mover_inputs(args),
        pairs=[pair for path in args.pairs for pair in read_pairs(path)],
        labels=[row for path in args.labels for row in read_labels(path)],
    )

    from ..train import train

    for recipe in recipes:
        train(recipe, args.out, args.data_dir, own, ProgressBars())


def run_export(args: argparse.Namespace) -> None:
    from hyperbole_export.export import export

    for check, difference in export(args.runs, args.out, args.precision, args.kit).items():
        print(f"{check}: differs from PyTorch by at most {difference:.5f}")
    print(f"Exported. Use it with: --models {args.out}")
