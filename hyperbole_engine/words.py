"""What counts as a word, and as a figure or a name."""

import re

_LETTERS = r"[\w\u0300-\u036f]+"
WORD = re.compile(rf"[$€£]?{_LETTERS}(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTERS})*%?")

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
