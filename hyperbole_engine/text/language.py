"""Whether a sentence is in English."""

from collections.abc import Callable

from .words import words

# Common in English and in no other language of the Latin alphabet.
_MARKERS = frozenset(
    """the and with this that these those you your they their them have had were been would could should which what
    she his its it's i'm don't from very there when about""".split()
)
MARGIN = 12  # Log-odds by which another language must lead. Short English sentences score up to about 11.
KNOWN = 0.9  # With this share of their letters in common English words, 2 in 1,000 foreign sentences pass.


def is_english(sentence: str, is_common: Callable[[str], bool]) -> bool:
    found = words(sentence)
    if sum(word in _MARKERS for word in found) * 8 >= len(found):
        return True
    stems = [max(word.split("'"), key=len) for word in found]
    if sum(map(len, filter(is_common, stems))) >= KNOWN * sum(map(len, stems)):
        return True
    import py3langid  # Its model takes half a second and 86 MB, and most sentences never need it.

    ranking = py3langid.rank(" ".join(found))
    return bool(ranking[0][1] - dict(ranking)["en"] < MARGIN)
