"""Writing to a terminal: colour, progress, and users' text that cannot act as control codes."""

import os
import re
import sys
from typing import Any, BinaryIO

from tqdm import tqdm

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
GREEN, YELLOW, RED = "1;32", "1;33", "1;31"


def inert(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def marked(text: str, start: int, end: int, colour: str) -> str:
    """The text with a range in colour or, where there is no colour, in brackets."""
    coloured = not os.environ.get("NO_COLOR") and (sys.stdout.isatty() or os.environ.get("FORCE_COLOR"))
    before, after = (f"\x1b[{colour}m", "\x1b[0m") if coloured else ("[", "]")
    return inert(text[:start]) + before + inert(text[start:end]) + after + inert(text[end:])


def complain(message: str) -> None:
    tqdm.write(f"hyperbole: {inert(message)}", file=sys.stderr)


def own_standard_output() -> BinaryIO:
    """For a protocol, before any import can print: from now on all else goes to standard error."""
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return out


class ProgressBars:
    """A `Progress` that draws a bar for each task if standard error is a terminal, and otherwise names the task."""

    def __init__(self, only_on_a_terminal: bool = False) -> None:
        """That is for work that is often over at once: its bar comes after a moment, and goes again."""
        self._fleeting = only_on_a_terminal
        self._task = ""
        self._bar: tqdm | None = None

    def __call__(self, task: str, done: int, total: int) -> None:
        if not total or not sys.stderr.isatty():
            if task != self._task and not self._fleeting:
                print(f"{task}…", file=sys.stderr)
        else:
            if self._bar is None or task != self._task or done < self._bar.n:
                units: dict[str, Any] = {"unit": "B", "unit_scale": True} if task.startswith("Downloading") else {}
                self._bar = tqdm(
                    desc=task,
                    total=total,
                    initial=done,
                    mininterval=0.2,
                    delay=int(self._fleeting),
                    leave=not self._fleeting,
                    **units,
                )
            self._bar.update(done - self._bar.n)
            if done >= total:
                self._bar.close()
        self._task = task
