"""Toning down documents of three lengths. No sentence comes twice, and one in 25 is overstated."""

import itertools

from hyperbole_engine import Engine
from hyperbole_training.corpus import Corpus
from support.processes import ROOT

from .common import report, sentences, timed

if __name__ == "__main__":
    engine = Engine()
    engine.warm_up()
    calm = iter(sentences("train"))
    loud = (pair.sentences[2] for pair in Corpus(ROOT / "training/corpus", None).pairs("dev"))
    for words in (2_000, 10_000, 50_000):
        paragraphs, count = [], 0
        for number in itertools.count():
            paragraphs.append(next(calm if number % 25 else loud))
            if (count := count + len(paragraphs[-1].split())) >= words:
                break
        report(f"{words:,} words", [timed(engine.rewrite, "\n\n".join(paragraphs), format="markdown")])
