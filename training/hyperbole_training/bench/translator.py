"""Infilling in CTranslate2, with our weights, prefixes and beams."""

import sys
from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer

from hyperbole_engine.models.bundle import tokenizer_file
from hyperbole_engine.models.prompts import Mask, Prompts
from hyperbole_engine.pipeline.overgenerate import MAX_TOKENS, beam_widths

from .workload import REQUEST, Workload, lead_in, measure


def ctranslate2_infill(load: Workload) -> dict[str, Any]:
    # Only its converters use these, and they would swell its peak memory.
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]
    import ctranslate2

    translator = ctranslate2.Translator(str(load.scratch / "infiller"), compute_type="int8", intra_threads=load.threads)
    path = tokenizer_file(load.bundle, "infiller")
    prompts, token = Prompts(path), Tokenizer.from_file(str(path)).id_to_token

    def work(masks: Sequence[Mask]) -> None:
        width, leads = beam_widths(masks, REQUEST)[0], [lead_in(prompts, mask)[1:] for mask in masks]
        translator.translate_batch(
            [list(map(token, prompts.source(mask))) for mask in masks],
            [list(map(token, lead)) for lead in leads],
            beam_size=width,
            num_hypotheses=width,
            length_penalty=0,
            max_decoding_length=max(map(len, leads)) + MAX_TOKENS + 1,
        )

    return measure(work, load.masks)
