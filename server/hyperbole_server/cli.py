"""The `hyperbole` command. Exit status: 0, 1 if `check` found something, 2 on an error."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from hyperbole_engine.errors import HyperboleError

from .commands import browser, check, models, rewrite, servers, text
from .terminal import complain

TRAIN_EXTRA = {"torch", "transformers", "peft", "accelerate", "sentence_transformers", "sklearn"}
TRAIN_EXTRA |= {"sacrebleu", "bert_score", "matplotlib"}
SERVING = {"suggest", "score", "check", "rewrite", "lsp", "serve", "browser", "models"}
RESEARCH = "hyperbole_training.commands"  # Adds the other commands, and is never imported to serve.


def parser(serving: bool) -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="hyperbole", description="Exaggerate flat phrases, or tone exaggerations down.")
    root.add_argument("--version", action="version", version=f"hyperbole {version('hyperbole')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for module in (text, check, rewrite, servers, browser, models, *([] if serving else [import_module(RESEARCH)])):
        module.add_to(commands)
    return root


def main(argv: Sequence[str] | None = None) -> int:
    serving = not SERVING.isdisjoint((sys.argv[1:] if argv is None else argv)[:1])
    args = parser(serving).parse_args(argv)
    if argv is None and serving:
        # spaCy imports torch wherever it is installed, for seconds and hundreds of megabytes. None forbids an import.
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return args.run(args) or 0
    except HyperboleError as error:
        complain(str(error))
    except ModuleNotFoundError as error:
        if str(error.name).split(".")[0] not in TRAIN_EXTRA:
            raise
        complain(f"this needs {error.name}, from the train extra; in the project's folder run: pip install '.[train]'")
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 2
