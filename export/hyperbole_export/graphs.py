"""The graphs: a BERT or RoBERTa encoder, BART's encoder, and BART's decoder with a key-value cache."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from hyperbole_engine.errors import InputError
from hyperbole_engine.models.bundle import Precision

from .builder import FLOAT, INT64, MICROSOFT, Builder

BART_POSITION_OFFSET = 2
# A layer's modules: query, key, value, attention output, its norm, up, down, and the last norm.
BERT_LAYER = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *(
        "attention.output.dense",
        "attention.output.LayerNorm",
        "intermediate.dense",
        "output.dense",
        "output.LayerNorm",
    ),
)
BART_LAYER = (
    *(f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")),
    *("self_attn_layer_norm", "fc1", "fc2", "final_layer_norm"),
)


@dataclass(frozen=True)
class Stack:
    """Post-norm transformer layers, which is what BERT, RoBERTa and BART all have."""

    b: Builder
    width: int
    inner: int
    heads: int
    epsilon: float

    def split(self, module: str, x: str) -> str:
        return self.b.heads(self.b.linear(module, x, self.width, self.width), self.heads)

    def residual(self, norm: str, x: str, update: str) -> str:
        return self.b.norm(norm, self.b.op("Add", x, update), self.width, self.epsilon)

    def attention(self, query: str, out: str, norm: str, x: str, keys: str, values: str, bias: str) -> str:
        mixed = self.b.attend(self.split(query, x), keys, values, bias, self.width // self.heads)
        return self.residual(norm, x, self.b.linear(out, mixed, self.width, self.width))

    def feed_forward(self, up: str, down: str, norm: str, x: str) -> str:
        inner = self.b.op("Gelu", self.b.linear(up, x, self.width, self.inner), domain=MICROSOFT)
        return self.residual(norm, x, self.b.linear(down, inner, self.inner, self.width))

    def encode(self, x: str, mask: str, prefix: str, names: tuple[str, ...], layers: int) -> str:
        bias = self.b.hide(self.b.op("Unsqueeze", mask, self.b.constant([1, 2], np.int64)))
        for layer in range(layers):
            query, key, value, out, norm, up, down, last = (f"{prefix}.{layer}.{name}" for name in names)
            x = self.attention(query, out, norm, x, self.split(key, x), self.split(value, x), bias)
            x = self.feed_forward(up, down, last, x)
        return x


def _padded_inputs(b: Builder) -> tuple[str, str, str]:
    """Ids, a mask that is 0 on padding, and each token's place counting from 1."""
    ids, mask = b.input("ids", INT64, "batch", "tokens"), b.input("mask", FLOAT, "batch", "tokens")
    return ids, mask, b.op("Cast", b.op("CumSum", mask, b.constant(1, np.int64)), to=INT64)


def tagger(b: Builder, config: Any, channels: int | None) -> None:
    """Outputs `tokens` and their `mean`: the head's logits or, with no head, the hidden states."""
    width = config.hidden_size
    stack = Stack(b, width, config.intermediate_size, config.num_attention_heads, config.layer_norm_eps)
    ids, mask, places = _padded_inputs(b)
    shift = config.pad_token_id if config.model_type == "roberta" else -1
    positions = b.op("Add", places, b.constant(shift, np.int64))
    x = b.op(
        "Sum",
        b.embed("embeddings.word_embeddings", ids, config.vocab_size, width),
        b.embed("embeddings.position_embeddings", positions, config.max_position_embeddings, width, exact=True),
        b.embed(
            "embeddings.token_type_embeddings",
            b.constant(0, np.int64),
            config.type_vocab_size,
            width,
            exact=True,
        ),
    )
    x = b.norm("embeddings.LayerNorm", x, width, stack.epsilon)
    x = stack.encode(x, mask, "encoder.layer", BERT_LAYER, config.num_hidden_layers)
    if channels:
        x = b.linear("head", x, width, channels, exact=True)
    b.output("tokens", x)
    one = b.constant([1], np.int64)
    total = b.op("Squeeze", b.op("MatMul", b.op("Unsqueeze", mask, one), x), one)
    b.output("mean", b.op("Div", total, b.op("ReduceSum", mask, one)))


def _bart_embedding(b: Builder, config: Any, side: str, ids: str, positions: str) -> str:
    rows = config.max_position_embeddings + BART_POSITION_OFFSET
    words = b.embed("shared", ids, config.vocab_size, config.d_model)
    x = b.op("Add", words, b.embed(f"{side}.embed_positions", positions, rows, config.d_model, exact=True))
    return b.norm(f"{side}.layernorm_embedding", x, config.d_model, 1e-5)


def encoder(b: Builder, config: Any) -> None:
    """Outputs what the decoder attends to, with the whole batch laid end to end as one sequence."""
    stack = Stack(b, config.d_model, config.encoder_ffn_dim, config.encoder_attention_heads, 1e-5)
    ids, mask, places = _padded_inputs(b)
    x = _bart_embedding(b, config, "encoder", ids, b.op("Add", places, b.constant(BART_POSITION_OFFSET - 1, np.int64)))
    x = stack.encode(x, mask, "encoder.layers", BART_LAYER, config.encoder_layers)
    x = b.op("Reshape", x, b.constant([1, -1, config.d_model], np.int64))
    reader = Stack(b, config.d_model, config.decoder_ffn_dim, config.decoder_attention_heads, 1e-5)
    for layer in range(config.decoder_layers):
        for part in "kv":
            b.output(f"source_{part}{layer}", reader.split(f"decoder.layers.{layer}.encoder_attn.{part}_proj", x))


def decoder(b: Builder, config: Any) -> None:
    """One step for all beams of all masks, as tokens of a single sequence.

    `sees` and `sees_source` say which cached and source tokens each one attends to, so the cache only
    grows and is never reordered or copied for each beam. Logits are computed for the `rows` asked for.
    """
    width, heads = config.d_model, config.decoder_attention_heads
    stack = Stack(b, width, config.decoder_ffn_dim, heads, 1e-5)
    ids, positions = b.input("ids", INT64, 1, "new"), b.input("positions", INT64, 1, "new")
    bias = b.hide(b.input("sees", FLOAT, "new", "all"))
    source_bias = b.hide(b.input("sees_source", FLOAT, "new", "source"))
    x = _bart_embedding(b, config, "decoder", ids, b.op("Add", positions, b.constant(BART_POSITION_OFFSET, np.int64)))
    for layer in range(config.decoder_layers):
        prefix = f"decoder.layers.{layer}"
        query, key, value, out, norm, up, down, last = (f"{prefix}.{name}" for name in BART_LAYER)
        cached, source = [], []
        for part, module in (("k", key), ("v", value)):
            past = b.input(f"past_{part}{layer}", FLOAT, 1, heads, "past", width // heads)
            cached.append(b.op("Concat", past, stack.split(module, x), axis=2))
            b.output(f"next_{part}{layer}", cached[-1])
            source.append(b.input(f"source_{part}{layer}", FLOAT, 1, heads, "source", width // heads))
        x = stack.attention(query, out, norm, x, cached[0], cached[1], bias)
        cross = f"{prefix}.encoder_attn"
        x = stack.attention(
            f"{cross}.q_proj",
            f"{cross}.out_proj",
            f"{cross}_layer_norm",
            x,
            source[0],
            source[1],
            source_bias,
        )
        x = stack.feed_forward(up, down, last, x)
    x = b.op("Gather", b.op("Squeeze", x, b.constant([0], np.int64)), b.input("rows", INT64, "asked"))
    b.output("log_probs", b.op("LogSoftmax", b.project("shared", x, width, config.vocab_size), axis=-1))


def make_graph(
    name: str, weights_file: str, config: Any, channels: int | None, precision: Precision
) -> onnx.ModelProto:
    # With 7-bit smoothed weights, BART's decoder strays eight times as far from fp32.
    b, bart = Builder(weights_file, precision, fine=name == "decoder"), name in ("encoder", "decoder")
    supported = ("bart",) if bart else ("roberta", "bert")
    if config.model_type not in supported:
        raise InputError(f"cannot export a {config.model_type} model as the {name}; use {' or '.join(supported)}")
    if bart:
        (encoder if name == "encoder" else decoder)(b, config)
    else:
        tagger(b, config, channels)
    return b.model()
