"""Figures of speech to retrieve: the shipped bank's, and a writer's own."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast

from .errors import InputError
from .files import read_lines
from .models.prompts import Mask
from .records import Level
from .text.slots import Pair, parse_slots
from .text.words import DEGREE, content_words, words

WITTY = 3  # The top grade.
MAX_OWN_BYTES = 1_000_000

_BEFORE = {
    "determiner": "a an the this that these those my your his her its our their some such any no",
    "be": "is are was were be been being am i'm it's that's he's she's you're they're we're "
    "im its thats seems looks feels sounds",
    "subject": "i we you they",
    "third": "he she it who",
    "modal": "to will would could should can must might don't didn't i'd i'll",
}
_AFTER = {
    "object": "a an the this that these those my your his her its our their it you me him them us i we he she they how",
    "aside": "and but or so because if when though as now today too lol here there in on",
    **{word: word for word in "to for of at with about than enough".split()},
}
_CLASSES = [{word: name for name, listed in side.items() for word in listed.split()} for side in (_BEFORE, _AFTER)]


class Frame(NamedTuple):
    """The sorts of word on each side of a phrase. They tell "a *good* day" from "it is *good*" and "*good* at it"."""

    before: str
    after: str

    @classmethod
    def of(cls, mask: Mask) -> "Frame":
        before = words(mask.left[-30:])[-1:] if re.search(r"\w\s+$", mask.left[-30:]) else []
        after = words(mask.right[:30])[:1] if re.match(r"\s+\w", mask.right) else []
        following = _CLASSES[1].get(after[0], "word") if after else "end"
        return cls(_CLASSES[0].get(before[0], "word") if before else "start", following.replace("aside", "end"))


def core(phrase: str) -> str:
    """What is exaggerated, without its degree."""
    return DEGREE.sub("", " ".join(words(phrase)))


class Figure(NamedTuple):
    core: str
    opposites: str  # Cores that point the other way, joined by "|". Their vectors are as near as a synonym's.
    frame: Frame
    level: Level
    wit: int  # 2 or 3, graded once.
    general: bool  # Whether it was written to suit any subject.
    wording: str
    subject: str  # The content words of the sentence that it was written for.


def figures_of(pair: Pair) -> Iterator[Figure]:
    for mask, slot in zip(pair.at("plain"), pair.slots, strict=True):
        subject = " ".join(sorted(content_words(f"{mask.left} {mask.right}")))
        for level, wording in slot.items():
            if level != "plain":
                yield Figure(core(mask.phrase), "", Frame.of(mask), level, WITTY, True, wording, subject)


def write_bank(path: Path, figures: Iterable[Figure]) -> None:
    rows = ([f.core, f.opposites, *f.frame, f.level, f.wit, int(f.general), f.wording, f.subject] for f in figures)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8", newline="\n")


def read_bank(path: Path) -> dict[str, list[str]]:
    """The lines of each core. A request needs few, so they are parsed only then."""
    by_core: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        by_core.setdefault(line.partition("\t")[0], []).append(line)
    return by_core


def parse_figure(line: str) -> Figure:
    what, opposites, before, after, level, wit, general, wording, subject = line.split("\t")
    return Figure(what, opposites, Frame(before, after), cast(Level, level), int(wit), general == "1", wording, subject)


def read_own(path: Path) -> tuple[tuple[Figure, ...], list[str]]:
    """The figures in a file of slot lines, and what is wrong with each line that has none."""
    if not path.is_file() or path.stat().st_size > MAX_OWN_BYTES:
        return (), [f"{path}: not a file of figures, of at most {MAX_OWN_BYTES:,} bytes"]
    figures, problems = list[Figure](), []
    try:
        lines = read_lines(path)
    except InputError as error:
        return (), [str(error)]
    for number, line in lines:
        try:
            figures += [] if line.startswith("# ") else figures_of(parse_slots(line))
        except ValueError as error:
            problems.append(f"{path}:{number}: {error}")
    return tuple(figures), problems


def load_own(paths: Iterable[str | PathLike[str]]) -> tuple[Figure, ...]:
    """Raises InputError with every bad line."""
    read = [read_own(Path(path)) for path in paths]
    if problems := [problem for _, found in read for problem in found]:
        raise InputError("\n".join(problems))
    return tuple(figure for figures, _ in read for figure in figures)
