"""`browser`: the engine for the extension."""

import argparse
import asyncio
import sys
from functools import partial
from typing import Any

from hyperbole_engine import Engine, InputError
from hyperbole_engine.figures import load_own

from ..browser.register import BROWSERS, register, unregister
from ..terminal import own_standard_output
from .options import engine_options, figures_option, positive

IDLE = 600  # Seconds.


def add_to(commands: Any) -> None:
    parser = commands.add_parser("browser", help="let the browser extension start the engine")
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    installing = actions.add_parser("install", help="register the engine with the browsers on this computer")
    installing.set_defaults(run=run_install)
    actions.add_parser("remove", help="undo that").set_defaults(run=run_remove)
    host = actions.add_parser("host", help="what a browser runs")
    host.set_defaults(run=run_host)
    for action in (installing, host):
        action.add_argument(
            "--idle", type=positive, default=IDLE, metavar="SECONDS", help=f"until the engine ends (default: {IDLE})"
        )
        engine_options(action)
        figures_option(action)


def run_install(args: argparse.Namespace) -> None:
    load_own(args.figures)  # A bad line is better reported here than in the popup.
    options = [f"--idle={args.idle}", *(f"--figures={path.resolve()}" for path in args.figures)]
    options += [f"--models={args.models.resolve()}"] if args.models else []
    options += [f"--threads={args.threads}"] if args.threads else []
    if not (written := register(options)):
        raise InputError(f"no browser was found; looked for {', '.join(browser.name for browser in BROWSERS)}")
    for name, path in written.items():
        print(f"Registered with {name}: {path}")
    print("Now load the extension, and switch it on for a site from its button in the toolbar.")


def run_remove(args: argparse.Namespace) -> None:
    print(f"Removed from: {', '.join(unregister()) or 'no browser, since none had it'}")


def run_host(args: argparse.Namespace) -> None:
    out = own_standard_output()
    from ..browser.host import serve

    open_engine = partial(Engine, args.models, threads=args.threads, figures=args.figures)
    asyncio.run(serve(sys.stdin.buffer, out, open_engine, args.idle))
