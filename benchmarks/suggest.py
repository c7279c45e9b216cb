"""Three suggestions for a sentence that the engine has not seen. An argument names another release's command."""

import subprocess
import sys

from hyperbole_engine import Engine
from support.processes import HYPERBOLE

from .common import report, sentences, timed

if __name__ == "__main__":
    engine, texts = Engine(), sentences("test")
    engine.warm_up()
    for level in ("mild", "strong", "absurd"):
        report(f"Warm, {level}", [timed(engine.suggest, texts.pop(), level) for _ in range(100)])
    for count in (1, 2):  # One sentence needs no splitter.
        seconds = {command: list[float]() for command in (HYPERBOLE, *sys.argv[1:])}
        for _ in range(10):
            text = " ".join(texts.pop() for _ in range(count))
            for command, taken in seconds.items():
                taken.append(timed(subprocess.run, [command, "suggest", text], capture_output=True, check=True))
        for command, taken in seconds.items():
            report(f"A cold {command} on {count} sentence(s)", taken)
