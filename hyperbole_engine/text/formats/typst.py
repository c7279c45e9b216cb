"""Typst, by the compiler's own parser. Prose is whatever is markup, in a function's content blocks too."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import typst_syntax

from ...errors import InputError
from ..prose import Paragraph
from .collect import Collector, Twin

MAX_DEPTH = 200
_STYLES = re.compile(r"(?:emph|strong|link|text|underline|highlight|smallcaps|strike|box)\b")
_NOT_PROSE = re.compile(r"(?:raw|math|cite|bibliography)\b")
_SHORTHANDS = {"~": " ", "--": "–", "---": "—", "...": "…"}
_KINDS = {getattr(typst_syntax.SyntaxKind, name): name for name in dir(typst_syntax.SyntaxKind) if name.isupper()}


def escape(text: str) -> str:
    return re.sub(r"[\\#$*_`<>@\[\]~/]", r"\\\g<0>", text)


def _kind(node: Any) -> str:
    return _KINDS.get(node.kind(), "")


class _Reader:
    def __init__(self, source: str) -> None:
        self.source, self.prose, self._quotes = source, Collector(source, escape=escape), 0

    def _end(self) -> None:
        self.prose.end(self._quotes > 0)

    def markup(self, parent: Any, at: int) -> None:
        for node in parent.children():
            self._item(node, _kind(node), at, at + len(node))
            at += len(node)

    def _item(self, node: Any, kind: str, start: int, end: int) -> None:
        if kind in ("TEXT", "SPACE", "SMART_QUOTE"):
            self.prose.text(start, end)
        elif kind in ("SHORTHAND", "ESCAPE", "LINEBREAK"):
            written = self.source[start:end]
            self.prose.stand_in(start, end, _SHORTHANDS.get(written, written[1:2] or " "))
        elif kind in ("RAW", "LINK", "REF", "EQUATION", "IDENT", "FIELD_ACCESS"):
            self.prose.stand_in(start, end)
        elif kind in ("STRONG", "EMPH", "MARKUP"):
            self.markup(node, start)
        elif kind in ("PARBREAK", "COLON", "HEADING", "LIST_ITEM", "ENUM_ITEM", "TERM_ITEM"):
            self._end()
            self.markup(node, start)
            self._end()
        elif not node.is_leaf():
            self._code(node, kind, start, end)

    def _code(self, node: Any, kind: str, start: int, end: int) -> None:
        blocks = [] if _NOT_PROSE.match(self.source, start) else list(_content(node, start))
        if kind == "FUNC_CALL" and not blocks:
            return self.prose.stand_in(start, end)
        inline = kind == "FUNC_CALL" and len(blocks) == 1 and _STYLES.match(self.source, start)
        quotes = self.source.startswith("quote", start)
        for block, at in blocks:
            if not inline:
                self._end()
            self._quotes += quotes
            self.markup(block, at)
            if not inline:
                self._end()
            self._quotes -= quotes


def _content(parent: Any, at: int) -> Iterator[tuple[Any, int]]:
    """The markup that code holds."""
    for node in parent.children():
        if _kind(node) == "MARKUP":
            yield node, at
        elif _kind(node) not in ("RAW", "EQUATION"):
            yield from _content(node, at)
        at += len(node)


def _is_too_deep(source: str) -> bool:
    """The parser recurses, and would take the process down with it."""
    depths = accumulate(1 if bracket in "([{" else -1 for bracket in re.findall(r"[][(){}]", source))
    operators = (len(re.findall(r"[-+*_^!.]", block)) for block in re.split(r"\n[ \t\r]*+\n|[,;]", source))
    return max(depths, default=0) > MAX_DEPTH or max(operators) > 10 * MAX_DEPTH


def paragraphs(source: str) -> Iterator[Paragraph]:
    reader = _Reader(source)
    try:
        if _is_too_deep(source):
            raise RecursionError
        reader.markup(typst_syntax.parse(Twin(source).text), 0)
    except RecursionError:
        raise InputError("the document is nested too deeply") from None
    reader.prose.end()
    return iter(reader.prose.found)
