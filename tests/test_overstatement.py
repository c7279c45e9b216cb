"""Finding overstatement, and toning it down truthfully, with the shipped models."""

import re

import pytest

from hyperbole_engine.models.prompts import Mask
from hyperbole_engine.pipeline.seams import mended
from hyperbole_engine.pipeline.truth import loses


def findings(engine, text):
    return [span for span in engine.score(text, format="markdown").spans if span.kind == "hyperbole"]


def mask(marked):
    left, phrase, right = re.split(r"[\[\]]", marked)
    return Mask(left + phrase + right, len(left), len(left + phrase))


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Our cutting-edge platform integrates seamlessly with any stack.", "promotional"),
        ("Acme is the best way to build web apps.", "superlative"),
        ("It is 100% secure and never goes down.", "absolute"),
        ("These results conclusively prove the theory.", "certainty"),
        ("## Revolutionary search features not available anywhere else", "promotional"),
        ("Our revolutionary therapy cures every cancer overnight.", "absolute"),
        ("This suitcase weighs a ton.", "figure"),
    ],
)
def test_overstatement_is_found_and_named(engine, text, category):
    assert category in [span.category for span in findings(engine, text) if span.advice]


@pytest.mark.parametrize(
    "text",
    [
        "The Sun is 93 million miles away.",
        "The service crashed 500 times, according to the log.",
        "Immutability makes the cache safe to share.",
        "Without a break statement, the loop runs forever.",
        "This runs `a`, `b` and `c`.",
        "I have been crying forever since Mum died.",
    ],
)
def test_true_figures_technical_senses_and_distress_are_not(engine, text):
    assert findings(engine, text) == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The meeting lasted forever and I was dying of boredom.", "The meeting .+ and I"),
        ("The index is infinitely faster than a full scan.", "faster than a full scan"),
        ("Our revolutionary cache cut the wait by 40% 🚀", "40% 🚀"),
        ("I would never in a million years sign that.", r"^(?!.*probably).*(never|not|n't)"),
    ],
)
def test_a_tone_down_keeps_the_point_and_earns_no_flag(engine, text, kept):
    offers = engine.suggest(text, "plain").suggestions
    assert offers
    for offer in offers:
        assert re.search(kept, offer.text)
        assert not any(
            s.start < offer.start + len(offer.replacement) and offer.start < s.end
            for s in engine.score(offer.text).spans
        )


@pytest.mark.parametrize(
    ("marked", "replacement", "lost"),
    [
        ("It is [1000 times faster than a scan].", "much faster than a scan", "loses a figure"),
        ("The Sun is 93 [million miles] away.", "far", "loses a figure"),
        ("It is [a million times faster than a scan].", "very fast", "loses a comparison"),
        ("It is [a million times] faster.", "considerably", None),
        ("It is [older than the hills].", "quite old", None),
        ("It [lasted forever and I was dying].", "was long", "loses a clause or a symbol"),
        ("I will [never in a million years] go.", "probably not", "weakens a refusal"),
        ("I will [never in a million years] go.", "definitely not", None),
        ("It [never goes down].", "rarely goes down", None),
        ("It is [100%] secure.", "", None),
    ],
)
def test_what_a_tone_down_would_lose(marked, replacement, lost):
    assert loses(mask(marked), replacement) == lost


@pytest.mark.parametrize(
    ("marked", "replacement", "expected"),
    [
        ("It is a [revolutionary] editor.", "", "It is an editor."),
        ("An [amazing], small tool", "", "A small tool"),
        ("[Undoubtedly], it works.", "", "It works."),
        ("🚀 [Blazingly] fast builds", "", "🚀 Fast builds"),
        ("It is small and [beautiful].", "", "It is small."),
        ("It works [flawlessly].", "", "It works."),
        ("A [stunning] API", "", "An API"),
        ("It is an [incredible] tool.", "useful", "It is a useful tool."),
    ],
)
def test_articles_commas_and_capitals_are_mended(marked, replacement, expected):
    edit, words = mended(mask(marked), replacement)[0]
    assert edit.fill(words) == expected
