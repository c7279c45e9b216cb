"""A paragraph of prose, and the way back from it to the document that it came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from .edits import Edit

Role = Literal["text", "wrap", "fixed"]
PLACEHOLDER = "it"  # What the models read in place of code, maths or an address.

# Never prose, in any format: URLs, mail addresses, paths, file names, identifiers, mentions, channels, :emoji:,
# and the tags of templates.
_NOT_PROSE = re.compile(
    r"""(?<![\w+.-])(?:
        (?:[a-zA-Z][a-zA-Z0-9+.-]{0,15}://|www\.|mailto:)[^\s<>]*[^\s<>.,;:!?)\]'"”’]
      | [\w.+-]{0,64}@[\w-]+(?:\.[\w-]+)*
      | \#[\w-]+
      | (?:[~.]{0,2}/[\w.-]*\w)+
      | [\w-][\w./-]{0,200}\.(?:com|org|net|io|dev|edu|gov|co|md|txt|py|js|ts|json|toml|ya?ml|html|pdf)\b
        (?:/[^\s<>]*\w)?
      | [^\W_]+_\w+
    ) | (?<!\d)(?::[a-z0-9_+-]{1,60}:(?!//))+ | \{[{%][^{}]{0,300}[}%]\}""",
    re.VERBOSE,
)
_ORDINARY = re.compile(r"(?:[^\W_]|[\u0300-\u036f \xa0,'’!?%$€£&–—…]|[.:/-](?![.:/-]))+")
_MIGHT_NOT_BE_PROSE = re.compile(r"[@#/_:{]|\.\w")


class Piece(NamedTuple):
    """`text` stands for `source[start:end]`.

    A `text` piece is the source itself. A `wrap` is a line break inside a sentence, with any indent or
    quote marks. A `fixed` piece may be read but never rewritten. Markup lies between pieces.
    """

    start: int
    end: int
    text: str
    role: Role = "text"


def split_out(source: str, start: int, end: int, pattern: re.Pattern[str]) -> list[Piece]:
    """The pieces of `source[start:end]`, with each match of `pattern` a placeholder, or left out if it is `markup`."""
    pieces, at = [], start
    for match in pattern.finditer(source[start:end]):
        left, right = start + match.start(), start + match.end()
        stand_in = "" if match.lastgroup == "markup" else PLACEHOLDER
        pieces += [Piece(at, left, source[at:left]), Piece(left, right, stand_in, "fixed")]
        at = right
    return [piece for piece in (*pieces, Piece(at, end, source[at:end])) if piece.text]


def _protected(source: str, pieces: Iterable[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        if joined and piece.role == joined[-1].role == "text" and piece.start == joined[-1].end:
            joined[-1] = Piece(joined[-1].start, piece.end, "")
        else:
            joined.append(piece)
    result = []
    for piece in joined:
        if piece.role != "text":
            result.append(piece)
        elif _MIGHT_NOT_BE_PROSE.search(source, piece.start, piece.end):
            result += split_out(source, piece.start, piece.end, _NOT_PROSE)
        else:
            result.append(Piece(piece.start, piece.end, source[piece.start : piece.end]))
    return result


class Paragraph:
    """`text` is what the models read. `quoted` marks someone else's words, which are never flagged."""

    def __init__(
        self, source: str, pieces: list[Piece], escape: Callable[[str], str] = str, quoted: bool = False
    ) -> None:
        self.start, self.end, self.quoted = pieces[0].start, pieces[-1].end, quoted
        self._source, self._raw, self._escape = source, pieces, escape

    @cached_property
    def pieces(self) -> list[Piece]:
        return _protected(self._source, self._raw)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate((len(piece.text) for piece in self.pieces), initial=0))

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def _covering(self, start: int, end: int) -> range:
        return range(bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end))

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of `text`, not empty, lies in the document."""
        covering = self._covering(start, end)
        first, last = self.pieces[covering[0]], self.pieces[covering[-1]]
        left = first.start + (start - self._offsets[covering[0]] if first.role == "text" else 0)
        return left, last.start + end - self._offsets[covering[-1]] if last.role == "text" else last.end

    def from_source(self, offset: int) -> int:
        """The nearest place in `text`."""
        index = max(0, bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1)
        piece = self.pieces[index]
        inside = len(piece.text) if offset >= piece.end else max(0, offset - piece.start) * (piece.role == "text")
        return self._offsets[index] + inside

    def written(self, start: int, end: int, code: bool = True) -> str:
        """A range of `text` with what each placeholder stands for or, without `code`, with nothing in its place."""
        parts = []
        for i in self._covering(start, end):
            piece, at = self.pieces[i], self._offsets[i]
            if piece.role == "fixed" and piece.text == PLACEHOLDER:
                parts.append(" ".join(self._source[piece.start : piece.end].split()) if code else "")
            else:
                parts.append(piece.text[max(0, start - at) : end - at])
        return "".join(parts)

    def editable(self, start: int, end: int) -> bool:
        """Whether the range holds nothing but words, ordinary punctuation and at most one line break."""
        pieces = [self.pieces[i] for i in self._covering(start, end)]
        roles = [piece.role for piece in pieces]
        unbroken = all(a.end == b.start for a, b in pairwise(pieces))
        return (
            unbroken
            and roles in (["text"], ["text", "wrap", "text"])
            and bool(_ORDINARY.fullmatch(self.text, start, end))
        )

    def edit(self, start: int, end: int, replacement: str) -> Edit | None:
        """The change to the document that replaces a range of `text`, or None if none would be safe."""
        if not self.editable(start, end) or not (
            _ORDINARY.fullmatch(replacement) and replacement == replacement.strip()
        ):
            return None
        left, right = self.to_source(start, end)
        first, *rest = (self.pieces[i] for i in self._covering(start, end))
        text = self._escape(replacement)
        if not rest:
            return Edit(left, right, text)
        # The line break stays: inside the new phrase, about where it was, or else in place of a space beside it.
        wrap, last = self._source[rest[0].start : rest[0].end], rest[1]
        if spaces := [space.start() for space in re.finditer(r" (?=[^\W\d_])", text)]:
            at = min(spaces, key=lambda space: abs(space - (first.end - left)))
            return Edit(left, right, text[:at] + wrap + text[at + 1 :])
        if self._source[first.start : left].strip() and self._source[left - 1] == " " and text[0].isalpha():
            return Edit(left - 1, right, wrap + text)
        if re.match(r" [^\W\d_]", self._source[right : last.end]):
            return Edit(left, right + 1, text + wrap)
        return None


def structure(source: str, paragraphs: Iterable[Paragraph]) -> str:
    """All of a document that is not editable prose, in order. No edit may change it."""
    parts, at = [], 0
    for paragraph in paragraphs:
        for piece in paragraph.pieces:
            if piece.role == "text":
                parts.append(source[at : piece.start])
                at = piece.end
        parts.append(">" if paragraph.quoted else "")
    return "".join([*parts, source[at:]])
