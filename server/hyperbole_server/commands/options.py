"""Options that several commands share."""

import argparse
import os
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine
from hyperbole_engine.bundle import TAGGER
from hyperbole_training.own import Own, read_hyperboles

from ..terminal import ProgressBars


def positive(value: str) -> int:
    if not value.isdecimal() or not int(value):
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number above 0")
    return int(value)


def engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--models",
        type=Path,
        default=os.environ.get("HYPERBOLE_MODELS") or None,
        metavar="DIR",
        help="a bundle made by `hyperbole export` (default: the shipped models)",
    )
    threads_option(parser)


def threads_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=positive, help="threads for inference (default: up to 4)")


def data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", type=Path, default=Path("data"), metavar="DIR", help="public data (default: data)"
    )


def tagger_option(parser: Any) -> None:
    parser.add_argument("--tagger", default=TAGGER, metavar="NAME", help=f"a spaCy model (default: {TAGGER})")


def mover_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("MOVER")
    group.add_argument("--hyperboles", type=Path, metavar="FILE", help="a corpus from `hyperbole mine`, or HYPO-XL")
    tagger_option(group)
    group.add_argument("--vectors", type=Path, metavar="FILE", help="GloVe vectors (default: the tagger's)")


def mover_inputs(args: argparse.Namespace) -> Own:
    tagger = str(Path(args.tagger).resolve()) if Path(args.tagger).is_dir() else args.tagger
    hyperboles = read_hyperboles(args.hyperboles) if args.hyperboles else []
    return Own(hyperboles=hyperboles, tagger=tagger, vectors=args.vectors)


def json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def open_engine(args: argparse.Namespace) -> Engine:
    return Engine(args.models, threads=args.threads, progress=ProgressBars())
