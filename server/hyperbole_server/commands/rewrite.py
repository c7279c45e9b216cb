"""`rewrite`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hyperbole_engine import LEVELS, InputError, Revision
from hyperbole_engine.request import MAX_AVOID, Request
from hyperbole_engine.revise import Reviser

from ..finding_files import STDIN
from ..positions import Positions
from ..rewriting.interactive import Session
from ..rewriting.saving import encoded, patch, refuse_unless_replaceable, save
from ..settings import read_figures, read_project
from ..sources import Source, Sources
from ..terminal import ProgressBars, inert
from .options import counted, document_options, figures_option, json_option, name_what_was_passed_over, open_sources


def add_to(commands: Any) -> None:
    parser = commands.add_parser("rewrite", help="tone down, or exaggerate, whole files")
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[STDIN], metavar="PATH", help="default: -, standard input"
    )
    parser.add_argument("--level", choices=LEVELS, default="plain", help="default: plain, which tones down")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--diff", action="store_true", help="print a patch for git apply")
    mode.add_argument("--write", action="store_true", help="replace the files")
    mode.add_argument("--interactive", action="store_true", help="choose each edit, then replace the files")
    json_option(parser)
    document_options(parser)
    figures_option(parser)
    parser.set_defaults(run=run)


def _reviser(args: argparse.Namespace, sources: Sources, source: Source) -> Reviser:
    figures = tuple(figure for name in source.settings.figures for figure in read_figures(Path(name), sources.warn))
    request = Request(args.level, avoid=source.settings.avoid[-MAX_AVOID:], figures=figures)
    return sources.engine().reviser(source.document, source.settings, request)


def _tell_what_is_left(source: Source, revision: Revision) -> None:
    positions = Positions(revision.text)
    for left in revision.left:
        line, column = positions.position(left.start)
        phrase = left.phrase if len(left.phrase) <= 60 else left.phrase[:59] + "…"
        print(inert(f"{source.path}:{line + 1}:{column + 1}: left “{phrase}”: {left.reason}"), file=sys.stderr)


def _deliver(args: argparse.Namespace, source: Source, revision: Revision) -> None:
    if args.write and revision.edits:
        save(source, revision.text)
    if args.json:
        print(json.dumps({"path": str(source.path), **asdict(revision)}), flush=True)
        return
    if not args.write:
        sys.stdout.buffer.write(
            (patch if args.diff else encoded)(source, revision.text) if revision.edits or not args.diff else b""
        )
        sys.stdout.flush()
    _tell_what_is_left(source, revision)


def _refuse(problem: str) -> None:
    """With its settings lost, a file that was meant to be left alone could be rewritten."""
    raise InputError(f"it is unchanged, because of {problem.partition('; using the default')[0]}")


def _ask(source: Source, session: Session) -> int:
    text, count = session.run()
    session.store_ignores()
    try:
        if count:
            save(source, text)
    except InputError:
        print(f"\nWhat you accepted could not be saved. The text with those edits:\n\n{inert(text)}")
        raise
    return count


def run(args: argparse.Namespace) -> int:
    if STDIN in args.paths and (args.write or args.interactive):
        raise InputError("--write and --interactive replace files: name one")
    if args.json and (args.diff or args.interactive):
        raise InputError("--json goes with --write, or alone")
    plain = args.level == "plain"
    args.density = args.density or ("all" if plain else None)
    sources, finder = open_sources(args, "hyperbole" if plain else "literal", "paragraph")
    edits = files = 0
    for path in finder.files(args.paths, follow=any([args.diff, args.write, args.interactive, args.json])):
        session = None
        try:
            source = sources.open(path)
            if args.write or args.interactive:
                read_project(source.project, _refuse)
            if args.interactive:
                refuse_unless_replaceable(path, source.data)
                sources.engine().fetch_all()  # A failure later would lose what the writer had accepted.
                count = _ask(source, session := Session(source, _reviser(args, sources, source)))
            else:
                revision = _reviser(args, sources, source).revise(progress=ProgressBars(only_on_a_terminal=True))
                _deliver(args, source, revision)
                count = len(revision.edits)
            edits, files = edits + count, files + bool(count)
        except InputError as error:
            sources.fail_on(path, error)
        if session and session.stopped:
            break
    name_what_was_passed_over(finder)
    written = "Made" if args.write or args.interactive else "Found"
    where = f" in {counted(files, 'file')}" if files else ""
    print(f"{written} {counted(edits, 'edit')}{where}.", file=sys.stderr)
    return 2 if sources.errors else 0
