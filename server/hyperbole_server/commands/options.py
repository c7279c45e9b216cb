"""Options that several commands share."""

import argparse
import os
import sys
from pathlib import Path
from typing import get_args

from hyperbole_engine import Engine
from hyperbole_engine.document import FORMATS
from hyperbole_engine.flags import Density, Kinds, Sensitivity

from ..finding_files import Finder
from ..sources import Sources
from ..terminal import ProgressBars, complain, inert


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


def document_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--syntax", choices=FORMATS, help="of the files (default: by each one's name; markdown for -)")
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="PATTERN", help="as in .gitignore; repeatable"
    )
    for name, values in (("sensitivity", Sensitivity), ("density", Density)):
        parser.add_argument(f"--{name}", choices=get_args(values), help="overrides the project file")
    engine_options(parser)


def open_sources(
    args: argparse.Namespace, flag: Kinds, density: Density = "all", remember: bool = False
) -> tuple[Sources, Finder]:
    def load() -> Engine:
        engine = open_engine(args)
        if remember:
            engine.remember_readings()
        return engine

    overrides = {name: getattr(args, name) for name in ("sensitivity", "density") if getattr(args, name)}
    sources = Sources(load, flag, overrides, args.syntax, complain, density)
    return sources, Finder(args.exclude, sources.fail, sources.warn)


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def name_what_was_passed_over(finder: Finder) -> None:
    for what, count in finder.passed_over.items():
        print(inert(f"Passed over {f'{count} ' if what.startswith('.') else ''}{what}."), file=sys.stderr)
