"""`eval`."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hyperbole_engine import Engine, InputError
from hyperbole_engine.models.bundle import BUNDLE, KIT, Manifest
from hyperbole_engine.records import RANKERS
from hyperbole_server.terminal import ProgressBars

from ..corpus import Corpus
from ..evaluation.candidates import collect, read_requests, write_candidates
from ..evaluation.detection import detector_report
from ..evaluation.overstatement import overstatement_report
from ..evaluation.pairwise import KEY, tally_pairwise
from ..evaluation.restraint import restraint_report
from ..evaluation.sheets import SETS, write_sheets
from ..evaluation.tally import tally
from ..public import PublicData
from . import mover
from .figures import show
from .options import data_option, engine_options, json_option, open_engine, positive


def add_to(commands: Any) -> None:
    actions = commands.add_parser("eval", help="measure a bundle").add_subparsers(required=True, metavar="ACTION")

    def action(name: str, text: str, run: Any, splits: tuple[str, ...] = ()) -> argparse.ArgumentParser:
        parser = actions.add_parser(name, help=text)
        parser.set_defaults(run=run)
        if splits:
            parser.add_argument("--split", choices=splits, default=splits[0], help=f"default: {splits[0]}")
            parser.add_argument("--corpus", type=Path, default=Path("training/corpus"), metavar="DIR")
            data_option(parser)
            engine_options(parser)
        return parser

    json_option(action("detector", "F1, calibration and flag rates", run_detector, ("test", "dev")))

    json_option(
        action("restraint", "jokes on hard messages, and silence on light ones", run_restraint, ("test", "dev"))
    )
    json_option(action("documents", "overstatement found in real documents", run_documents, ("test", "dev")))

    sheet = action("sheet", "write shuffled sheets for blind grading", run_sheet, ("test", "dev"))
    sheet.add_argument("--out", type=Path, required=True, metavar="DIR")
    sheet.add_argument("--sets", nargs="+", choices=SETS, default=SETS[:-1])
    sheet.add_argument(
        "--rival", metavar="COMMAND", help="another release's `hyperbole`, whose rewrites are shuffled in"
    )
    sheet.add_argument("--ranker", choices=RANKERS, default="learned")

    tallying = action("tally", "figures from a graded sheet", run_tally)
    tallying.add_argument("folder", type=Path, metavar="DIR")
    json_option(tallying)

    candidates = action(
        "candidates", "write unranked candidates to grade for the ranker", run_candidates, ("train", "dev")
    )
    candidates.add_argument("--out", type=Path, required=True, metavar="DIR")
    candidates.add_argument("--count", type=positive, default=500, help="sentences (default: 500)")
    candidates.add_argument("--requests", type=Path, metavar="FILE", help="these instead: a reference, a tab, a level")
    candidates.add_argument("--seed", type=int, default=0)

    collecting = action("collect", "turn graded candidates into a file of the corpus", run_collect)
    collecting.add_argument("folder", type=Path, metavar="DIR")
    collecting.add_argument("--out", type=Path, required=True, metavar="FILE")

    calibrating = action("calibrate", "choose a bundle's thresholds on dev data", run_calibrate, ("dev",))
    calibrating.add_argument("--kit", type=Path, metavar="DIR", help="store them in this kit too")
    mover.add_to_eval(actions)


def _subjects(args: argparse.Namespace) -> tuple[Engine, Corpus, PublicData]:
    corpus = Corpus(args.corpus, args.data_dir)
    assert corpus.public
    corpus.public.lines("hypo")  # Report missing data before any model loads.
    return open_engine(args), corpus, corpus.public


def run_detector(args: argparse.Namespace) -> None:
    show(detector_report(*_subjects(args), args.split), args.json)


def run_restraint(args: argparse.Namespace) -> None:
    show(restraint_report(*_subjects(args), args.split), args.json)


def run_documents(args: argparse.Namespace) -> None:
    engine, corpus, _ = _subjects(args)
    show(overstatement_report(engine, corpus, args.split), args.json)


def run_sheet(args: argparse.Namespace) -> None:
    rows = write_sheets(*_subjects(args), args.split, args.out, args.sets, args.ranker, ProgressBars(), args.rival)
    print(f"{rows} rows to grade in {args.out / 'sheet.tsv'}")


def run_tally(args: argparse.Namespace) -> None:
    show((tally_pairwise if (args.folder / KEY).exists() else tally)(args.folder), args.json)


def run_candidates(args: argparse.Namespace) -> None:
    requests = read_requests(args.requests) if args.requests else []
    rows = write_candidates(*_subjects(args), args.split, args.out, args.count, args.seed, ProgressBars(), requests)
    print(f"{rows} rows to grade in {args.out / 'sheet.tsv'}")


def run_collect(args: argparse.Namespace) -> None:
    print(f"{collect(args.folder, args.out)} graded candidates in {args.out}")


def run_calibrate(args: argparse.Namespace) -> None:
    from ..evaluation.calibrate import calibrate

    if not args.models:
        raise InputError("calibrating changes a bundle: name yours with --models")
    calibration = calibrate(*_subjects(args))
    for path in [args.models / BUNDLE] + ([args.kit / KIT] if args.kit else []):
        replace(Manifest.read(path), calibration=calibration).write(path)
    show(asdict(calibration))
