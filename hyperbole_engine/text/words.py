"""What counts as a word, and as a figure or a name."""

import re
from collections.abc import Iterable, Iterator

_LETTERS = r"[\w\u0300-\u036f]+"
WORD = re.compile(rf"[$€£]?{_LETTERS}(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTERS})*%?")

FUNCTION_WORDS = frozenset(
    """a an the of to in on at by for with from into as like than so and or is are was were be been am has have had
    my your his her its our their me you him it us them this that own enough more most""".split()
)

DEGREE = re.compile(r"\b(?:very|really|so|quite|too|pretty|rather|fairly|a bit|super|kinda|way|such) (?=\w)")
# Where one statement ends and another starts, or a symbol such as an emoji stands.
CLAUSE_BREAK = re.compile(
    r",? (?:and|but|because|while|although) (?=(?:I|i|we|you|he|she|it|they|is|are|was|were)\b)"
    r"|[;\u2190-\u2bff\U0001f000-\U0001faff]"
)

_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|million|billion)\b"
)


def folded(text: str) -> str:
    """In lower case, with straight apostrophes."""
    return text.lower().replace("’", "'")


def words(text: str) -> list[str]:
    return WORD.findall(folded(text))


def figures(text: str) -> list[str]:
    """Numbers, in digits or in words."""
    return [word for word in words(text) if _NUMBER.search(word)]


def new_figures(replacement: str, source: str) -> list[str]:
    """The numbers in `replacement` that `source` does not have."""
    known = set(words(source))
    return [word for word in figures(replacement) if word not in known]


def content_words(text: str) -> set[str]:
    """Cut to five letters, so that most forms of a word count as one."""
    return {word[:5] for word in re.split(r"[\s-]", " ".join(words(text))) if word not in FUNCTION_WORDS}


def contains(text: str, phrase: str) -> bool:
    """Word for word, whatever the case and punctuation."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


def occurrences(text: str, phrases: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The ranges of `text` that are one of the phrases, whatever the case, spacing and hyphens."""
    lowered = text.lower()
    for phrase in phrases:
        parts = re.findall(r"[^\s'’-]+", phrase)
        if parts and parts[0].lower() in lowered:
            pattern = r"[\s'’-]+".join(map(re.escape, parts))
            yield from (match.span() for match in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE))
