"""Options that several commands share."""

import argparse
import os
from pathlib import Path

from hyperbole_engine import Engine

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


def figures_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--figures", type=Path, action="append", default=[], metavar="FILE", help="your own slot lines; repeatable"
    )


def json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def open_engine(args: argparse.Namespace) -> Engine:
    return Engine(args.models, threads=args.threads, figures=getattr(args, "figures", ()), progress=ProgressBars())
