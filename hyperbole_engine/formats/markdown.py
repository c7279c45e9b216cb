"""Markdown, by pulldown-cmark: CommonMark with GitHub's extensions, front matter and maths."""

import re
from collections.abc import Iterator
from typing import Any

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


def paragraphs(source: str) -> Iterator[Paragraph]:
    front_matter = _FRONT_MATTER.match(source)
    shift = front_matter.end() if front_matter else 0
    twin = _ascii_twin(source[shift:])
    pieces: list[Piece] = []
    opened: list[tuple[bool, bool, bool]] = [(False, False, False)]  # Hidden, fixed and quoted, for each open tag.
    in_html = in_maths = wrapped = False
    for event, place in pyromark.events_with_range(twin, options=_OPTIONS):
        kind, value = _unpack(event)
        start, end = place["start"] + shift, place["end"] + shift
        hidden, fixed, quoted = opened[-1]
        if wrapped and pieces:  # A wrap reaches from the last word to whatever starts the next line.
            pieces[-1] = pieces[-1]._replace(end=max(pieces[-1].end, start - (source[start - 1] == "\\")))
        wrapped = False
        if kind in ("Start", "End"):
            tag, detail = _unpack(value)
            if tag not in _INLINE and pieces:
                yield Paragraph(source, pieces, escape, quoted)
                pieces, in_html, in_maths = [], False, False
            if kind == "End":
                opened.pop()
            else:
                fixed |= tag == "Link" and _unpack(detail["link_type"])[0] not in _FREE_LINKS
                # An alert, such as > [!NOTE], is in the writer's own words.
                opened.append((hidden or tag in _HIDDEN, fixed, quoted or (tag == "BlockQuote" and not detail)))
        elif hidden:
            continue
        elif kind == "InlineHtml" and (html := _HTML_NOT_PROSE.match(value)):
            in_html = not html[1]
        elif kind in _OBJECTS or (kind == "Text" and (in_html or (fixed and "://" in value))):
            pieces.append(Piece(start, end, PLACEHOLDER, "fixed"))
        elif kind == "Text" and value:
            if source[start - 1 : start] == "\\" and not (pieces and pieces[-1].end == start):
                pieces.append(Piece(start - 1, start + 1, value[0], "fixed"))  # It must keep its backslash.
                in_maths = value[0] in "([" or (in_maths and value[0] not in ")]")  # MathJax's delimiters.
                start, value = start + 1, value[1:]
            verbatim = value == twin[start - shift : end - shift]  # An entity is not.
            text = source[start:end] if verbatim else value
            pieces += [Piece(start, end, text, "text" if verbatim and not (fixed or in_maths) else "fixed")] * bool(
                text
            )
        elif kind == "SoftBreak" and pieces:
            pieces.append(Piece(start, end, " ", "wrap"))
            wrapped = True
        elif kind == "HardBreak" or (kind == "InlineHtml" and value.lower().startswith("<br")):
            pieces.append(Piece(start, end, " ", "fixed"))
