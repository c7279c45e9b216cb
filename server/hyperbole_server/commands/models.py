"""`models`: what is in the cache folder."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hyperbole_engine import InputError
from hyperbole_engine.install import cache_folder, install, is_complete, remove, stored

from ..terminal import ProgressBars
from .options import json_option


def add_to(commands: Any) -> None:
    parser = commands.add_parser("models", help="show, install or remove the models on this computer")
    json_option(parser)
    parser.set_defaults(run=show)
    actions = parser.add_subparsers(metavar="ACTION")
    json_option(actions.add_parser("list", help="show bundles, base checkpoints and their disk use (the default)"))
    installing = actions.add_parser("install", help="download and build now, or repair a damaged bundle")
    installing.add_argument(
        "--from", dest="source", type=Path, metavar="DIR", help="a copy of another machine's cache folder"
    )
    installing.set_defaults(run=run_install)
    removing = actions.add_parser("remove", help="delete bundles or base checkpoints")
    removing.add_argument("names", nargs="*", metavar="NAME")
    removing.add_argument("--old", action="store_true", help="the bundles of other releases and runtimes")
    removing.add_argument("--all", action="store_true", help="everything")
    removing.set_defaults(run=run_remove)


def show(args: argparse.Namespace) -> None:
    items = stored()
    if args.json:
        print(json.dumps([asdict(item) for item in items], default=str))
        return
    print(f"In {cache_folder()}:")
    for item in items:
        print(f"  {item.name:<56}{item.kind:<12}{item.bytes / 1e6:>7,.0f} MB")
    print(f"  {'total':<68}{sum(item.bytes for item in items) / 1e6:>7,.0f} MB")
    if not any(item.kind == "bundle" for item in items):
        print("This release's bundle is not built yet. The first use builds it, as does: hyperbole models install")
    elif not is_complete():
        print("Only what scoring needs is here. The first rewrite fetches the rest, as does: hyperbole models install")


def run_install(args: argparse.Namespace) -> None:
    if args.source and not args.source.is_dir():
        raise InputError(f"{args.source} is not a folder")
    print(f"Installed in {install(ProgressBars(), args.source, repair=True)}")


def run_remove(args: argparse.Namespace) -> None:
    if not (args.names or args.old or args.all):
        raise InputError("name what to remove, or pass --old or --all; `hyperbole models` lists the names")
    names = args.names + [item.name for item in stored() if args.all or (args.old and item.kind == "old bundle")]
    remove(names)
    print(f"Removed: {', '.join(names) or 'nothing'}")
