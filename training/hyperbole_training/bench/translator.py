"""Infilling in CTranslate2, with our weights and the same prefix, beams and steps."""

import sys
from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer

from hyperbole_engine.models.bundle import tokenizer_file
from hyperbole_engine.models.prompts import Mask, Prompts

from .workload import BEAMS, STEPS, Workload, lead_in, measure


def ctranslate2_infill(load: Workload) -> dict[str, Any]:
    # Only its converters use these, and they would swell its peak memory.
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]
    import ctranslate2

    translator = ctranslate2.Translator(str(load.scratch / "infiller"), compute_type="int8", intra_threads=load.threads)
    path = tokenizer_file(load.bundle, "infiller")
    prompts, token = Prompts(path), Tokenizer.from_file(str(path)).id_to_token

    def work(masks: Sequence[Mask]) -> None:
        lead = lead_in(prompts, masks[0])[1:]
        translator.translate_batch(
            [list(map(token, prompts.source(masks[0])))],
            [list(map(token, lead))],
            beam_size=BEAMS,
            num_hypotheses=BEAMS,
            length_penalty=0,
            min_decoding_length=len(lead) + STEPS,
            max_decoding_length=len(lead) + STEPS,
        )

    return measure(work, load.masks)
