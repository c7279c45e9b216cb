"""Options that several research commands share."""

import argparse
from pathlib import Path
from typing import Any

from hyperbole_engine.models.bundle import TAGGER
from hyperbole_server.commands.options import engine_options, json_option, open_engine, positive, threads_option

from ..own import Own, read_hyperboles

__all__ = [
    "data_option",
    "engine_options",
    "json_option",
    "mover_inputs",
    "mover_options",
    "open_engine",
    "positive",
    "tagger_option",
    "threads_option",
]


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
