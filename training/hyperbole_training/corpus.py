"""The project's corpus, joined with public data and a user's pairs, and kept apart from dev and test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from hyperbole_engine.errors import InputError
from hyperbole_engine.files import read_lines
from hyperbole_engine.models.prompts import Mask
from hyperbole_engine.records import LEVELS, Level
from hyperbole_engine.text.slots import Pair

from .heldout import HeldOut
from .overstated import Labelled, Marked, RealDocument, read_labelled, read_marked
from .own import Own
from .pairs import diff_pair, read_pairs
from .public import PublicData, Split, key, split_of

CORPUS_MODULUS = 25  # 4% each for dev and test.
MAX_DIFF_WORDS = 7  # A longer difference between a HYPO hyperbole and its paraphrase is a new sentence, not a span.
FIGURE_LEVELS: tuple[Level, ...] = ("plain", "strong", "absurd")
OVERSTATED = ("claims", "sober", "everyday", "docs", "projects", "press")  # The last two are real documents.
_REFERENCE = re.compile(r"[a-z-]+:\d+")

Graded = tuple[Mask, Level, str, int]  # A candidate's replacement, and its grade.


class Message(NamedTuple):
    label: str  # As docs/labelling.md has them.
    text: str


@dataclass
class Material:
    """Sentences by what is known of them."""

    pairs: list[Pair] = field(default_factory=list)
    direct: list[Pair] = field(default_factory=list)  # Slot lines whose exaggerations need no wit to follow.
    sayings: list[Pair] = field(default_factory=list)  # Idioms and stock figures, each with its plain sense.
    real_pairs: list[Pair] = field(default_factory=list)  # A public literal sentence, with wordings added.
    real_hyperboles: list[Pair] = field(default_factory=list)  # A public hyperbole, with a plain wording.
    harmless: list[Pair] = field(default_factory=list)  # Everyday uses of words such as "died", for the detector.
    figures: list[Pair] = field(default_factory=list)  # Written for the bank: witty, and fit for many subjects.
    neutral: list[str] = field(default_factory=list)  # Nothing to exaggerate.
    sensitive: list[str] = field(default_factory=list)  # No place for exaggeration.


class Corpus:
    """Either source may be absent: `folder` is laid out as `training/corpus`, `data_dir` as `data fetch` fills it."""

    def __init__(self, folder: Path | None, data_dir: Path | None, own: Own | None = None) -> None:
        if folder and not (folder / "pairs").is_dir():
            raise InputError(f"{folder} is not a corpus folder: it has no pairs/")
        self.folder = folder
        self.public = PublicData(data_dir) if data_dir else None
        self.own = own or Own()
        self._documents: dict[str, RealDocument] = {}

    def files(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern)) if self.folder else []

    def sentences(self, pattern: str) -> list[str]:
        return [line for path in self.files(pattern) for _, line in read_lines(path)]

    @cached_property
    def _pairs(self) -> dict[str, Pair]:
        """By the key of the literal sentence, so that a repeated line counts once."""
        return {key(pair.sentences[0]): pair for path in self.files("pairs/*.txt") for pair in read_pairs(path)}

    def pairs(self, split: Split) -> list[Pair]:
        return [pair for literal, pair in self._pairs.items() if split_of(literal, CORPUS_MODULUS) == split]

    def sentence(self, reference: str) -> str:
        """A public sentence by its reference (`hypo:12`, a document's `name:40-95`), or ours, after `text:`."""
        if reference.startswith("text:"):
            return reference.removeprefix("text:")
        if not self.public:
            raise InputError(f"{reference} is a public sentence: pass --data-dir")
        if place := re.fullmatch(r"(.+):(\d+)-(\d+)", reference):
            return self.document(place[1]).marked(Labelled(place[1], int(place[2]), int(place[3]), ())).sentence
        return self.public.sentence(reference)

    def messages(self, pattern: str) -> list[Message]:
        """Lines of a label and a message, or a label and a public sentence's reference."""
        rows = (line.split("\t") for line in self.sentences(pattern))
        return [
            Message(label, self.sentence(text) if _REFERENCE.fullmatch(text) else text.replace("\\n", "\n"))
            for label, text in rows
            if self.public or not _REFERENCE.fullmatch(text)
        ]

    def labelled(self, name: str) -> list[Labelled]:
        """Sentences of real documents. There are none without the public data."""
        return [row for path in self.files(f"documents/{name}.tsv") if self.public for row in read_labelled(path)]

    def document(self, name: str) -> RealDocument:
        assert self.public
        if name not in self._documents:
            self._documents[name] = RealDocument(self.public.folder, name)
        return self._documents[name]

    def real(self, name: str) -> list[Marked]:
        return [self.document(row.document).marked(row) for row in self.labelled(name)]

    def overstated(self, name: str) -> list[Marked]:
        """To train on: a file of our own lines, or else of labels."""
        ours = [item for path in self.files(f"overstated/{name}.txt") for item in read_marked(path)]
        return [item for item in ours or self.real(f"train-{name}") if self.may_train(item.sentence)]

    @cached_property
    def _held_out(self) -> HeldOut:
        sentences = self.sentences("eval/*.txt") + [message.text for message in self.messages("eval/*.tsv")]
        sentences += [sentence for pair in self.pairs("dev") + self.pairs("test") for sentence in pair.sentences]
        sentences += [item.sentence for split in ("dev", "test") for item in self.real(split)]
        return HeldOut(sentences + (self.public.held_out() if self.public else []))

    def may_train(self, *sentences: str) -> bool:
        """Every training example passes through here."""
        return not any(map(self._held_out.repeats, sentences))

    @cached_property
    def training(self) -> Material:
        found = Material(
            pairs=self.pairs("train") + list(self.own.pairs),
            direct=[pair for path in self.files("direct/*.txt") for pair in read_pairs(path)],
            sayings=[pair for path in self.files("sayings/*.txt") for pair in read_pairs(path, ("plain", "strong"))],
            real_hyperboles=list(self._hypo_pairs()),
            harmless=[pair for path in self.files("harmless/*.txt") for pair in read_pairs(path)],
            figures=[pair for path in self.files("figures/*.txt") for pair in read_pairs(path, FIGURE_LEVELS)],
            neutral=self.sentences("neutral/*.txt"),
            sensitive=self.sentences("sensitive/*.txt"),
        )
        self._add_labels(found)
        real = found.real_pairs, found.real_hyperboles
        for pairs in (found.pairs, found.direct, found.sayings, found.harmless, found.figures, *real):
            pairs[:] = [pair for pair in pairs if self.may_train(*pair.sentences)]
        for sentences in (found.neutral, found.sensitive):
            sentences[:] = filter(self.may_train, sentences)
        return found

    def _rows(self, path: Path) -> Iterator[tuple[str, list[str]]]:
        """Each line's sentence and other cells. Public sentences are left out if there is no public data."""
        for _, line in read_lines(path):
            reference, *cells = line.split("\t")
            if self.public or reference.startswith("text:"):
                yield self.sentence(reference), cells

    def scores(self) -> list[tuple[str, float]]:
        """Sentences with the probability of hyperbole that other models gave them."""
        return [(text, float(score)) for path in self.files("scores/*.tsv") for text, (score,) in self._rows(path)]

    def graded(self, split: Split) -> list[Graded]:
        return [row for rows in self.rounds(split).values() for row in rows]

    def rounds(self, split: Split) -> dict[str, list[Graded]]:
        """Each file's graded candidates, by the name that a recipe's mix gives it: `graded-1` for `train-1.tsv`."""
        return {path.stem.replace(split, "graded"): self._grades(path) for path in self.files(f"grades/{split}*.tsv")}

    def _grades(self, path: Path) -> list[Graded]:
        return [
            (Mask(sentence, int(start), int(end)), cast(Level, level), replacement, int(grade))
            for sentence, (start, end, level, replacement, grade) in self._rows(path)
        ]

    def _hypo_pairs(self) -> Iterator[Pair]:
        for row in self.public.hypo if self.public else []:
            if row.split == "train" and key(row.paraphrase) != key(row.hyperbole):
                pair = diff_pair(row.paraphrase, row.hyperbole)
                if all(len(wording.split()) <= MAX_DIFF_WORDS for wording in pair.slots[0].values()):
                    yield pair

    def _add_labels(self, found: Material) -> None:
        for sentence, (label, *rest) in (row for path in self.files("labels/*.tsv") for row in self._rows(path)):
            if not rest:
                (found.sensitive if label == "sensitive" else found.neutral).append(sentence)
                continue
            mask, wordings = Mask(sentence, int(rest[0]), int(rest[1])), rest[2:]
            if label == "literal":
                found.real_pairs.append(Pair.around(mask, dict(zip(LEVELS, [mask.phrase, *wordings], strict=True))))
            else:
                found.real_hyperboles.append(Pair.around(mask, {"plain": wordings[0], "strong": mask.phrase}))
