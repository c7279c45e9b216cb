"""`bench`."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from hyperbole_engine.models.sessions import default_threads
from hyperbole_server.terminal import ProgressBars, complain

from .figures import show
from .options import data_option, json_option, positive, tagger_option, threads_option


def add_to(commands: Any) -> None:
    parser = commands.add_parser("bench", help="time the shipped models beside PyTorch and CTranslate2")
    parser.add_argument("--sentences", type=positive, default=100, metavar="N", help="to rewrite (default: 100)")
    for option in (threads_option, data_option, tagger_option, json_option):
        option(parser)
    parser.set_defaults(run=run_bench)


def run_bench(args: argparse.Namespace) -> None:
    from ..bench.run import COMPARISONS, bench, workload

    progress, threads = ProgressBars(), args.threads or default_threads()
    with tempfile.TemporaryDirectory() as scratch:
        report = bench(workload(args.data_dir, args.sentences, threads, args.tagger, Path(scratch), progress), progress)
    for name, result in report["contenders"].items():
        if "not_run" in result:
            complain(f"{name} was not run: {result['not_run']}")
    if not args.json:
        report["ratios"] = {
            f"{peer} / {ours}": {"value": f"{ratio or 'not run'} (the target is {target})"}
            for (peer, ours, _), ratio, target in zip(COMPARISONS, report["ratios"], report.pop("targets"), strict=True)
        }
    show(report, args.json)
