"""LaTeX, from pylatexenc's tokens.

Its tree parser is recursive and too slow to run at each keystroke, so groups are tracked here.
A macro's arguments are taken for code unless the macro is known to hold prose.
"""

import re
from collections.abc import Iterator
from typing import Any

from pylatexenc.latexwalker import LatexWalker, LatexWalkerError
from pylatexenc.macrospec import LatexContextDb

from ..prose import PLACEHOLDER, Paragraph, Piece, Role
from . import latex_syntax as syntax
from .dialect import Dialect

_WINDOW = 200  # Longer than any macro or environment name.
_CONTEXT = LatexContextDb()  # Tokens need no macro definitions.
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def escape(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda match: _ESCAPES.get(match[0], "\\" + match[0]), text)


def _token(source: str, at: int) -> tuple[str, Any, int]:
    """Kind, value and end of the token at `at`, without the space that follows a macro."""
    try:
        token = LatexWalker(source[at : at + _WINDOW], _CONTEXT).get_token(0, include_brace_chars=[])
    except LatexWalkerError:
        return "char", source[at], at + 1
    return token.tok, token.arg, at + max(1, token.pos + token.len - len(getattr(token, "post_space", "")))


def _arguments(definition: str, named: bool) -> int:
    """The groups that a definition takes. Its name is the first, unless that has been read."""
    return 2 - named + ("nvironment" in definition) + ("Document" in definition)


def _closers(source: str) -> dict[str, str]:
    """For each macro that opens maths or code, the macro that closes it."""
    aliases = [alias for alias in syntax.ALIAS.findall(source) if syntax.NOT_PROSE.fullmatch(alias[2])]
    ends = {environment: macro for macro, side, environment in aliases if side == "end"}
    return {
        macro[1:]: ends[environment] for macro, side, environment in aliases if side == "begin" and environment in ends
    }


class _Reader:
    """Each step starts at `start`, moves `at` past what it reads, and adds to the paragraph in hand."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        self.source, self.prose = source, {name.lstrip("\\") for name in dialect.prose}
        self.not_prose = {*(name.lstrip("\\") for name in dialect.not_prose), *syntax.CODE_ENVIRONMENT.findall(source)}
        self.closers = _closers(source)
        self.fixed_until = 0  # The end of an unknown macro's argument that reads as a sentence.
        begin = syntax.BEGIN.search(source) if "{document}" in source else None
        self.start = self.at = begin.end() if begin else 0
        self.pieces: list[Piece] = []
        self.found: list[Paragraph] = []
        self.quotes = 0  # Open environments of someone else's words.
        self.groups: list[bool] = []  # Whether each open brace holds a paragraph of its own.
        self.block_at = -1  # Where such a brace would stand.

    def read(self) -> list[Paragraph]:
        while self.at < len(self.source):
            self.start = self.at
            if not (self._text() or self._special_character()):
                self._command()
        self._end_paragraph()
        return self.found

    def _skip(self, pattern: re.Pattern[str]) -> bool:
        before, self.at = self.at, syntax.after(pattern, self.source, self.at)
        return self.at > before

    def _add(self, text: str, role: Role = "fixed") -> None:
        if text and (self.pieces or text.strip()):
            self.pieces.append(Piece(self.start, self.at, text, role if self.start >= self.fixed_until else "fixed"))

    def _end_paragraph(self) -> None:
        if self.pieces:
            self.found.append(Paragraph(self.source, self.pieces, escape, quoted=self.quotes > 0))
        self.pieces = []

    def _text(self) -> bool:
        if self._skip(syntax.WORDS):
            self._add(self.source[self.start : self.at], "text")
        elif not self._skip(syntax.BREAK):
            self._skip(syntax.COMMENT)
        elif self.source.startswith(("\r", "\n"), self.at):
            self._end_paragraph()
        else:
            self._add(" ", "wrap")
        return self.at > self.start

    def _special_character(self) -> bool:
        if not self._skip(syntax.SPECIAL):
            return False
        mark = self.source[self.start : self.at]
        if mark in syntax.PRINTED:
            self._add(syntax.PRINTED[mark])
        elif mark == "{":
            self.groups.append(self.start == self.block_at)
        elif mark != "}" or (self.groups and self.groups.pop()):
            self._end_paragraph()
        return True

    def _command(self) -> None:
        if environment := syntax.ENVIRONMENT.match(self.source, self.start):
            self.at = environment.end()
            self._end_paragraph()
            return (self._begin if environment[1] == "begin" else self._end)(environment[2])
        kind, name, self.at = _token(self.source, self.start)
        if kind.startswith("mathmode"):
            self.at = (
                syntax.after_maths(self.source, self.at, syntax.CLOSERS[name]) if name in syntax.CLOSERS else self.at
            )
            self._add(PLACEHOLDER)
        else:
            self._macro(str(name))

    def _begin(self, environment: str) -> None:
        self.quotes += environment in syntax.QUOTES
        if environment in self.not_prose or (syntax.NOT_PROSE.fullmatch(environment) and environment not in self.prose):
            end = re.compile(rf"\\end\s{{0,9}}\{{{re.escape(environment)}\}}").search(self.source, self.at)
            self.at = end.end() if end else len(self.source)
        else:
            self.at = syntax.after_arguments(
                self.source, self.at, spaced=int("tab" in environment or environment == "minipage")
            )

    def _end(self, environment: str) -> None:
        self.quotes = max(0, self.quotes - (environment in syntax.QUOTES))
        self.at = len(self.source) if environment == "document" else self.at

    def _macro(self, name: str) -> None:
        if name in self.not_prose:
            self._opaque(name)
        elif name in syntax.STYLES or name in self.prose:
            self._skip(syntax.OPTION)
        elif name in syntax.BLOCKS or name == "\\":
            self._block()
        elif name in ("href", "url") and self._skip(syntax.ADDRESS):
            self._add(PLACEHOLDER if name == "url" else "")
        elif name in syntax.UNBRACED and self._skip(syntax.UNBRACED[name]):
            self._add(PLACEHOLDER if name == "tikz" else "")
        elif name in self.closers:
            self.at = syntax.find(self.source, self.closers[name], self.at)
            self._add(PLACEHOLDER)
        elif name in ("href", "textcolor", "colorbox"):
            self.at = syntax.after_arguments(self.source, self.at, 1)
        elif name in ("verb", "Verb", "path", "lstinline", "mint", "mintinline"):
            self._inline_code(name)
        elif name in ("ldots", "dots"):
            self._add("…")
        elif not name.isalpha():  # An escaped character, a space or an accent.
            self._add(name if name in "%&$#_" else " " if name in " ,;" else "")
        elif name == "iffalse":
            self.at = syntax.after_false(self.source, self.at)
        elif syntax.DEFINES.fullmatch(name):
            self._skip(syntax.DEFINED)
            named = "\\" in self.source[self.start + 1 : self.at]
            self.at = syntax.after_arguments(self.source, self.at, _arguments(name, named), spaced=4)
        elif (
            syntax.SENTENCE.match(self.source, self.at)
            and not syntax.SILENT.fullmatch(name)
            and not name.endswith("tt")
        ):
            self.fixed_until = syntax.after_arguments(self.source, self.at, 1)
            self._block()
        elif not syntax.DECLARATIONS.fullmatch(name):
            self._opaque(name)

    def _block(self) -> None:
        self._skip(syntax.OPTION)
        self._skip(syntax.BEFORE_ARGUMENT)
        self.block_at = self.at
        self._end_paragraph()

    def _opaque(self, name: str) -> None:
        self.at = syntax.after_arguments(self.source, self.at)
        self._add("" if syntax.SILENT.fullmatch(name) else PLACEHOLDER)

    def _inline_code(self, macro: str) -> None:
        source = self.source
        at = syntax.after(syntax.OPTION, source, syntax.after_arguments(source, self.at, int(macro.startswith("mint"))))
        braced = macro != "verb" and source.startswith("{", at)
        self.at = syntax.after_arguments(source, at, 1) if braced else syntax.find(source, source[at : at + 1], at + 1)
        self._add(PLACEHOLDER)


def _text_macros(source: str) -> Iterator[str]:
    """Those that the document defines to print their one argument as prose."""
    for name, rest in syntax.TEXT_MACRO.findall(source):
        body = rest[: syntax.after_arguments(rest, 0, 1)].replace("#1", "ARGUMENT")
        if any("ARGUMENT" in paragraph.text for paragraph in _Reader(body, Dialect()).read()) and "tt" not in body:
            yield name


def paragraphs(source: str, dialect: Dialect) -> Iterator[Paragraph]:
    return iter(_Reader(source, dialect._replace(prose=(*dialect.prose, *_text_macros(source)))).read())
