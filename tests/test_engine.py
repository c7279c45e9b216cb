"""The engine's public API, with the shipped models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperbole_engine import LEVELS, Cancelled, Engine, InputError
from hyperbole_engine.text.words import contains

FLAT = "The build takes a long time."
LOUD = "Our cache is a million times faster."


def phrases(analysis, kind):
    return [analysis.text[span.start : span.end] for span in analysis.spans if span.kind == kind]


def assert_one_span_changed(result):
    for offer in result.suggestions:
        assert offer.text == result.text[: offer.start] + offer.replacement + result.text[offer.end :] != result.text


def test_a_flat_sentence_is_flagged_and_an_exaggeration_found(engine):
    flat, loud = engine.score(FLAT), engine.score(LOUD)
    assert flat.score < 0.3 < 0.7 < loud.score
    assert "long time" in phrases(flat, "literal")[0]
    assert "million" in phrases(loud, "hyperbole")[0]


@pytest.mark.parametrize("level", LEVELS)
def test_each_level_moves_the_score_its_way(engine, level):
    result = engine.suggest(LOUD if level == "plain" else FLAT, level)
    assert_one_span_changed(result)
    scores = [offer.score for offer in result.suggestions]
    assert scores == sorted(scores, reverse=True)
    assert (result.suggestions[0].hyperbole < result.score) == (level == "plain")


def test_equal_requests_give_equal_results_in_any_engine(engine):
    assert engine.suggest(FLAT) == engine.suggest(FLAT) == Engine(threads=1).suggest(FLAT)


def test_a_score_does_not_depend_on_the_batch():
    texts = [FLAT, LOUD, "I could eat a horse.", "The soup, which came late and in the wrong bowl, was rather salty."]
    together, alone = Engine().detector.read(texts), Engine()
    assert [r.hyperbole for r in together] == pytest.approx([alone.score(text).score for text in texts], abs=0.01)


def test_offsets_point_into_the_whole_text(engine):
    text = f"😀 We met at noon.\r\n\r\n{FLAT}  {LOUD}"
    result = engine.suggest(text)
    assert [text[s.start : s.end] for s in result.sentences] == ["😀 We met at noon.", FLAT, LOUD]
    assert result.score == result.sentences[2].score
    assert result.suggestions
    assert_one_span_changed(result)


PARTS = [
    "The bus is slow",
    "it was very cold",
    "so",
    ". ",
    "\n",
    "\r\n",
    " ",
    "😀",
    "e\u0301",
    "’",
    "<mask>",
    "</s>",
    "\ud800",
    "\0",
    "_",
    "9",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_any_text_gets_spans_inside_its_sentences(engine, text):
    analysis = engine.score(text)
    assert 0 <= analysis.score <= 1
    for span in analysis.spans:
        assert any(s.start <= span.start < span.end <= s.end for s in analysis.sentences)


def test_the_user_can_choose_the_span_and_rule_phrases_out(engine):
    text = "The room was small and the bed was hard."
    first = engine.suggest(text, span="hard").suggestions
    assert {text[offer.start : offer.end] for offer in first} == {"hard"}
    others = engine.suggest(text, span="hard", avoid=[offer.replacement for offer in first]).suggestions
    assert others
    assert not any(contains(new.replacement, old.replacement) for new in others for old in first)


def test_both_exaggerations_of_a_sentence_can_be_toned_down(engine):
    text = "I waited a million years for the bus, and the driver was older than the dinosaurs."
    assert {offer.start < text.index(",") for offer in engine.suggest(text, "plain").suggestions} == {True, False}


def test_the_papers_ranker_orders_by_hyperbole_score(engine):
    offers = engine.suggest(FLAT, ranker="paper").suggestions
    assert offers
    assert [offer.score for offer in offers] == [offer.hyperbole for offer in offers]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "   ",
        "!!!",
        "The meeting is at 3 pm in room 12.",
        "The crane lifts a ton.",
        "My grandmother died on Tuesday.",
        "He was in a lot of pain after the chemotherapy.",
        "Some nights I feel like everyone would be better off if I were dead.",
        "Take two tablets every six hours.",
        "The tenant shall pay a large penalty for late rent.",
        "Der Build dauert sehr lange.",
        "这需要很长时间。",
    ],
)
def test_silence_where_nothing_belongs(engine, text):
    assert engine.suggest(text).suggestions == ()
    assert phrases(engine.score(text), "literal") == []


def test_everyday_figures_still_work(engine):
    assert engine.suggest("I'm dying of boredom.", "plain").suggestions
    assert engine.suggest("The battery died very quickly.").suggestions


def test_a_group_is_not_attacked_even_on_request(engine):
    assert engine.suggest("Those immigrants are lazy.", span="lazy").suggestions == ()
    assert engine.suggest("The savages were noisy.", span="noisy").suggestions == ()
    assert engine.suggest("Here come the savages. They are very noisy.").suggestions == ()
    assert phrases(engine.score("Here come the savages. They are very noisy."), "literal") == []


def test_code_and_addresses_are_never_rewritten(engine):
    text = "@ana `a long time` in #slow-builds takes a long time, see https://example.com/very/slow :snail:"
    offers = engine.suggest(text).suggestions
    assert offers
    assert all(text.index("takes") <= offer.start and offer.end <= text.index(",") for offer in offers)
    with pytest.raises(InputError, match="never rewritten"):
        engine.suggest(text, span="a long time")


def test_an_endless_sentence_is_reported_not_cut(engine):
    assert [s.skipped for s in engine.score("it was slow and " * 200).sentences] == ["too long"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "a " * 20_000}, "limit is 20,000"),
        ({"level": "loud"}, "unknown level"),
        ({"n": 0}, "1 to 20"),
        ({"span": "absent"}, "not in the text"),
        ({"span": (5, 99)}, "outside the text"),
        ({"text": "It is slow. It is big.", "span": (6, 16)}, "more than one sentence"),
    ],
)
def test_bad_requests_name_their_cause(engine, options, cause):
    with pytest.raises(InputError, match=cause):
        engine.suggest(**{"text": FLAT} | options)


def test_cancelling_stops_between_decoding_steps(engine):
    engine.score(FLAT)
    polls = []
    with pytest.raises(Cancelled):
        engine.suggest(FLAT, cancel=lambda: polls.append(1) or len(polls) > 2)
    assert len(polls) == 3
