"""Markdown, by pulldown-cmark: CommonMark with GitHub's extensions, front matter and maths."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from ..prose import PLACEHOLDER, Paragraph, Piece

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
    | Options.ENABLE_WIKILINKS
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
_HIDDEN = {"CodeBlock", "HtmlBlock", "Image"}
_OBJECTS = {"Code", "InlineMath", "DisplayMath"}
_FREE_LINKS = {"Inline", "Reference"}  # The text of any other link is also its target.
# The parser's own option would also take any prose between two rules for front matter.
_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*[\r\n].*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z))?", re.DOTALL
)
_HTML_NOT_PROSE = re.compile(r"<(/?)(?:code|kbd|samp|var|tt|pre|script|style|math|q)\b", re.IGNORECASE)


def escape(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|$~&#]", r"\\\g<0>", text)
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)])(?= |$)", r"\1\\\2", text)  # It may land at the start of a line.


def _ascii_twin(source: str) -> str:
    """The same structure in one byte a character, so that the parser's offsets are ours."""
    twin = re.sub(r"\r(?!\n)", "\n", source)
    return re.sub(r"[^\x01-\x7f]", lambda match: "x" if match[0].isalnum() else "?", twin)


def _unpack(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


class _Context(NamedTuple):
    """What the open tags make of their text."""

    hidden: bool = False
    fixed: bool = False
    quoted: bool = False

    def within(self, tag: str, detail: Any) -> "_Context":
        is_its_target = tag == "Link" and _unpack(detail["link_type"])[0] not in _FREE_LINKS
        quotes = tag == "BlockQuote" and not detail  # An alert, such as > [!NOTE], is in the writer's own words.
        return _Context(self.hidden or tag in _HIDDEN, self.fixed or is_its_target, self.quoted or quotes)


class _Inline:
    """The pieces of one paragraph, from the parser's events."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.pieces: list[Piece] = []
        self._in_html = self._in_maths = self._wrapped = False

    def reach(self, start: int) -> None:
        """A wrap runs from the last word to whatever starts the next line."""
        if self._wrapped:
            end = start - (self.source[start - 1] == "\\")
            self.pieces[-1] = self.pieces[-1]._replace(end=max(self.pieces[-1].end, end))
        self._wrapped = False

    def add(self, kind: str, value: Any, start: int, end: int, fixed: bool) -> None:
        if kind == "InlineHtml" and (html := _HTML_NOT_PROSE.match(value)):
            self._in_html = not html[1]
        elif kind in _OBJECTS or (kind == "Text" and (self._in_html or (fixed and "://" in value))):
            self.pieces.append(Piece(start, end, PLACEHOLDER, "fixed"))
        elif kind == "Text" and value:
            self._text(value, start, end, fixed)
        elif kind == "SoftBreak" and self.pieces:
            self.pieces.append(Piece(start, end, " ", "wrap"))
            self._wrapped = True
        elif kind == "HardBreak" or (kind == "InlineHtml" and value.lower().startswith("<br")):
            self.pieces.append(Piece(start, end, " ", "fixed"))

    def _text(self, value: str, start: int, end: int, fixed: bool) -> None:
        if self.source[start - 1 : start] == "\\" and not (self.pieces and self.pieces[-1].end == start):
            self._escaped(value[0], start)
            start, value = start + 1, value[1:]
        written = self.source[start:end]
        if value != _ascii_twin(written):  # An entity.
            self.pieces += [Piece(start, end, value, "fixed")] if value else []
        elif written:
            self.pieces.append(Piece(start, end, written, "fixed" if fixed or self._in_maths else "text"))

    def _escaped(self, character: str, at: int) -> None:
        self.pieces.append(Piece(at - 1, at + 1, character, "fixed"))  # It must keep its backslash.
        self._in_maths = character in "([" or (self._in_maths and character not in ")]")  # MathJax's delimiters.


def _events(source: str) -> Iterator[tuple[str, Any, int, int]]:
    front_matter = _FRONT_MATTER.match(source)
    shift = front_matter.end() if front_matter else 0
    for event, place in pyromark.events_with_range(_ascii_twin(source[shift:]), options=_OPTIONS):
        yield *_unpack(event), place["start"] + shift, place["end"] + shift


def paragraphs(source: str) -> Iterator[Paragraph]:
    inline, opened = _Inline(source), [_Context()]
    for kind, value, start, end in _events(source):
        inline.reach(start)
        if kind not in ("Start", "End"):
            if not opened[-1].hidden:
                inline.add(kind, value, start, end, opened[-1].fixed)
            continue
        tag, detail = _unpack(value)
        if tag not in _INLINE and inline.pieces:
            yield Paragraph(source, inline.pieces, escape, opened[-1].quoted)
            inline = _Inline(source)
        if kind == "Start":
            opened.append(opened[-1].within(tag, detail))
        else:
            opened.pop()
