"""`suggest` and `score`."""

import argparse
import codecs
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from hyperbole_engine import LEVELS, Analysis, Engine, InputError, Rewrites, Span, Suggestion
from hyperbole_engine.engine import MAX_CHARACTERS, check_length
from hyperbole_engine.figures import load_own
from hyperbole_engine.files import LINE_END, decode
from hyperbole_engine.records import RANKERS
from hyperbole_engine.request import Request

from ..terminal import GREEN, RED, YELLOW, complain, inert, marked
from .options import engine_options, figures_option, json_option, open_engine, positive

_LINE_BYTES = 4 * MAX_CHARACTERS + 8


def add_to(commands: Any) -> None:
    suggest = commands.add_parser("suggest", help="offer rewrites")
    score = commands.add_parser("score", help="show how likely a text is to exaggerate, and its flagged spans")
    for parser in (suggest, score):
        parser.add_argument("text", nargs="?", metavar="TEXT", help="default: each non-blank line of standard input")
        json_option(parser)
        engine_options(parser)
    suggest.add_argument("--level", choices=LEVELS, default="strong", help="plain tones down (default: strong)")
    suggest.add_argument("-n", type=positive, default=3, help="how many at most (default: 3)")
    suggest.add_argument("--span", metavar="PHRASE", help="the phrase to rewrite")
    suggest.add_argument("--avoid", metavar="PHRASE", action="append", default=[], help="never offer this; repeatable")
    suggest.add_argument("--ranker", choices=RANKERS, default="learned", help="paper is MOVER's equation 3")
    figures_option(suggest)
    suggest.set_defaults(run=run_suggest)
    score.set_defaults(run=lambda args: _each_input(args, Engine.score, _show_analysis))


def run_suggest(args: argparse.Namespace) -> int:
    if args.text and os.path.isfile(args.text):
        raise InputError(
            f"{args.text} is a file, and `suggest` takes text; run: hyperbole rewrite {shlex.quote(args.text)}"
        )
    load_own(args.figures)
    Request(args.level, args.n, tuple(args.avoid), args.ranker)  # Refuse bad options before any model loads.

    def suggest(engine: Engine, text: str) -> Rewrites:
        return engine.suggest(text, args.level, args.n, span=args.span, avoid=args.avoid, ranker=args.ranker)

    return _each_input(args, suggest, _show_rewrites)


def _stdin_lines() -> Iterator[bytes]:
    """As they arrive, so that a script can hold a conversation; but UTF-16 is read whole."""
    stream: Any = sys.stdin.buffer
    if b"\0" in stream.peek(4)[:4]:
        yield from (line.encode() for line in LINE_END.split(decode(stream.read(), "standard input")))
    while line := stream.readline(_LINE_BYTES):
        if len(line) == _LINE_BYTES and b"\r" not in line:
            yield b"-" * _LINE_BYTES  # Too long: refused, without reading it into memory.
            while line and not line.endswith(b"\n"):
                line = stream.readline(_LINE_BYTES)
        else:
            rest = b"" if line.endswith(b"\n") else stream.readline()
            yield from (line + rest).removeprefix(codecs.BOM_UTF8).splitlines()


def _each_input(args: argparse.Namespace, answer: Callable[[Engine, str], Any], show: Callable[[Any], None]) -> int:
    """A line that cannot be used is reported, and the others are still answered."""

    def emit(record: Any) -> None:
        if args.json:
            print(json.dumps(asdict(record)))
        else:
            show(record)
        sys.stdout.flush()

    if args.text is not None:
        if any("\ud800" <= character <= "\udfff" for character in args.text):
            raise InputError("the text is not valid UTF-8")
        check_length(args.text)
        emit(answer(open_engine(args), args.text))
        return 0
    engine, status = None, 0
    for number, line in enumerate(_stdin_lines(), 1):
        if not line.strip():
            continue
        try:
            if len(line) >= _LINE_BYTES:
                raise InputError(f"the line is too long; the limit is {MAX_CHARACTERS:,} characters")
            text = decode(line, "the line")
            check_length(text)
            emit(answer(engine := engine or open_engine(args), text))
        except InputError as error:
            complain(f"line {number}: {error}")
            status = 2
            if args.json:  # Still one record for each input.
                print(json.dumps({"line": number, "error": str(error)}), flush=True)
    return status


def _show_skipped(record: Analysis | Rewrites, found: Sequence[Span | Suggestion]) -> None:
    for sentence in record.sentences:
        if sentence.skipped and not any(item.start < sentence.end and sentence.start < item.end for item in found):
            text = record.text[sentence.start : sentence.end]
            print(f"  Left alone ({sentence.skipped}): {inert(text if len(text) <= 60 else text[:59] + '…')}")


def _show_rewrites(record: Rewrites) -> None:
    print(inert(record.text))
    for number, offer in enumerate(record.suggestions, 1):
        touched = [s for s in record.sentences if s.start < offer.end and offer.start < s.end]
        start = min(offer.start, touched[0].start)
        end = max(offer.end, touched[-1].end) + len(offer.text) - len(record.text)
        at = offer.start - start
        print(f"  {number}. {marked(offer.text[start:end], at, at + len(offer.replacement), GREEN)}")
    _show_skipped(record, record.suggestions)
    if record.notice:
        print(f"  {'Take care' if record.suggestions else 'Nothing to suggest'}: {record.notice}.")
    if record.notice and record.notice.startswith("no phrase"):
        print("  To pick one yourself, use --span.")


def _show_analysis(record: Analysis) -> None:
    for sentence in record.sentences:
        spans = [span for span in record.spans if sentence.start <= span.start < sentence.end]
        if sentence.skipped and not spans:
            continue
        text = record.text[sentence.start : sentence.end]
        print(f"{sentence.score:4.0%} likely to exaggerate: {inert(text)}")
        for span in spans:
            colour = YELLOW if span.kind == "literal" else RED
            print(f"     {span.kind}: {marked(text, span.start - sentence.start, span.end - sentence.start, colour)}")
            if span.advice:
                print(f"       {span.category}: {span.advice}")
    _show_skipped(record, record.spans)
    if not record.sentences:
        print("No prose to read.")
