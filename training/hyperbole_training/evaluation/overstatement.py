"""What `check` finds in real documents, beside a word list; and what toning down keeps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from hyperbole_engine import Engine
from hyperbole_engine.document import Document
from hyperbole_engine.flags import Flag, Policy, flags
from hyperbole_engine.text.exempt import quotation_marks, within
from hyperbole_engine.text.words import contains, words

from ..corpus import OVERSTATED, Corpus
from ..overstated import Labelled
from ..public import Split
from .statistics import share

LISTED_WORDS = 3  # The longest phrase on the word list.

Read = tuple[Document, list[Labelled]]


def _is_quoted(document: Document, row: Labelled) -> bool:
    """Whether it is all inside a quotation or, if it has marks, whether they are. `check` leaves those alone."""
    paragraph = next(document.judged(row.start + 1, row.start + 1)).sentence.paragraph
    offsets = [mark.start for mark in row.marks] or [row.start + 1, row.end - 2]
    return all(within(quotation_marks(paragraph.text), paragraph.from_source(offset)) for offset in offsets)


def read_documents(engine: Engine, corpus: Corpus, split: Split) -> list[Read]:
    """Each is parsed whole, and read as far as it is labelled."""
    found = []
    for name, group in groupby(corpus.labelled(split), key=lambda row: row.document):
        rows, document = list(group), engine.open(corpus.document(name).source, "markdown")
        document.read(document.passages(rows[0].start, rows[-1].end, split=True))
        found.append((document, [row for row in rows if not _is_quoted(document, row)]))
    return found


def findings(documents: Sequence[Read]) -> Iterator[tuple[Labelled, list[Flag]]]:
    for document, rows in documents:
        found = flags(document, Policy("hyperbole"))
        yield from ((row, [flag for flag in found if row.start <= flag.start < row.end]) for row in rows)


def _phrases(text: str) -> set[str]:
    found = words(text)
    return {" ".join(found[start : start + size]) for size in range(1, LISTED_WORDS + 1) for start in range(len(found))}


def word_list(corpus: Corpus) -> set[str]:
    """From the training data: phrases that were marked twice or more, and lie in a mark in half of their sentences."""
    marked, inside, seen = Counter[str](), Counter[str](), Counter[str]()
    for item in (item for name in OVERSTATED for item in corpus.overstated(name)):
        marked.update(" ".join(words(mask.phrase)) for mask in item.masks)
        inside.update(set().union(*(_phrases(mask.phrase) for mask in item.masks)))
        seen.update(_phrases(item.sentence))
    return {phrase for phrase, count in marked.items() if count >= 2 and 2 * inside[phrase] >= seen[phrase] > 0}


def by_sentence(rows: Sequence[Labelled], flagged: Sequence[bool], sober: set[str]) -> dict[str, Any]:
    both = list(zip(rows, flagged, strict=True))
    return {
        "recall": share([hit for row, hit in both if row.marks]),
        "precision": share([bool(row.marks) for row, hit in both if hit]),
        "false_alarms_in_sober_prose": share([hit for row, hit in both if row.document in sober and not row.marks]),
    }


def _loses(engine: Engine, line: str) -> list[bool]:
    """For each tone-down of a line, whether it lacks something that the line has in brackets."""
    offers = engine.suggest(re.sub(r"[\[\]]", "", line), "plain").suggestions
    return [not all(contains(offer.text, kept) for kept in re.findall(r"\[(.*?)\]", line)) for offer in offers]


def overstatement_report(engine: Engine, corpus: Corpus, split: Split) -> dict[str, Any]:
    found = list(findings(read_documents(engine, corpus, split)))
    rows, sober, listed = [row for row, _ in found], set(corpus.sentences("documents/sober.txt")), word_list(corpus)
    texts = [corpus.document(row.document).marked(row).sentence for row in rows]
    matched = [
        [flag.span.category == mark.category for flag in hits if flag.start < mark.end and mark.start < flag.end]
        for row, hits in found
        for mark in row.marks
    ]
    facts = [_loses(engine, line) for line in corpus.sentences(f"eval/facts-{split}.txt")]
    return {
        "check": by_sentence(rows, [bool(hits) for _, hits in found], sober),
        "word_list": by_sentence(rows, [bool(listed & _phrases(text)) for text in texts], sober),
        "places_found": share([bool(matches) for matches in matched]),
        "same_category": share([matches[0] for matches in matched if matches]),
        "facts": {
            "toned_down": share([bool(lost) for lost in facts]),
            "lost_by_any": share([any(lost) for lost in facts]),
        },
    }
