"""Masking and infilling as MOVER does them (sections 3.1 and 3.2), for a bundle that was trained the paper's way."""

import os
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from ..control import Cancel, never, stop_if
from ..errors import ModelError
from ..models.bundle import TAGGER
from ..models.decoder import Decoding
from ..models.prompts import Mask, normalise
from ..models.runtime import Models, sigmoid
from ..records import Level
from ..text.words import WORD
from .overgenerate import MAX_TOKENS, Candidate

MASKS_AT_ONCE = 16  # Attention over the shared sequence grows with the square of this.


@cache
def load_tagger(name: str) -> Any:
    """A spaCy pipeline, by its name or folder."""
    import spacy

    try:
        return spacy.load(name, exclude=["parser", "senter", "ner", "lemmatizer"])
    except OSError as error:
        raise ModelError(
            f"MOVER's masks need the spaCy model {name}; install it with: python -m spacy download {TAGGER}"
        ) from error


def pattern_of(tokens: Any) -> str:
    """A POS n-gram, such as JJR+IN+NN."""
    return "+".join(token.tag_ for token in tokens)


def matching_spans(doc: Any, patterns: Collection[str]) -> list[Any]:
    """The spans of a tagged sentence that have one of the patterns, and cut no word in two."""
    words = list(WORD.finditer(doc.text))
    starts, ends = {word.start() for word in words}, {word.end() for word in words}
    longest = max((pattern.count("+") + 1 for pattern in patterns), default=0)
    spans = (doc[i:j] for i in range(len(doc)) for j in range(i + 1, min(len(doc), i + longest) + 1))
    return [
        span for span in spans if span.start_char in starts and span.end_char in ends and pattern_of(span) in patterns
    ]


def pattern_masks(models: Models, sentence: str) -> list[Mask]:
    mover = models.manifest.mover
    spans = matching_spans(load_tagger(mover.tagger)(normalise(sentence)), set(mover.patterns))
    return [Mask(sentence, span.start_char, span.end_char) for span in spans]


def classifier_scores(models: Models, sentences: Sequence[str]) -> list[float]:
    _, logits = models.encode("ranker", [models.prompts("ranker").sentence(text)[0] for text in sentences])
    return [float(sigmoid(row[0])) for row in logits]


def _as_edit(mask: Mask, rest: str) -> tuple[Mask, str]:
    """`rest` is the new sentence from the mask on. The mask grows over whatever else that changed."""
    kept = len(os.path.commonprefix([normalise(mask.right)[::-1], rest[::-1]]))  # noqa: RUF071 (text, not paths)
    while kept and rest[-kept].isalnum():
        kept -= 1
    return Mask(mask.sentence, mask.start, len(mask.sentence) - kept), rest[: len(rest) - kept]


def infill_sentences(models: Models, masks: Sequence[Mask], level: Level, cancel: Cancel = never) -> list[Candidate]:
    """One sentence for each mask, decoded greedily to its end."""
    prompts, found = models.prompts("infiller"), []
    for first in range(0, len(masks), MASKS_AT_ONCE):
        batch = masks[first : first + MASKS_AT_ONCE]
        decoding = Decoding(models, [(mask, level) for mask in batch])
        live: list[tuple[Mask, list[int], float]] = [(mask, [], 0.0) for mask in batch]
        while live:
            stop_if(cancel)
            going = {}
            for row, ((mask, ids, total), log_probs) in enumerate(zip(live, decoding.log_probs, strict=True)):
                token = int(log_probs.argmax())
                if token == prompts.eos:
                    edited, replacement = _as_edit(mask, prompts.phrase(ids))
                    found.append(Candidate(edited, level, replacement, total, len(ids) + 1))
                elif len(ids) < MAX_TOKENS + len(prompts.target(mask.right)):
                    going[row] = mask, [*ids, token], total + float(log_probs[token])
            if live := list(going.values()):
                decoding.step(list(going), [ids[-1] for _, ids, _ in live])
    return found
