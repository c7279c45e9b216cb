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

_STYLES = {"emph", "textbf", "textit", "textsc", "textsl", "textsf", "textrm", "textup", "underline", "mbox"}
_BLOCKS = {"part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"}
_BLOCKS |= {"title", "caption", "frametitle", "item", "par"}
# Macros that print no word: declarations, which take no arguments, and those whose arguments are passed over.
_DECLARATIONS = re.compile(
    r"noindent|centering|maketitle|(?:new|clear)page|(?:small|med|big)skip|[hv]fill|bf|it|em|\w+(?:series|shape|family|size)"
    r"|tiny|small|[lL]arge|LARGE|[hH]uge|xspace"
)
_SILENT = re.compile(r"label|index|footnote|thanks|[hv]space|\w*cite(?!t$|author$)\w*")
_BEGIN = re.compile(r"(?:\A|(?<=[\r\n]))[^%\r\n]*?\\begin\{document\}")
_QUOTES = {"quote", "quotation", "verse", "displayquote"}
_NOT_PROSE = re.compile(
    r"(?:[vVBL]+erbatim|lstlisting|minted|alltt|comment|equation|align|alignat|flalign|gather|multline|eqnarray"
    r"|displaymath|math|tikzpicture|algorithmic|thebibliography|filecontents)\*?"
)
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_WORDS = re.compile(r"(?:[^\\{}$%&~\r\n`'\ufeff]|(?<!')'(?!'))+")
_SPECIAL = re.compile(r"``|''|[{}~&`'\ufeff]")
_PRINTED = {"``": "“", "''": "”", "~": " ", "`": "'", "'": "'"}
_BREAK = re.compile(r"(?:\r\n|\r|\n)[ \t]*")
_COMMENT = re.compile(r"%[^\r\n]*(?:(?:\r\n|\r|\n)[ \t]*(?![\r\n \t]))?")
_OPTION = re.compile(r"\*?(?:\[[^\[\]]*\])*")
_BRACE = re.compile(r"\\.|(?:(?<=\s)%|%(?![0-9A-Fa-f]{2}))[^\r\n]*|[{}]", re.DOTALL)  # Not a URL's %20.
_MATH_END = re.compile(r"\\[^)\]]|\$\$?|\\[)\]]|(?:\r\n|\r(?!\n)|\n)[ \t]*[\r\n]", re.DOTALL)
_WINDOW = 200  # Longer than any macro or environment name.
_CONTEXT = LatexContextDb()  # Tokens need no macro definitions.
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def escape(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda match: _ESCAPES.get(match[0], "\\" + match[0]), text)


def _after(pattern: re.Pattern[str], source: str, at: int) -> int:
    match = pattern.match(source, at)
    return match.end() if match else at


def _after_arguments(source: str, at: int, most: int = 9) -> int:
    for _ in range(most):
        at = _after(_OPTION, source, at)
        if not source.startswith("{", at):
            break
        depth = 0
        for brace in _BRACE.finditer(source, at):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                at = brace.end()
                break
        else:
            return len(source)
    return at


def _after_maths(source: str, at: int, closer: str) -> int:
    """Maths that is never closed ends with its paragraph."""
    for match in _MATH_END.finditer(source, at):
        if match[0].startswith(closer):
            return match.start() + len(closer)
        if match[0].isspace():
            return match.start()
    return len(source)


def _find(source: str, needle: str, at: int) -> int:
    found = source.find(needle, at)
    return len(source) if found < 0 else found + len(needle)


def _token(source: str, at: int) -> tuple[str, Any, int]:
    """Kind, value and end of the token at `at`, without the space that follows a macro."""
    try:
        token = LatexWalker(source[at : at + _WINDOW], _CONTEXT).get_token(0, include_brace_chars=[])
    except LatexWalkerError:
        return "char", source[at], at + 1
    return token.tok, token.arg, at + max(1, token.pos + token.len - len(getattr(token, "post_space", "")))


class _Reader:
    """Each step starts at `start`, moves `at` past what it reads, and adds to the paragraph in hand."""

    def __init__(self, source: str) -> None:
        self.source = source
        begin = _BEGIN.search(source) if r"\begin{document}" in source else None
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
        before, self.at = self.at, _after(pattern, self.source, self.at)
        return self.at > before

    def _add(self, text: str, role: Role = "fixed") -> None:
        if text and (self.pieces or text.strip()):
            self.pieces.append(Piece(self.start, self.at, text, role))

    def _end_paragraph(self) -> None:
        if self.pieces:
            self.found.append(Paragraph(self.source, self.pieces, escape, quoted=self.quotes > 0))
        self.pieces = []

    def _text(self) -> bool:
        if self._skip(_WORDS):
            self._add(self.source[self.start : self.at], "text")
        elif not self._skip(_BREAK):
            self._skip(_COMMENT)
        elif self.source.startswith(("\r", "\n"), self.at):
            self._end_paragraph()
        else:
            self._add(" ", "wrap")
        return self.at > self.start

    def _special_character(self) -> bool:
        if not self._skip(_SPECIAL):
            return False
        mark = self.source[self.start : self.at]
        if mark in _PRINTED:
            self._add(_PRINTED[mark])
        elif mark == "{":
            self.groups.append(self.start == self.block_at)
        elif mark != "}" or (self.groups and self.groups.pop()):
            self._end_paragraph()
        return True

    def _command(self) -> None:
        kind, name, self.at = _token(self.source, self.start)
        if kind.startswith("mathmode"):
            self.at = _after_maths(self.source, self.at, _CLOSERS[name]) if name in _CLOSERS else self.at
            self._add(PLACEHOLDER)
        elif kind == "begin_environment":
            self._begin(name)
        elif kind == "end_environment":
            self._end_paragraph()
            self.quotes = max(0, self.quotes - (name in _QUOTES))
            self.at = len(self.source) if name == "document" else self.at
        else:
            self._macro(name)

    def _begin(self, environment: str) -> None:
        self._end_paragraph()
        self.quotes += environment in _QUOTES
        if _NOT_PROSE.fullmatch(environment):
            self.at = _find(self.source, rf"\end{{{environment}}}", self.at)
        else:
            self.at = _after_arguments(self.source, self.at)

    def _macro(self, name: str) -> None:
        if name in _BLOCKS or name == "\\":
            self._skip(_OPTION)
            self.block_at = self.at
            self._end_paragraph()
        elif name in ("href", "textcolor"):
            self.at = _after_arguments(self.source, self.at, 1)
        elif name in ("verb", "lstinline", "mintinline"):
            self._inline_code(name)
        elif name in ("ldots", "dots"):
            self._add("…")
        elif not name.isalpha():  # An escaped character, a space or an accent.
            self._add(name if name in "%&$#_" else " " if name in " ,;" else "")
        elif name not in _STYLES and not _DECLARATIONS.fullmatch(name):
            self.at = _after_arguments(self.source, self.at)
            self._add("" if _SILENT.fullmatch(name) else PLACEHOLDER)

    def _inline_code(self, macro: str) -> None:
        source = self.source
        at = _after(_OPTION, source, _after_arguments(source, self.at, int(macro == "mintinline")))
        braced = macro != "verb" and source.startswith("{", at)
        self.at = _after_arguments(source, at, 1) if braced else _find(source, source[at : at + 1], at + 1)
        self._add(PLACEHOLDER)


def paragraphs(source: str) -> Iterator[Paragraph]:
    return iter(_Reader(source).read())
