"""Rules that a rewrite must pass whatever the models think of it. They only ever remove or re-case one."""

import re
from itertools import pairwise

from ..models.prompts import Mask
from ..records import Level
from ..text.harm import GROUPS, HARMFUL, SLURS
from ..text.words import WORD, new_figures, words
from .seams import opens, says_an
from .truth import loses

# Not names that a reader could take for a fact about the writer's subject.
_LANDMARKS = frozenset(
    """earth moon sun mars jupiter saturn neptune pluto venus mercury milky way big bang arctic antarctic
    antarctica north south pole sahara desert everest mount himalayas alps atlantic pacific ocean siberia amazon
    nile niagara falls grand canyon eiffel tower great wall titanic olympic olympics olympian nobel prize oscar
    stone ice bronze age middle dark ages jurassic roman empire rome shakespeare shakespearean einstein
    herculean hercules richter fort knox christmas heaven hell god mother nature nasa guinness santa godzilla i
    i'm i'd i'll i've""".split()
)
# A round number that nobody would take for a count, or a count of things that cannot be counted.
_UNBELIEVABLE = re.compile(
    r"(?:^|\b(?:a|the|ten) )(?:\w+illion\b|(?:hundred|thousand)\b(?! (?:dollars|euros|bucks|percent|users|customers)))"
    r"|\b(?:lifetimes|centuries|millennia|ice ages|eternities|eons|tons?"
    r"|planets|oceans|galaxies|continents|time zones)\b"
)
_ONE_UNIT = re.compile(r"(?:(?:for|in|about|over|half) )?(?:an?|one) (?:hour|day|week|fortnight|month|year)")
_ANY_QUANTITY = re.compile(
    r"\b(?:an?|one) (?:second|minute|hour|day|week|month|year|decade|century|mile|metre|meter|foot|inch|pound|dollar)\b"
    r"|\bhalf an?\b|\b(?:dozens|hundreds|thousands|millions)\b"
)
_PAST = re.compile(r"\b(?:ago|back|before|since|when|in|at|during|earlier|yesterday|recently|once|last)\b")
_SPELLING = re.compile(r"[^\W_](?:[^\W_]|[ ,'-])*")
_ARTICLES = {"a", "an", "the"}
_INTENSIFIERS = frozenset("very really so quite too pretty extremely rather much a an the".split())


def _added(pattern: re.Pattern[str], mask: Mask, replacement: str) -> bool:
    """Whether the rewritten sentence has a match that the original lacks, across the seams too."""
    before = set(pattern.findall(" ".join(words(mask.sentence))))
    return any(found not in before for found in pattern.findall(" ".join(words(mask.fill(replacement)))))


def _starts(mask: Mask) -> bool:
    """Whether a capital here marks no name."""
    return opens(mask) or (mask.phrase[0].isupper() and mask.left.endswith((": ", "- ", "– ", "— ")))


def _in_a_title(mask: Mask) -> bool:
    """Whether the words are capitalised, in the sentence or in the label before its colon."""
    title = mask.sentence[: mask.end] + re.split(r":| [-–—] ", mask.right)[0]
    long = [word for word in WORD.findall(title) if len(word) > 3]
    return mask.phrase[0].isupper() and len(long) > 1 and not any(word.islower() for word in long)


def _names(mask: Mask, phrase: str) -> set[str]:
    """Capitalised words, apart from one that opens the sentence."""
    found = WORD.findall(phrase.replace("’", "'"))[_starts(mask) :]
    return {word.lower().removesuffix("'s") for word in found if word[0].isupper()}


def _invents(mask: Mask, level: Level, replacement: str) -> bool:
    known = {word.removesuffix("'s") for word in words(mask.sentence)} | {"i", "i'm", "i'd", "i'll", "i've"}
    names, figures = _names(mask, replacement) - known, new_figures(replacement, mask.sentence)
    if level == "plain":
        return bool(names or figures) or _added(_ANY_QUANTITY, mask, replacement)
    believable = figures and not _UNBELIEVABLE.search(" ".join(words(replacement) + words(mask.right)[:1]))
    return bool(names - _LANDMARKS or believable or _ONE_UNIT.fullmatch(replacement.lower()))


def _loses_a_fact(mask: Mask, level: Level, replacement: str) -> bool:
    if "ago" in words(mask.phrase) and not _PAST.search(replacement.lower()):
        return True
    # A name in an exaggeration is part of the figure; in a title or a shout, capitals mark no name.
    if (
        level == "plain"
        or _in_a_title(mask)
        or not any(word.islower() and len(word) > 3 for word in WORD.findall(mask.sentence))
    ):
        return False
    kept = {word.removesuffix("'s") for word in words(replacement)} | set(words(mask.phrase) if _shouted(mask) else ())
    return not _names(mask, mask.phrase) - _LANDMARKS <= kept


def _shouted(mask: Mask) -> bool:
    return mask.phrase.isupper() and len(mask.phrase) > 2 and not re.search(r"\d", mask.phrase)


def _breaks_a_seam(mask: Mask, level: Level, replacement: str) -> bool:
    """The article before a tone-down is mended afterwards."""
    new = words(replacement)
    before = words(mask.left)[-1:] if re.search(r"\w\s+$", mask.left) else []
    after = words(mask.right)[:1] if re.match(r"\s+\w", mask.right) else []
    if before == new[:1] or after == new[-1:] or (before and {before[0], new[0]} <= _ARTICLES):
        return True
    if new[-1] in _ARTICLES and (not after or after[0] in _ARTICLES):
        return True
    seams = pairwise((before if level != "plain" else []) + new + after)
    return any(article in ("a", "an") and (article == "an") != says_an(word) for article, word in seams)


def fault(mask: Mask, level: Level, replacement: str) -> str | None:
    """Why the replacement may not be offered, or None. Only a tone-down may be empty."""
    if level == "plain" and ((lost := loses(mask, replacement)) or not replacement):
        return lost
    if _shouted(mask) or _in_a_title(mask):
        replacement = replacement.lower()
    if not _SPELLING.fullmatch(replacement) or not (replacement[-1].isalnum() or replacement.endswith("s'")):
        return "not a phrase"
    new, old = set(words(replacement)), set(words(mask.phrase))
    if words(replacement) == words(mask.phrase) or (level != "plain" and new - old <= _INTENSIFIERS):
        return "no change"
    if any(_added(pattern, mask, replacement) for pattern in (SLURS, HARMFUL, GROUPS)):
        return "harmful"
    if _invents(mask, level, replacement):
        return "invents a name or figure"
    if _loses_a_fact(mask, level, replacement):
        return "loses a fact"
    return "broken seam" if _breaks_a_seam(mask, level, replacement) else None


def in_style(mask: Mask, replacement: str) -> str:
    """With the writer's capitals and apostrophes."""
    if "’" in mask.sentence:
        replacement = replacement.replace("'", "’")
    if _shouted(mask):
        return replacement.upper()
    if _in_a_title(mask):
        replacement = re.sub(r"(?<![\w'’])[a-z](?=\w{3}|\w*$)", lambda first: first[0].upper(), replacement)
    if not _starts(mask) or re.match(r"I\b", replacement):
        return replacement
    return (replacement[0].upper() if mask.phrase[0].isupper() else replacement[0].lower()) + replacement[1:]
