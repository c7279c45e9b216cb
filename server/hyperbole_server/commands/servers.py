"""`lsp` and `serve`."""

import argparse
import asyncio
import gc
import os
from functools import partial
from typing import Any

from hyperbole_engine import Engine

from ..terminal import own_standard_output
from .options import engine_options, figures_option, open_engine, positive


def add_to(commands: Any) -> None:
    lsp = commands.add_parser("lsp", help="run the language server on standard input and output")
    lsp.add_argument("--stdio", action="store_true", help="accepted because some editors pass it")
    engine_options(lsp)
    figures_option(lsp)
    lsp.set_defaults(run=run_lsp)

    serve = commands.add_parser("serve", help="run the HTTP back end and the composer page")
    serve.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs a token")
    serve.add_argument("--port", type=int, default=8765, help="default: 8765; 0 picks a free one")
    serve.add_argument("--token", default=os.environ.get("HYPERBOLE_TOKEN"), help="better set as HYPERBOLE_TOKEN")
    serve.add_argument("--allow-origin", action="append", default=[], metavar="ORIGIN", help="a site that may call it")
    serve.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a further name that it answers to"
    )
    serve.add_argument("--max-queue", type=positive, default=64, metavar="N", help="requests in hand (default: 64)")
    engine_options(serve)
    figures_option(serve)
    serve.set_defaults(run=run_serve)


def run_lsp(args: argparse.Namespace) -> None:
    out = own_standard_output()
    from ..lsp.features import create
    from ..lsp.transport import serve

    gc.set_threshold(50_000)  # Each edit of a long document makes many small objects; by default, collecting lags it.
    asyncio.run(serve(create(partial(Engine, args.models, threads=args.threads, figures=args.figures)), out))


def run_serve(args: argparse.Namespace) -> None:
    from ..http.guard import Access
    from ..http.run import serve

    access = Access.for_address(args.host, args.token, args.allow_host, args.allow_origin)
    serve(args.host, args.port, access, args.max_queue, lambda: open_engine(args))
