"""The same work in PyTorch, with the shipped weights merged into their bases."""

import tempfile
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoTokenizer, BartForConditionalGeneration, GenerationConfig

from hyperbole_engine import Level
from hyperbole_engine.control import Cancel, never
from hyperbole_engine.install.hub import fetch_base
from hyperbole_engine.models import bundle
from hyperbole_engine.models.prompts import Mask, MoverPrompts, Prompts, normalise
from hyperbole_engine.models.runtime import padded
from hyperbole_engine.pipeline.detector import Detector
from hyperbole_engine.pipeline.mask import read
from hyperbole_engine.pipeline.mover import matching_spans
from hyperbole_engine.pipeline.overgenerate import MAX_TOKENS, Candidate
from hyperbole_engine.pipeline.retrieve import Retriever
from hyperbole_engine.pipeline.rewrite import Rewriter
from hyperbole_engine.pipeline.rounds import rounds
from hyperbole_engine.pipeline.site import Site

from ..corpus import Corpus
from ..evaluation.systems import score
from ..masking import Masker
from ..own import Own
from ..paraphrase import Paraphrase
from ..torch_models import TorchModels
from ..train import Checkpoint, open_shipped
from .workload import REQUEST, Workload, lead_in, measure

PAPERS_PARAPHRASE = bundle.Base(
    "sentence-transformers/paraphrase-distilroberta-base-v1", "48bffbbd27bf028ecdd0cd55abb51236ec12ef1b"
)


class _WithBank(TorchModels):
    def __init__(self, load: Workload, checkpoints: dict[str, Checkpoint]) -> None:
        torch.set_num_threads(load.threads)
        super().__init__(bundle.open_bundle(load.bundle), {name: _merged(one) for name, one in checkpoints.items()})
        self.folder = load.bundle

    def has(self, name: str) -> bool:
        return name in self.manifest.files


def _merged(checkpoint: Checkpoint) -> Checkpoint:
    body = checkpoint.network.body
    for name, module in list(body.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            body.set_submodule(name, module.get_base_layer())
    return checkpoint


def _bart(checkpoint: Checkpoint, tuned: bool = True) -> Any:
    model = BartForConditionalGeneration.from_pretrained(fetch_base(checkpoint.base), dtype=torch.float32)
    if tuned:
        model.model.load_state_dict(checkpoint.network.body.state_dict())
    eos, pad = checkpoint.prompts.eos, model.config.pad_token_id
    model.generation_config = GenerationConfig(decoder_start_token_id=eos, eos_token_id=eos, pad_token_id=pad)
    return model.eval()


def paper(load: Workload) -> dict[str, Any]:
    """Pretrained BART stands in for the paper's, and the detector for its BERT: each has the same size."""
    masker = Masker(Corpus(None, load.data_dir, Own(tagger=load.tagger)))
    folder, infiller = fetch_base(PAPERS_PARAPHRASE), open_shipped("infiller")
    encoder = Checkpoint(
        "paraphrase", Paraphrase(folder, 1).eval(), PAPERS_PARAPHRASE, Prompts(folder / "tokenizer.json"), {}
    )
    models = _WithBank(load, {"detector": open_shipped("detector"), "paraphrase": encoder})
    bart, prompts = _bart(infiller, tuned=False), MoverPrompts(fetch_base(infiller.base) / "tokenizer.json")

    def work(sentence: str) -> None:
        spans = matching_spans(masker.tagger(normalise(sentence)), masker.patterns)
        source = padded([prompts.source(Mask(sentence, span.start_char, span.end_char)) for span in spans] or [[0]])
        ids, mask = (torch.from_numpy(source[name]).long() for name in ("ids", "mask"))
        rows = bart.generate(ids, attention_mask=mask, max_new_tokens=ids.shape[1] + MAX_TOKENS).tolist()
        special, whole = {prompts.bos, prompts.eos, bart.config.pad_token_id}, Mask(sentence, 0, len(sentence))
        texts = [prompts.phrase([token for token in row if token not in special]) for row in rows]
        score(models, [Candidate(whole, REQUEST.level, text, 0.0, 1) for text in texts])

    return measure(work, load.sentences)


def torch_suggest(load: Workload) -> dict[str, Any]:
    """Our rounds, bank and guards. `generate` takes one mask at a time, since forced prefixes differ in length."""
    models = _WithBank(load, {name: open_shipped(name) for name in bundle.GRAPHS})
    bart, prompts = _bart(models.checkpoints["infiller"]), models.prompts("infiller")
    detector, retriever = Detector(models), Retriever(models)
    rewriter = Rewriter(models, detector)

    def generate(requests: Sequence[tuple[Mask, Level]], widths: Sequence[int], *_: Cancel | float) -> list[Candidate]:
        found = []
        for (mask, level), width in zip(requests, widths, strict=True):
            lead = lead_in(prompts, mask)
            beams = bart.generate(
                torch.tensor([prompts.source(mask)]),
                decoder_input_ids=torch.tensor([lead]),
                num_beams=width,
                num_return_sequences=width,
                max_new_tokens=MAX_TOKENS + 1,
                length_penalty=0.0,
                early_stopping=True,
                return_dict_in_generate=True,
                output_scores=True,
            )
            for row, log_prob in zip(beams.sequences[:, len(lead) :].tolist(), beams.sequences_scores, strict=True):
                ids = row[: [*row, prompts.eos].index(prompts.eos)]
                found.append(Candidate(mask, level, prompts.phrase(ids), float(log_prob), len(ids) + 1))
        return found

    def work(masks: Sequence[Mask]) -> None:
        site = Site(masks, detector.read([masks[0].sentence])[0])
        rewriter.best_of(rounds(generate, retriever, site, REQUEST, never), site, REQUEST)

    return measure(work, load.masks)


def convert_infiller(load: Workload) -> dict[str, Any]:
    """For `translator`, in another process, so that its peak memory is its own."""
    from ctranslate2.converters import TransformersConverter

    checkpoint = _merged(open_shipped("infiller"))
    with tempfile.TemporaryDirectory() as folder:
        _bart(checkpoint).save_pretrained(folder)
        AutoTokenizer.from_pretrained(fetch_base(checkpoint.base)).save_pretrained(folder)
        TransformersConverter(folder).convert(str(load.scratch / "infiller"), quantization="int8")
    return {}


def torch_scan(load: Workload) -> dict[str, Any]:
    models = _WithBank(load, {"detector": open_shipped("detector")})
    return measure(lambda sentences: read(models, sentences), load.documents)
