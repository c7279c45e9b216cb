"""Changes to a text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def applied(source: str, edits: Iterable[Edit]) -> str:
    """They must not overlap."""
    parts, at = [], 0
    for edit in sorted(edits):
        parts += [source[at : edit.start], edit.text]
        at = edit.end
    return "".join([*parts, source[at:]])


def composed(first: Sequence[Edit], second: Sequence[Edit], between: str) -> list[Edit]:
    """Edits of a text, and then of the result (`between`), as edits of the text. Those that touch become one."""
    ranges, shift = [], 0  # In `between`: start, end, by how much `first` had grown it, and any edit of `second`.
    for edit in sorted(first):
        growth = len(edit.text) - (edit.end - edit.start)
        ranges.append((edit.start + shift, edit.end + shift + growth, growth, list[Edit]()))
        shift += growth
    groups: list[tuple[int, int, int, list[Edit]]] = []
    for start, end, growth, later in sorted(ranges + [(edit.start, edit.end, 0, [edit]) for edit in second]):
        if groups and start <= groups[-1][1]:
            left, right, grown, earlier = groups.pop()
            start, end, growth, later = left, max(end, right), growth + grown, earlier + later
        groups.append((start, end, growth, later))
    result, shift = [], 0
    for start, end, growth, later in groups:
        text = applied(between[start:end], (Edit(edit.start - start, edit.end - start, edit.text) for edit in later))
        result.append(Edit(start - shift, end - shift - growth, text))
        shift += growth
    return result
