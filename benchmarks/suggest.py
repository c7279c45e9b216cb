"""Three suggestions for a sentence that the engine has not seen."""

import os

from hyperbole_engine import Engine
from support.processes import hyperbole

from .common import megabytes, report, sentences, timed

if __name__ == "__main__":
    engine = Engine()
    engine.warm_up()
    report("Warm suggestion", [timed(engine.suggest, sentence) for sentence in sentences("test")[:50]])
    print(f"Resident: {megabytes(os.getpid())}")
    report("Cold process to a first suggestion", [timed(hyperbole, "suggest", s) for s in sentences("test")[:3]])
