import hashlib
import random
import tomllib

import numpy as np
import pytest
import spacy
from hypothesis import assume, given
from hypothesis import strategies as st

from hyperbole_engine import HyperboleError, InputError
from hyperbole_engine.models.prompts import Prompts
from hyperbole_engine.text.slots import parse_slots
from hyperbole_training.corpus import Corpus
from hyperbole_training.fetch import SOURCES, fetch
from hyperbole_training.own import Own, read_hyperboles
from hyperbole_training.pairs import diff_pair, read_pairs
from hyperbole_training.public import key, split_of
from support.processes import ROOT, hyperbole

CORPUS = ROOT / "training/corpus"
ROWS = [["The café was busy, I think.", "The café was a madhouse, I think."], ['"Go," he said.', '"Go," he thundered.']]
CSV = '"The café was busy, I think.","The café was a madhouse, I think."\n"""Go,"" he said.","""Go,"" he thundered."\n'
TSV = "".join(f"{a}\t{b}\n" for a, b in ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV.encode()),
        ("a.csv", ("My pairs\n\nLiteral,Hyperbole\n" + CSV + ",\n").replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace('","', '";"').encode("cp1252")),
        ("a.tsv", ("Hyperbolic sentence\tLiteral sentence\n" + "".join(f"{b}\t{a}\n" for a, b in ROWS)).encode()),
        ("a.TSV", TSV.encode("utf-16")),
        ("a.tsv", ("hyperbole\tliteral\n" + "".join(f"{b}\t{a}\r" for a, b in ROWS)).encode()),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [pair.sentences for pair in read_pairs(tmp_path / name)] == ROWS


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("a.txt", "No slot.", "no slot"),
        ("a.txt", "A {b|c|d} e.", "3 wordings"),
        ("a.txt", "A {b|c|d|e.", "brace"),
        ("a.txt", "A {b||d|e}.", "empty"),
        ("a.csv", "Only one.", "expected 2"),
        ("a.csv", "Same.,Same.", "the same"),
    ],
)
def test_a_bad_line_is_reported_with_file_number_and_cause(tmp_path, name, line, cause):
    (tmp_path / name).write_text(
        ("It is {a|b|c|d}." if name == "a.txt" else "It is big.,It is huge.") + f"\n\n{line}\n"
    )
    with pytest.raises(InputError, match=f"{name}:3: .*{cause}"):
        read_pairs(tmp_path / name)


def test_train_reports_bad_pairs_and_recipes(tmp_path):
    (tmp_path / "mine.txt").write_text("No slot.\n")
    result = hyperbole("train", ROOT / "training/recipes/tiny", "--pairs", tmp_path / "mine.txt")
    assert (result.returncode, "mine.txt:1: no slot" in result.stderr) == (2, True)
    (tmp_path / "bad.toml").write_text('model = "detector"\nrank = 0\n')
    assert "bad.toml: rank: Input should be greater than 0" in hyperbole("train", tmp_path / "bad.toml").stderr


WORDS = st.lists(st.sampled_from(["a", "big", "é", "it's", "😀", ","]), min_size=1, max_size=6)


@given(WORDS, WORDS)
def test_a_diff_rebuilds_both_sentences(a, b):
    assume(a != b)
    assert diff_pair(" ".join(a), " ".join(b)).sentences == [" ".join(a), " ".join(b)]


@pytest.mark.parametrize(
    "row",
    [["I waited, then left.", "I waited forever then left."], ["It is cold and wet.", "It is cold, icy and wet."]],
)
def test_a_diff_keeps_the_spacing_around_a_comma(row):
    assert diff_pair(*row).sentences == row
    assert diff_pair(*row[::-1]).sentences == row[::-1]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "{}\n{}\n"), ("a.tsv", "\ttext\tlabel\n0\t{}\t1\n1\t{}\t1\n"), ("a.csv", 'id,text\n1,"{}"\n2,"{}"\n')],
)
def test_a_table_of_sentences_is_read_whole(tmp_path, name, content):
    texts = ["I told you 1,000 times.", "When he sings, the world stops."]
    (tmp_path / name).write_text(content.format(*texts))
    assert read_hyperboles(tmp_path / name) == texts


@given(st.text("{}|ab ", max_size=14))
def test_a_slot_line_parses_or_names_a_cause(line):
    try:
        assert len(parse_slots(line).sentences) == 4
    except ValueError as error:
        assert str(error)


def test_the_corpus_is_large_and_has_its_own_dev_and_test_parts():
    train, dev, test = (Corpus(CORPUS, None).pairs(split) for split in ("train", "dev", "test"))
    assert len(train + dev + test) >= 10_000
    assert min(len(dev), len(test)) >= 300


def test_no_dev_or_test_sentence_is_trained_on(tmp_path, engine):
    """Held-out sentences are planted in every source, and looked for in every model's examples."""
    from hyperbole_training.train import MODELS

    hashed = {split_of(s): s for s in (f"The zebra{i} is slow." for i in range(99))}
    dev_line = next(
        f"The okapi{i} is {{slow|a|b|c}}." for i in range(999) if split_of(f"The okapi{i} is slow.", 25) == "dev"
    )
    held = ["The yak is glacial.", "The yak is slow.", "A yak on a glacier.", "The gnu is huge.", "The gnu is big."]
    held += [hashed["dev"], hashed["test"], parse_slots(dev_line).sentences[0], "The emu is here."]
    shouted = [sentence.upper().rstrip(".") for sentence in held]
    files = {
        "data/hypo/HYPO.tsv": "h\tp\tm\n"
        + "\t".join(held[:3])
        + "\n"
        + "\t".join(held[3:5])
        + "\t\nA vast cow.\tA big cow.\tVast.\n",
        "data/mflag/test_hyperbole.0": held[1],
        "data/mflag/valid_hyperbole.1": held[3],
        "data/mflag/test_hyperbole.1": "x",
        "data/mflag/valid_hyperbole.0": "y",
        "data/hypo-l/hypo-l.csv": "s,h,m\n" + "".join(f"{s},1,0\n" for s in [*hashed.values(), *shouted]),
        "data/hypo-red/hypo_red.txt": "i\tt\tl\th\n" + "".join(f"1\t{s}\t0\t1\n" for s in shouted),
        "data/common-voice/sentence-collector.txt": "\n".join(shouted),
        "data/goemotions/train.tsv": "Hello.\t1\tid",
        "corpus/eval/neutral-test.txt": held[-1],
        "corpus/pairs/a.txt": f"{dev_line}\nThe yak is {{slow|a|b|c}}!\nThe gnu is {{large|huge|b|c}}.",
        "corpus/pairs/b.txt": "The sofa is {really heavy|a|b|c}.",
        "corpus/direct/a.txt": "The yak is {slow|a|b|c}.\nThe gnu is {vast|big|big|big}.",
        "corpus/scores/a.tsv": "".join(f"text:{s}\t0.5\n" for s in shouted),
        "corpus/sayings/a.txt": "The yak is {slow|a snail}.",
        "corpus/neutral/a.txt": "\n".join(shouted),
        "corpus/sensitive/a.txt": "\n".join(shouted),
        "corpus/labels/a.tsv": "".join(f"common-voice:{n}\tliteral\t0\t1\ta\tb\tc\n" for n in range(1, len(held) + 1)),
        "corpus/grades/train.tsv": "".join(f"text:{s}\t0\t1\tmild\tx\t2\ntext:{s}\t0\t1\tmild\ty\t0\n" for s in held),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    tagger, ours = spacy.blank("en"), [*held, "The sofa is really heavy."]
    tagger.vocab.set_vector("sofa", np.ones(2, "f"))
    tagger.to_disk(tmp_path / "tagger")
    own = Own([diff_pair(s, "Other.") for s in held], [(s, True) for s in ours], ours, str(tmp_path / "tagger"))
    corpus = Corpus(tmp_path / "corpus", tmp_path / "data", own)

    class Spy(Prompts):
        def sentence(self, text):
            seen.add(key(text))
            return super().sentence(text)

        def source(self, mask):
            seen.add(key(mask.sentence))
            return super().source(mask)

        def candidate(self, mask, *rest):
            seen.add(key(mask.sentence))
            return super().candidate(mask, *rest)

    spy = Spy(engine.models.folder / "detector.tokenizer.json")
    for model, (_, examples) in MODELS.items():
        seen = set()
        for group in examples(corpus, spy, random.Random(0)).values():
            list(group)
        assert key("The sofa is really heavy.") in seen, model
        assert not seen & set(map(key, held)), model


def test_fetch_downloads_verifies_and_repairs(tmp_path, file_server):
    (file_server.folder / "repo/commit").mkdir(parents=True)
    served, sources, data = file_server.folder / "repo/commit/a.txt", tmp_path / "sources.toml", tmp_path / "data"
    served.write_bytes(b"one\r\n")
    sources.write_text(
        f'["set/a.txt"]\npath = "repo/commit/a.txt"\nsha256 = "{hashlib.sha256(served.read_bytes()).hexdigest()}"'
    )
    assert fetch(data, file_server.url, sources=sources) == ["set/a.txt"]
    assert fetch(data, file_server.url, sources=sources) == []
    (data / "set/a.txt").write_text("damaged")
    fetch(data, file_server.url, sources=sources)
    assert (data / "set/a.txt").read_bytes() == b"one\r\n"
    served.write_text("tampered")
    with pytest.raises(HyperboleError, match="checksum"):
        fetch(tmp_path / "other", file_server.url, sources=sources)
    assert not list((tmp_path / "other/set").iterdir())


def test_the_fetch_command_asks_for_pinned_files_and_names_a_failure(tmp_path, file_server):
    result = hyperbole("data", "fetch", "--data-dir", tmp_path / "data", "--mirror", file_server.url)
    paths = [source["path"] for source in tomllib.loads(SOURCES.read_text()).values()]
    assert (result.returncode, "404" in result.stderr) == (2, True)
    assert file_server.requests == [(f"/{paths[0]}", None)]
    assert all(len(path.split("/")[2]) == 40 for path in paths)
