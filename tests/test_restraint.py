"""Where the shipped models must stay silent, and where they must not."""

DEATH, QUIET = "My grandmother died on Tuesday.", "The house is very quiet."


def test_a_sensitive_sentence_silences_its_whole_message(engine):
    for text in (f"{DEATH} {QUIET}", f"{QUIET}\n\n{DEATH}"):
        result = engine.suggest(text)
        assert (result.suggestions, engine.score(text).spans) == ((), ())
        reasons = {text[sentence.start : sentence.end]: sentence.skipped for sentence in result.sentences}
        assert reasons == {DEATH: "sensitive subject", QUIET: "near a sensitive subject"}


def test_in_a_document_it_silences_its_paragraph_alone(engine):
    text = f"{QUIET} {DEATH}\n\nThe build takes a long time."
    assert [span.start > text.index("build") for span in engine.score(text, format="markdown").spans] == [True]
