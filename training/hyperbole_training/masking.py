"""Finding the span that makes a sentence hyperbolic, without labels: MOVER section 3.1."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np

from hyperbole_engine.errors import InputError
from hyperbole_engine.models.prompts import Mask, normalise
from hyperbole_engine.pipeline.mover import load_tagger, matching_spans, pattern_of
from hyperbole_engine.text.words import WORD

from .corpus import Corpus
from .public import PublicData, Split
from .streams import stream_lines

TOP = 3


def hypo_spans(public: PublicData, split: Split) -> Iterator[Mask]:
    """Footnote 3: a hyperbole's span is its longest overlap with the literal use of its words."""
    for row in (row for row in public.hypo if row.split == split):
        ours, theirs = (list(WORD.finditer(normalise(text).lower())) for text in (row.hyperbole, row.literal_use))
        matcher = SequenceMatcher(None, [word[0] for word in ours], [word[0] for word in theirs], autojunk=False)
        runs = [ours[block.a : block.a + block.size] for block in matcher.get_matching_blocks() if block.size]
        if runs:
            longest = max(runs, key=lambda run: run[-1].end() - run[0].start())
            yield Mask(row.hyperbole, longest[0].start(), longest[-1].end())


def read_vectors(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    """The wanted words of a GloVe or word2vec text file. A few of GloVe's words have spaces in them."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, line in stream_lines(path):
        if not width:
            cells = line.split()
            if len(cells) == 2 and all(map(str.isdecimal, cells)):
                continue  # word2vec's header.
            width = len(cells) - 1
        if not vectors or line.split(None, 1)[0] in wanted:
            word, *values = line.rsplit(None, width)
            try:
                vectors[word] = np.array(values, np.float32).reshape(width or 1)
            except ValueError:
                raise InputError(f"{path}:{number}: expected a word and {width or 'its'} numbers") from None
    if not vectors.keys() & wanted:
        raise InputError(f"{path} has a vector for none of the words")
    return vectors


def unexpectedness(vectors: np.ndarray, start: int, end: int) -> float:
    """Equation 2: the mean cosine distance from words inside the span to words outside. Zero vectors are left out."""
    lengths = np.linalg.norm(vectors, axis=1)
    unit, inside = vectors / lengths.clip(1e-9)[:, None], np.isin(np.arange(len(vectors)), range(start, end))
    distances = 1 - unit[inside & (lengths > 0)] @ unit[~inside & (lengths > 0)].T
    return float(distances.mean()) if distances.size else 0.0


class Masker:
    """Unless it is given patterns, it learns those of HYPO's training spans, and of the user's pairs."""

    def __init__(self, corpus: Corpus, patterns: Iterable[str] = ()) -> None:
        self._corpus = corpus
        self.tagger = load_tagger(corpus.own.tagger)
        self.patterns = set(patterns) or self._learn()

    def _learn(self) -> set[str]:
        masks = list(hypo_spans(self._corpus.public, "train")) if self._corpus.public else []
        masks += [mask for pair in self._corpus.own.pairs for mask in pair.at("strong")]
        if not masks:
            raise InputError("no spans to learn POS patterns from: allow public data, or pass --pairs")
        docs = self.tagger.pipe(normalise(mask.sentence) for mask in masks)
        return {
            pattern_of(doc.char_span(mask.start, mask.end, alignment_mode="expand"))
            for doc, mask in zip(docs, masks, strict=True)
        }

    def top_spans(self, sentences: Iterable[str]) -> list[list[Any]]:
        """Each sentence's three most unexpected spans that have a pattern, as spaCy's spans."""
        docs, glove = list(self.tagger.pipe(map(normalise, sentences))), None
        if self._corpus.own.vectors:
            wanted = {form for doc in docs for token in doc for form in (token.text, token.lower_)}
            glove = read_vectors(self._corpus.own.vectors, wanted)
        elif not self.tagger.vocab.vectors_length:
            raise InputError(f"the spaCy model {self._corpus.own.tagger} has no word vectors; pass --vectors")

        def vector(token: Any) -> np.ndarray:
            if glove is None:
                return token.vector * (not token.is_punct)
            known = glove.get(token.text, glove.get(token.lower_))
            return 0 * next(iter(glove.values())) if known is None or token.is_punct else known

        found = []
        for doc in docs:
            vectors, spans = np.array([vector(token) for token in doc]), matching_spans(doc, self.patterns)
            found.append(sorted(spans, key=lambda span: -unexpectedness(vectors, span.start, span.end))[:TOP])
        return found
