"""Markdown, by pulldown-cmark: CommonMark with GitHub's extensions and maths, and the prose inside HTML blocks."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from ..prose import Paragraph, Piece
from . import html
from .collect import Collector
from .markdown_dialects import twin_of

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
_HIDDEN = {"CodeBlock", "HtmlBlock", "Image"}
_OBJECTS = {"Code", "InlineMath", "DisplayMath"}
_FREE_LINKS = {"Inline", "Reference"}  # The text of any other link is also its target.
_HTML_NOT_PROSE = re.compile(rf"<(/?)(?:{'|'.join(sorted(html.CODE))}|pre|script|style)\b", re.IGNORECASE)
_CALLOUT = re.compile(r"[ \t]*>[ \t]*\[!")  # It is in the writer's own words.
_COMPONENT = re.compile(r"<(/?)[A-Z][a-z]\w*(?:[^<>]*+(?<!/))?>")
_ANCHOR = re.compile(r"""[("]#([\w-]+)|\[\[#([^\]|]+)""")


def escape(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|$~&#]", r"\\\g<0>", text)
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)])(?= |$)", r"\1\\\2", text)  # It may land at the start of a line.


def _unpack(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _slug(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


class _Context(NamedTuple):
    """What the open tags make of their text."""

    hidden: bool = False
    fixed: bool = False
    quoted: bool = False


class _Reader:
    def __init__(self, source: str) -> None:
        twin = twin_of(source)
        for line_end in re.finditer("\r\n", source):  # A space before a line's end has a meaning here.
            twin.data[line_end.start()] = (
                ord("\r") if twin.data[line_end.start()] == ord(" ") else twin.data[line_end.start()]
            )
        self.source, self.twin, self.prose = source, twin.text, Collector(source, twin.cuts, escape)
        self._html = html.Reader(self.prose, in_markdown=True)
        self._anchors = {_slug(a or b) for a, b in _ANCHOR.findall(source)}
        self._opened = [_Context()]
        self._components = 0  # Of MDX, that are open.
        self._in_html = self._in_maths = self._wrapped = False

    def read(self) -> list[Paragraph]:
        for event, place in pyromark.events_with_range(self.twin, options=_OPTIONS):
            (kind, value), start, end = _unpack(event), place["start"], place["end"]
            self._finish_wrap(start)
            if kind == "Start":
                self._start(*_unpack(value), start, end)
            elif kind == "End":
                self._end_block(_unpack(value)[0])
                self._opened.pop()
            elif not self._opened[-1].hidden:
                self._inline(kind, value, start, end)
        return self.prose.found

    def _finish_wrap(self, start: int) -> None:
        """A wrap runs from the last word to whatever starts the next line."""
        if self._wrapped:
            last, end = self.prose.pieces[-1], start - (self.source[start - 1] == "\\")
            self.prose.pieces[-1] = last._replace(end=max(last.end, end))
        self._wrapped = False

    def _end_block(self, tag: str) -> None:
        if tag not in _INLINE:
            linked = tag == "Heading" and _slug("".join(piece.text for piece in self.prose.pieces)) in self._anchors
            self.prose.end(self._opened[-1].quoted, fixed=linked)  # Other words would break the links to it.
            self._in_html = self._in_maths = False

    def _start(self, tag: str, detail: Any, start: int, end: int) -> None:
        self._end_block(tag)
        outer = self._opened[-1]
        in_pre = tag in ("Paragraph", "Heading", "CodeBlock") and self._html.left_open(self.twin[start:end])
        if tag == "HtmlBlock" and not outer.quoted:
            self._html.read(self.twin, start, end)
            opened = sum(-1 if closes else 1 for closes in _COMPONENT.findall(self.twin, start, end))
            self._components = max(0, self._components + opened)
        elif tag == "CodeBlock" and self._components and detail == "Indented":  # In MDX, an indent makes no code.
            self._html.read(self.twin, start, end)
        is_its_target = tag == "Link" and _unpack(detail["link_type"])[0] not in _FREE_LINKS
        quotes = tag == "BlockQuote" and not _CALLOUT.match(self.source, start)
        self._opened.append(
            _Context(outer.hidden or in_pre or tag in _HIDDEN, outer.fixed or is_its_target, outer.quoted or quotes)
        )

    def _inline(self, kind: str, value: Any, start: int, end: int) -> None:
        if kind == "InlineHtml" and (tag := _HTML_NOT_PROSE.match(value)):
            self._in_html = not tag[1]
        elif kind in _OBJECTS or (kind == "Text" and (self._in_html or (self._opened[-1].fixed and "://" in value))):
            self.prose.stand_in(start, end)
        elif kind == "Text" and value:
            self._text(value, start, end)
        elif kind == "SoftBreak" and self.prose.pieces:
            self.prose.add(Piece(start, end, " ", "wrap"))
            self._wrapped = True
        elif kind == "HardBreak" or (kind == "InlineHtml" and value.lower().startswith("<br")):
            self.prose.stand_in(start, end, " ")

    def _text(self, value: str, start: int, end: int) -> None:
        pieces = self.prose.pieces
        if self.twin[start - 1 : start] == "\\" and not (pieces and pieces[-1].end == start):
            self.prose.stand_in(start - 1, start + 1, value[0])  # It must keep its backslash.
            self._in_maths = value[0] in "([" or (self._in_maths and value[0] not in ")]")  # MathJax's delimiters.
            start, value = start + 1, value[1:]
        if value == self.twin[start:end]:
            self.prose.text(start, end, self._opened[-1].fixed or self._in_maths)
        else:  # An entity.
            self.prose.stand_in(start, end, value)


def paragraphs(source: str) -> Iterator[Paragraph]:
    return iter(_Reader(source).read())
