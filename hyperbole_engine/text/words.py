"""What counts as a word, and as a figure or a name."""

import re

_LETTERS = r"[\w\u0300-\u036f]+"
WORD = re.compile(rf"[$€£]?{_LETTERS}(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTERS})*%?")

FUNCTION_WORDS = frozenset(
    """a an the of to in on at by for with from into as like than so and or is are was were be been am has have had
    my your his her its our their me you him it us them this that own enough more most""".split()
)

_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|million|billion)\b"
)


def words(text: str) -> list[str]:
    """Lower-cased, with straight apostrophes."""
    return WORD.findall(text.lower().replace("’", "'"))


def new_figures(replacement: str, source: str) -> list[str]:
    """The numbers in `replacement` that `source` does not have."""
    known = set(words(source))
    return [word for word in words(replacement) if _NUMBER.search(word) and word not in known]


def content_words(text: str) -> set[str]:
    """Cut to five letters, so that most forms of a word count as one."""
    return {word[:5] for word in re.split(r"[\s-]", " ".join(words(text))) if word not in FUNCTION_WORDS}


def contains(text: str, phrase: str) -> bool:
    """Word for word, whatever the case and punctuation."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
