"""What a tone-down must keep, whatever the models think of it: figures, comparisons, clauses, emoji and refusals."""

import re

from ..models.prompts import Mask
from ..text.words import CLAUSE_BREAK, contains, figures, words

# Numbers that are only ever rhetoric. Any other may be true, however large.
_RHETORIC = re.compile(
    r"\b(?:an? (?:hundred |thousand )?(?:hundred|thousand|\w+illion)|one in a \w+"
    r"|(?:\w+|\d+) (?:lifetimes|eternities|ice ages)"
    r"|(?:hundred|thousand|\w+illion)s)\b|\b1[01]0%(?! (?:of|(?:\w+ )?coverage)\b)|^(?:hundred|thousand|\w+illion)\b"
)
_COMPARATIVE = r"(?:(?!(?:ever|never|over|under|after|other|power|super|together|whatever)\b)\w+er|more|less|worse)"
_MULTIPLIED = re.compile(rf"(?:\btimes|\dx|\w+ly|\b(?:way|far|much|miles|years|magnitude)) ({_COMPARATIVE})\b(.*)")
_NEGATIVE = re.compile(r"\b(?:never|not|no|none|nothing|nobody|cannot|wont|dont|cant|refuse\w*)\b|n't\b")
_REFUSES = re.compile(
    r"\b(?:will|would|shall|won't|wouldn't|wont|going to|gonna|am not|i'm not|we're not)\b|'ll\b|'d\b"
    r"|\b(?:never|not) (?:in|for|on|even|if|ever|once|again|a chance)\b|\bno (?:way|chance)\b"
)
_REFUSING_IDIOM = re.compile(r"dead body|pigs (?:\w+ )?fly|hell freezes|rather (?:die|eat)|\bsooner \w+|in your dreams")
_HEDGE = re.compile(
    r"\b(?:probably|maybe|perhaps|possibly|(?:un)?likely|might|may|doubt\w*|rarely|seldom|hardly|barely|often|usually|much"
    r"|little|few|soon|while|long|quite|rather|fairly|somewhat|really|very|easily|readily|yet|now|hope|expect|think|sure)\b"
)


def _flat(text: str) -> str:
    return " ".join(words(text))


def _loses_a_figure(mask: Mask, replacement: str) -> bool:
    phrase = _flat(mask.phrase)
    # The article of "a million" may lie outside the phrase, as may the "93" of "93 million".
    counted = bool(figures(" ".join(words(mask.left)[-1:])))
    rest = phrase if counted else _RHETORIC.sub("", f"{phrase} {_flat(mask.right)}")
    true = set(figures(rest)) & set(figures(phrase))
    return not true <= set(words(replacement)) or (counted and not contains(replacement, phrase.partition(" ")[0]))


def _loses_a_comparison(mask: Mask, replacement: str) -> bool:
    compares = re.search(rf"\b{_COMPARATIVE}\b", _flat(replacement))
    if match := _MULTIPLIED.search(_flat(mask.phrase)):
        return not compares or ("than" in match[2] and not contains(replacement, match[2]))
    before_than = words(mask.right)[:1] == ["than"] and re.search(rf"\b{_COMPARATIVE}\b", _flat(mask.phrase))
    return bool(before_than) and not compares


def _weakens_a_refusal(mask: Mask, replacement: str) -> bool:
    before, after = _flat(mask.sentence), _flat(mask.fill(replacement))
    idiom = _REFUSING_IDIOM.search(_flat(mask.phrase))
    if not idiom and not (_NEGATIVE.search(before) and _REFUSES.search(before)):
        return False
    negatives = len(_NEGATIVE.findall(after))
    if not negatives or (not idiom and negatives > len(_NEGATIVE.findall(before))):
        return True
    near = idiom or _NEGATIVE.search(_flat(re.split(r"[,;:]", mask.left)[-1] + mask.phrase))
    return bool(near and set(_HEDGE.findall(_flat(replacement))) - set(_HEDGE.findall(_flat(mask.phrase))))


def loses(mask: Mask, replacement: str) -> str | None:
    """What would be lost, or None. An empty replacement deletes the phrase."""
    if CLAUSE_BREAK.search(mask.phrase):
        return "loses a clause or a symbol"
    if _loses_a_figure(mask, replacement):
        return "loses a figure"
    if _loses_a_comparison(mask, replacement):
        return "loses a comparison"
    deletes_a_negative = not replacement and re.match(r"(?:never|not|no) ", _flat(mask.phrase) + " ")
    return "weakens a refusal" if deletes_a_negative or _weakens_a_refusal(mask, replacement) else None
