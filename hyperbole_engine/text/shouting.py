"""Capitals that shout, and marks that pile up. Acronyms, constants and the keywords of specifications stay."""

import re
from collections.abc import Callable, Iterator

from .words import WORD

_PILE = re.compile(r"(?<=[\w)\"”'’])[!?]{2,}+(?![\w\[(])")
# In capitals these are always shouted, and they show that their neighbours are too.
_EMPHATIC = frozenset(
    """nobody anybody everybody somebody anyone everyone someone anything everything nothing anywhere
    everywhere nowhere never ever always again still very really so too way why what how this that the you
    your my we is are was were am been have has did does don't doesn't didn't can't cannot won't isn't
    aren't wasn't please absolutely totally completely literally seriously actually entire whole every
    single huge worst best hate love twice stop enough finally just not no now today only even do much""".split()
)
# Common words that are also names, verbs of a protocol or of SQL, or labels.
_ALSO_NAMES = frozenset(
    """us it who ok am pm rest get post put patch delete head options select insert update create drop join
    where from set null true false none error warn warning info debug note todo tip path home ram arm cap
    led pin sum max min must shall should may required recommended optional and or sat act""".split()
)
_KEYWORD = re.compile(
    r"\b(?:MUST|SHALL|SHOULD|IS) NOT\b(?! [A-Z]{2,}\b(?<!NULL))|\bNOT (?:NULL|IN|RECOMMENDED)\b|\d ?AM\b"
)
_ALSO_CODES = {"no", "do", "am", "is", "are", "so", "my"}
_NOTICE = re.compile(r"DO NOT EDIT|WARRANT|LIABLE|LIABILITY|AS IS")  # Tools, or the law, want these in capitals.


def _shouted(sentence: str, is_word: Callable[[str], bool]) -> Iterator[re.Match[str]]:
    found = list(WORD.finditer(sentence))
    capitals = [word[0].isupper() and not re.search(r"[\d_]", word[0]) for word in found]
    lowered = [word[0].lower().replace("’", "'") for word in found]
    keywords = [match.span() for match in _KEYWORD.finditer(sentence)]
    capitals = [
        upper and not any(a <= word.start() < b for a, b in keywords)
        for upper, word in zip(capitals, found, strict=True)
    ]
    emphatic = [upper and word in _EMPHATIC for upper, word in zip(capitals, lowered, strict=True)]
    alone = sum(capitals) == 1 and {word for upper, word in zip(emphatic, lowered, strict=True) if upper} <= _ALSO_CODES
    if _NOTICE.search(sentence) or ((alone or not any(emphatic)) and "!" not in sentence):
        return
    for i, word in enumerate(found):
        among_shouts = any(emphatic[max(0, i - 2) : i + 3]) and sum(capitals[max(0, i - 2) : i + 3]) > 2
        common = among_shouts if lowered[i] in _ALSO_NAMES or len(word[0]) == 1 else is_word(lowered[i])
        if capitals[i] and word[0] != "I" and (emphatic[i] or common):
            yield word


def calmed(sentence: str, is_word: Callable[[str], bool]) -> Iterator[tuple[int, int, str]]:
    """Ranges with their calmer text. `is_word` tells "broken" from "api"."""
    for word in _shouted(sentence, is_word):
        opens = not any(map(str.isalnum, sentence[: word.start()])) or re.match("I['’]", word[0])
        if (calm := word[0].capitalize() if opens else word[0].lower()) != word[0]:
            yield *word.span(), calm
    for pile in _PILE.finditer(sentence):
        yield *pile.span(), "?" if "?" in pile[0] else "!"
