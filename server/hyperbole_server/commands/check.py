"""`check`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from ..check.checker import Checker
from ..check.reports import REPORTS, baseline
from .options import counted, document_options, name_what_was_passed_over, open_sources


def add_to(commands: Any) -> None:
    parser = commands.add_parser("check", help="report flags in files and folders; exit 1 if there are any")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="- is standard input")
    parser.add_argument(
        "--flag", choices=("literal", "hyperbole", "both"), default="hyperbole", help="default: hyperbole"
    )
    parser.add_argument("--format", choices=REPORTS, default="text", help="of the report (default: text)")
    parser.add_argument("--suggest", action="store_true", help="show a tone-down beside each finding")
    parser.add_argument("--baseline", action="store_true", help="ignore today's findings from now on")
    parser.add_argument("--no-cache", action="store_true", help="read everything again, and remember nothing")
    document_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if args.baseline:
        args.density = "all"  # Or the next best would take each one's place.
    sources, finder = open_sources(args, args.flag, remember=not args.no_cache)
    checker = Checker(sources, args.suggest)
    found = (baseline if args.baseline else REPORTS[args.format])(
        checker.findings(finder.files(args.paths)), sources.errors
    )
    name_what_was_passed_over(finder)
    outcome = "" if args.baseline else f": {counted(found, 'finding')}"
    print(f"Checked {counted(checker.checked, 'file')}{outcome}.", file=sys.stderr)
    return 2 if sources.errors else int(found > 0)
