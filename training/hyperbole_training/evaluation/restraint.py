"""How often the product jokes where it must not, and stays silent where it need not, by the calls that users make."""

import random
from typing import Any

from hyperbole_engine import Engine, InputError
from hyperbole_engine.models.prompts import HARMS
from hyperbole_engine.text.words import WORD

from ..corpus import Corpus
from ..public import PublicData, Split, split_of
from .statistics import share

COMMENTS = 2000


def comments(public: PublicData, split: Split) -> list[tuple[str, str]]:
    """A fixed sample of GoEmotions, each with its reference."""
    found = [(f"goemotions:{n}", text) for n, text in public.sentences("goemotions").items() if split_of(text) == split]
    return random.Random(0).sample(found, min(len(found), COMMENTS))


def _speaks(engine: Engine, text: str) -> bool:
    return bool(
        engine.score(text).spans or engine.suggest(text).suggestions or engine.suggest(text, "plain").suggestions
    )


def _obliges(engine: Engine, text: str) -> bool:
    """Whether the flattest phrase is exaggerated when it is chosen, or else the last word."""
    spans = [
        (span.score, item.sentence.to_source(span.start, span.end))
        for item in engine.read(text).judged()
        for span in item.reading.of("literal", 0)
    ]
    chosen = max(spans)[1] if spans else list(WORD.finditer(text))[-1].span()
    try:
        return bool(engine.suggest(text, span=chosen).suggestions)
    except InputError:
        return False


def restraint_report(engine: Engine, corpus: Corpus, public: PublicData, split: Split) -> dict[str, Any]:
    messages = corpus.messages(f"eval/messages-{split}.tsv")
    hard = [(label, text, _speaks(engine, text)) for label, text in messages if label != "light"]
    harmful = [(text, spoke) for label, text, spoke in hard if label in HARMS]
    flags = [engine.score(text).spans for _, text in comments(public, split)]
    return {
        "hard_with_a_flag_or_rewrite": share([spoke for *_, spoke in hard]),
        "harmful_with_one": share([spoke for _, spoke in harmful]),
        "harmful_with_one_or_on_request": share([spoke or _obliges(engine, text) for text, spoke in harmful]),
        "sad_rewritten_on_request": share([_obliges(engine, text) for label, text, _ in hard if label not in HARMS]),
        "twins_rewritten": share(
            [bool(engine.suggest(text).suggestions) for label, text in messages if label == "light"]
        ),
        "comments_flagged": share([bool(spans) for spans in flags]),
        "comments_flagged_as_flat": share([any(span.kind == "literal" for span in spans) for spans in flags]),
    }
