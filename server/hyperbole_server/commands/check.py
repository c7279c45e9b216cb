"""`check`."""

import argparse
from pathlib import Path
from typing import Any, get_args

from hyperbole_engine.document import FORMATS
from hyperbole_engine.flags import Density, Sensitivity

from ..check.checker import Checker, find_files
from ..check.reports import REPORTS
from ..terminal import complain
from .options import engine_options, open_engine


def add_to(commands: Any) -> None:
    parser = commands.add_parser("check", help="report flags in files and folders; exit 1 if there are any")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument(
        "--flag", choices=("literal", "hyperbole", "both"), default="hyperbole", help="default: hyperbole"
    )
    parser.add_argument("--format", choices=REPORTS, default="text", help="of the report (default: text)")
    parser.add_argument("--syntax", choices=FORMATS, help="of the files (default: by each one's name)")
    for name, values in (("sensitivity", Sensitivity), ("density", Density)):
        parser.add_argument(f"--{name}", choices=get_args(values), help="overrides the project file")
    engine_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    overrides = {name: getattr(args, name) for name in ("sensitivity", "density") if getattr(args, name)}
    checker = Checker(lambda: open_engine(args), args.flag, overrides, args.syntax, complain)
    found = REPORTS[args.format](checker.findings(find_files(args.paths, checker.fail)), checker.errors)
    return 2 if checker.errors else int(found > 0)
