"""The systems of MOVER's table 4, each rewriting a list of literal sentences."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hyperbole_engine import Engine, InputError, Level
from hyperbole_engine.models.prompts import Mask, normalise
from hyperbole_engine.models.runtime import Models
from hyperbole_engine.pipeline.mask import TOO_LONG
from hyperbole_engine.pipeline.method import hyperbole_scores
from hyperbole_engine.pipeline.mover import infill_sentences, matching_spans, pattern_masks, pattern_of
from hyperbole_engine.pipeline.overgenerate import Candidate
from hyperbole_engine.pipeline.rank import in_window, paraphrase_scores

from ..corpus import Corpus
from ..masking import Masker
from ..public import key
from .candidates import unranked

SYSTEMS = ("r1", "r3", "bart", "mover", "no-paraphrase", "no-ranker", "copy", "mflag", "shipped")
RETRIEVED = 5
LEVEL: Level = "strong"


@dataclass(frozen=True)
class Scored:
    text: str
    hyperbole: float
    paraphrase: float
    score: float  # Equation 3.


def score(models: Models, found: Sequence[Candidate]) -> list[Scored]:
    """Best first: by equation 3 and, where that gives 0, by the hyperbole score (footnote 6)."""
    distinct = {candidate.sentence: candidate for candidate in found}
    scores = hyperbole_scores(models, list(distinct)), paraphrase_scores(models, list(distinct.values()))
    rows = [Scored(text, h, p, h * in_window(p)) for text, h, p in zip(distinct, *scores, strict=True)]
    return sorted(rows, key=lambda row: (-row.score, -row.hyperbole))


def all_candidates(engine: Engine, sentence: str) -> list[Candidate]:
    """With a MOVER bundle these are as the paper has them, before the product's guards."""
    models, (reading,) = engine.models, engine.detector.read([sentence])
    if reading.unread == TOO_LONG:
        raise InputError("the text is too long: give one sentence")
    if models.manifest.mover.patterns:
        return infill_sentences(models, pattern_masks(models, sentence), LEVEL)
    return unranked(engine, sentence, LEVEL)


class Systems:
    """Loads only what the systems that are run need. A system that has nothing to offer copies its input."""

    def __init__(
        self, corpus: Corpus, open_engine: Callable[[Path | None], Engine], mover: Path | None, untuned: Path | None
    ) -> None:
        self._corpus = corpus
        self._open = cache(open_engine)
        self._folders = {"--mover": mover, "--untuned": untuned}
        self._candidates = lru_cache(1)(self._scored)

    def check(self, names: Sequence[str]) -> None:
        """Report a missing input before any system runs."""
        given = {**self._folders, "--hyperboles": self._corpus.own.hyperboles}
        needs = dict.fromkeys(("mover", "no-paraphrase", "no-ranker"), ("--mover",)) | {
            "bart": ("--mover", "--untuned")
        }
        for name in names:
            for option in ("--mover", "--hyperboles") if name in ("r1", "r3") else needs.get(name, ()):
                if not given[option]:
                    raise InputError(f"the system {name} needs {option}; or leave it out of --systems")

    def _paper(self, option: str) -> Engine:
        engine = self._open(self._folders[option])
        if not engine.models.manifest.mover.patterns:
            raise InputError(f"{option}: {self._folders[option]} has no infiller that was trained as MOVER's is")
        if option == "--mover" and not engine.models.manifest.mover.classifier:
            raise InputError(f"{option}: {self._folders[option]} has no classifier that was trained as MOVER's is")
        return engine

    def _scored(self, infiller: str, sentence: str) -> list[Scored]:
        return score(self._paper("--mover").models, all_candidates(self._paper(infiller), sentence))

    def rewrite(self, name: str, sentence: str) -> str:
        match name:
            case "copy":
                return sentence
            case "mflag":
                return self._mflag(sentence)
            case "shipped":
                return next((s.text for s in self._open(None).suggest(sentence, LEVEL).suggestions), sentence)
            case "r1":
                return self._nearest(sentence)[0]
            case "r3":
                return self._replace(sentence)
        found = self._candidates("--untuned" if name == "bart" else "--mover", sentence)
        if not found:
            return sentence
        if name == "no-ranker":
            return random.Random(sentence).choice(found).text
        return (max(found, key=lambda row: row.hyperbole) if name == "no-paraphrase" else found[0]).text

    def _mflag(self, sentence: str) -> str:
        public = self._corpus.public
        for row in public.hypo if public else []:
            if public and row.paraphrase == sentence and row.line in public.mflag:
                return public.mflag[row.line]
        raise InputError("mFLAG's outputs exist only for the splits test and clean81; leave it out of --systems")

    @cached_property
    def _index(self) -> tuple[list[str], np.ndarray]:
        gold = {key(sentence) for pair in self._corpus.own.pairs for sentence in pair.sentences}
        sentences = [s for s in self._corpus.own.hyperboles if self._corpus.may_train(s) and key(s) not in gold]
        if not sentences:
            raise InputError("every sentence of --hyperboles is a dev or test sentence")
        return sentences, self._paper("--mover").models.embed(sentences)

    def _nearest(self, sentence: str) -> list[str]:
        sentences, vectors = self._index
        cosines = vectors @ self._paper("--mover").models.embed([sentence])[0]
        return [sentences[i] for i in np.argsort(-cosines, kind="stable")[:RETRIEVED]]

    @cached_property
    def _masker(self) -> Masker:
        return Masker(self._corpus, self._paper("--mover").models.manifest.mover.patterns)

    @cached_property
    def _spans(self) -> dict[str, list[Any]]:
        sentences, _ = self._index
        return dict(zip(sentences, self._masker.top_spans(sentences), strict=True))

    def _replace(self, sentence: str) -> str:
        nearest, doc = self._nearest(sentence), self._masker.tagger(normalise(sentence))
        swaps = [
            Candidate(Mask(sentence, ours.start_char, ours.end_char), LEVEL, theirs.text, 0.0, len(theirs))
            for retrieved in nearest
            for theirs in self._spans[retrieved]
            for ours in matching_spans(doc, {pattern_of(theirs)})
        ]
        return score(self._paper("--mover").models, swaps)[0].text if swaps else nearest[0]
