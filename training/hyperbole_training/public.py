"""The public data sets in a data folder, and their split."""

import csv
import hashlib
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import Literal

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines

Split = Literal["train", "dev", "test"]

FILES = {
    "hypo": "hypo/HYPO.tsv",
    "hypo-l": "hypo-l/hypo-l.csv",
    "hypo-red": "hypo-red/hypo_red.txt",
    "common-voice": "common-voice/sentence-collector.txt",
    "goemotions": "goemotions/train.tsv",
    "fig-qa": "fig-qa/train_xl.csv",
}


def key(sentence: str) -> str:
    """Two sentences are the same if their letters and digits are, lower-cased."""
    return "".join(character for character in sentence.lower() if character.isalnum())


def split_of(sentence: str, modulus: int = 10) -> Split:
    """A split that never moves: by the hash of the sentence, one part each for test and dev."""
    remainder = int(hashlib.sha256(key(sentence).encode()).hexdigest(), 16) % modulus
    return "test" if remainder == 0 else "dev" if remainder == 1 else "train"


def _with_capitals(rewrite: str, source: str) -> str:
    """The words that `rewrite` kept from `source`, as `source` spells them."""
    ours, theirs = re.split(r"(\W)", rewrite), re.split(r"(\W)", source)
    matcher = SequenceMatcher(None, [part.lower() for part in ours], [part.lower() for part in theirs], autojunk=False)
    for at, source_at, size in matcher.get_matching_blocks():
        ours[at : at + size] = map(min, ours[at : at + size], theirs[source_at : source_at + size])  # "A" < "a".
    return "".join(ours)


@dataclass(frozen=True)
class HypoRow:
    """`literal_use` has the hyperbole's words in a literal sense, and may be empty."""

    line: int
    hyperbole: str
    paraphrase: str
    literal_use: str
    split: Split


@dataclass(frozen=True)
class Labelled:
    line: int
    sentence: str
    hyperbolic: bool


class PublicData:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._sentences: dict[str, dict[int, str]] = {}

    def lines(self, name: str) -> list[tuple[int, str]]:
        path = self.folder / FILES.get(name, name)
        if not path.is_file():
            raise InputError(f"{path} is missing; run: hyperbole data fetch --data-dir {self.folder}")
        return read_lines(path)

    def _keys(self, *names: str) -> set[str]:
        return {key(line) for name in names for _, line in self.lines(f"mflag/{name}")}

    @cached_property
    def hypo(self) -> list[HypoRow]:
        """Split as mFLAG split it, so that the two can be compared."""
        test = self._keys("test_hyperbole.0", "test_hyperbole.1")
        dev = self._keys("valid_hyperbole.0", "valid_hyperbole.1")
        rows = []
        for number, line in self.lines("hypo")[1:]:
            hyperbole, paraphrase, use = [*(cell.strip() for cell in line.split("\t")), ""][:3]
            keys = {key(hyperbole), key(paraphrase)}
            split: Split = "test" if keys & test else "dev" if keys & dev else "train"
            rows.append(HypoRow(number, hyperbole, paraphrase, use, split))
        return rows

    @cached_property
    def clean81(self) -> list[HypoRow]:
        """The test rows that mFLAG did not train on."""
        seen = self._keys("train_hyperbole.1")
        return [row for row in self.hypo if row.split == "test" and key(row.hyperbole) not in seen]

    @cached_property
    def mflag(self) -> dict[int, str]:
        """mFLAG's published hyperbole for each test row, by HYPO's line, with the capitals that its input had lost."""
        names = ("test_hyperbole.0", "test_hyperbole.1", "literal2hyperbole.txt")
        outputs = {}
        for literal, hyperbole, output in zip(*(self.lines(f"mflag/{name}") for name in names), strict=True):
            outputs[key(literal[1])] = outputs[key(hyperbole[1])] = output[1]
        test = [row for row in self.hypo if row.split == "test"]
        found = ((row, outputs.get(key(row.hyperbole)) or outputs[key(row.paraphrase)]) for row in test)
        return {row.line: _with_capitals(output, row.paraphrase) for row, output in found}

    @cached_property
    def hypo_l(self) -> list[Labelled]:
        return [Labelled(number, row[0].strip(), row[1] == "1") for number, row in self._csv("hypo-l")]

    @cached_property
    def hypo_red(self) -> list[Labelled]:
        """Without its copy of HYPO. Many rows are insults: fit for the detector, never for the infiller."""
        hypo = {key(sentence) for row in self.hypo for sentence in (row.hyperbole, row.paraphrase)}
        rows = [(number, line.split("\t")) for number, line in self.lines("hypo-red")[1:]]
        return [Labelled(number, row[1].strip(), row[-1] == "1") for number, row in rows if key(row[1]) not in hypo]

    def _csv(self, name: str) -> list[tuple[int, list[str]]]:
        return [(number, next(csv.reader([line]))) for number, line in self.lines(name)[1:]]

    def sentences(self, source: str) -> dict[int, str]:
        """By line. For `hypo` and `fig-qa` these are the literal readings; `hypo-hyperbole` has HYPO's others."""
        if source not in self._sentences:
            self._sentences[source] = self._read_sentences(source)
        return self._sentences[source]

    def _read_sentences(self, source: str) -> dict[int, str]:
        match source:
            case "hypo":
                return {row.line: row.paraphrase for row in self.hypo}
            case "hypo-hyperbole":
                return {row.line: row.hyperbole for row in self.hypo}
            case "hypo-l":
                return {row.line: row.sentence for row in self.hypo_l}
            case "fig-qa":
                return {number: row[1 + int(row[3])].strip() for number, row in self._csv(source)}
        return {number: line.split("\t")[0].strip() for number, line in self.lines(source)}

    def sentence(self, reference: str) -> str:
        """The sentence at a reference such as `goemotions:17`."""
        source, _, line = reference.rpartition(":")
        try:
            return self.sentences(source)[int(line)]
        except (KeyError, ValueError):
            raise InputError(f"{self.folder} has no sentence at {reference}") from None

    def held_out(self) -> list[str]:
        """Every dev and test sentence."""
        sentences = [s for r in self.hypo if r.split != "train" for s in (r.hyperbole, r.paraphrase, r.literal_use)]
        for source in ("hypo-l", "common-voice", "goemotions"):
            sentences += [s for s in self.sentences(source).values() if split_of(s) != "train"]
        return sentences
