"""Mending the words around a tone-down: articles, commas and capitals. The edit grows to take them in."""

import re
from collections.abc import Iterator

from ..models.prompts import Mask
from ..text.words import WORD

Fill = tuple[Mask, str]

_SAYS_AN = re.compile(
    r"(?!eu|one\b|once\b)[aeio8]|u(?![bcfrstv][aeiou]|ni[^nmd]|x\b|i\b)|hour|hon[eo]|heir|1[18](?!\d)"
)
_ARTICLE = re.compile(r"(?<![\w'’-])(?:an?|An?|AN) $")
_JOINT = r"(?:,? (?:and|or|yet|but|&) |, )"
_JOINT_BEFORE, _JOINT_AFTER = re.compile(rf"{_JOINT}$"), re.compile(_JOINT)
_LAST_WORD = re.compile(rf"(?<![\w'’-]){WORD.pattern}$")


def says_an(word: str) -> bool:
    if re.match(r"[A-Z]{2,3}(?![a-zA-Z]{2})|HTTP|HTML", word):  # It is spelt out.
        return word[0] in "AEFHILMNORSX"
    return bool(_SAYS_AN.match(word.lower()))


def opens(mask: Mask) -> bool:
    """Whether no word comes before it in the sentence."""
    return not any(map(str.isalnum, mask.left))


def with_article(mask: Mask, replacement: str) -> Fill:
    """Puts right an "a" or "an" just before the replacement."""
    article = _ARTICLE.search(mask.left)
    if not article or (len(article[0]) == 3) == says_an(replacement):
        return mask, replacement
    mended = article[0][0] + "n" * says_an(replacement)
    return Mask(mask.sentence, article.start(), mask.end), f"{mended} {replacement}"


def _gaps(mask: Mask) -> Iterator[Mask]:
    """What may go with the phrase: the comma or "and" that tied it to a list, or nothing more."""
    before, after = _JOINT_BEFORE.search(mask.left), _JOINT_AFTER.match(mask.right)
    ends_clause = not re.match(r" \w", mask.right)
    if after:
        yield Mask(mask.sentence, mask.start, mask.end + after.end() - 1)
    if before and after and before[0] == after[0] == ", ":  # An aside.
        yield Mask(mask.sentence, before.start(), mask.end + 1)
    if not (before and (after or ends_clause)) and not (after and (opens(mask) or _ARTICLE.search(mask.left))):
        yield mask
    if before:
        yield Mask(mask.sentence, before.start(), mask.end)


def _closed(gap: Mask) -> Iterator[Fill]:
    """The gap and the word after it become that word; or the same with the word before."""
    following = WORD.match(gap.right, 1) if gap.right[:1] == " " and not gap.left[-1:].isalnum() else None
    if following:
        word = following[0]
        if word.islower() and gap.phrase[0].isupper() and (opens(gap) or gap.left.endswith((": ", "- ", "– ", "— "))):
            word = word[0].upper() + word[1:]
        yield with_article(Mask(gap.sentence, gap.start, gap.end + following.end()), word)
    previous = _LAST_WORD.search(gap.left.removesuffix(" "))
    if previous and not _ARTICLE.search(gap.left) and not re.match(r"[\w-]", gap.right):
        yield Mask(gap.sentence, previous.start(), gap.end), previous[0]


def deletions(mask: Mask) -> list[Fill]:
    """The ways to do without a phrase, the likeliest first. Each keeps a word, so it can leave no markup empty."""
    return [fill for gap in _gaps(mask) for fill in _closed(gap)]


def mended(mask: Mask, replacement: str) -> list[Fill]:
    return [with_article(mask, replacement)] if replacement else deletions(mask)
