"""LaTeX, from pylatexenc's tokens.

Its tree parser is recursive and too slow to run at each keystroke, so groups are tracked here.
A macro's arguments are taken for code unless the macro is known to hold prose.
"""

import re
from collections.abc import Iterator
from typing import Any

from pylatexenc.latexwalker import LatexWalker, LatexWalkerError
from pylatexenc.macrospec import LatexContextDb

from ..prose import PLACEHOLDER, Paragraph, Piece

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


def _read(source: str) -> Iterator[Piece | str]:
    """Pieces, and between paragraphs a string: "quote" or "unquote" at such an environment, otherwise empty."""
    begin = _BEGIN.search(source) if r"\begin{document}" in source else None
    at = begin.end() if begin else 0
    groups: list[bool] = []  # Whether each open brace holds a paragraph of its own.
    block_at = -1
    while at < len(source):
        start = at
        if (at := _after(_WORDS, source, start)) > start:
            yield Piece(start, at, source[start:at])
        elif (at := _after(_BREAK, source, start)) > start:
            yield "" if source[at : at + 1] in ("\r", "\n") else Piece(start, at, " ", "wrap")
        elif (at := _after(_COMMENT, source, start)) > start:
            continue
        elif source.startswith(("``", "''"), start):
            at += 2
            yield Piece(start, at, "“" if source[start] == "`" else "”", "fixed")
        elif source[start] in "{}":
            at += 1
            if source[start] == "{":
                groups.append(start == block_at)
            elif groups and groups.pop():
                yield ""
        elif source[start] in "~&`'\ufeff":
            at += 1
            yield (
                "" if source[start] in "&\ufeff" else Piece(start, at, " " if source[start] == "~" else "'", "fixed")
            )
        else:
            kind, name, at = _token(source, start)
            if kind.startswith("mathmode"):
                at = _after_maths(source, at, _CLOSERS[name]) if name in _CLOSERS else at
                yield Piece(start, at, PLACEHOLDER, "fixed")
            elif kind == "begin_environment":
                at = (
                    _find(source, rf"\end{{{name}}}", at)
                    if _NOT_PROSE.fullmatch(name)
                    else _after_arguments(source, at)
                )
                yield "quote" if name in _QUOTES else ""
            elif kind == "end_environment":
                at = len(source) if name == "document" else at
                yield "unquote" if name in _QUOTES else ""
            elif name in _BLOCKS or name == "\\":
                block_at = at = _after(_OPTION, source, at)
                yield ""
            elif name in ("href", "textcolor"):
                at = _after_arguments(source, at, 1)
            elif name in ("verb", "lstinline", "mintinline"):
                at = _after(_OPTION, source, _after_arguments(source, at, int(name == "mintinline")))
                braced = name != "verb" and source.startswith("{", at)
                at = _after_arguments(source, at, 1) if braced else _find(source, source[at : at + 1], at + 1)
                yield Piece(start, at, PLACEHOLDER, "fixed")
            elif name in ("ldots", "dots"):
                yield Piece(start, at, "…", "fixed")
            elif not name.isalpha():  # An escaped character, a space or an accent.
                yield Piece(start, at, name if name in "%&$#_" else " " if name in " ,;" else "", "fixed")
            elif name not in _STYLES and not _DECLARATIONS.fullmatch(name):
                at = _after_arguments(source, at)
                yield Piece(start, at, "" if _SILENT.fullmatch(name) else PLACEHOLDER, "fixed")


def paragraphs(source: str) -> Iterator[Paragraph]:
    pieces: list[Piece] = []
    depth = 0
    for item in (*_read(source), ""):
        if isinstance(item, Piece):
            if item.text and (pieces or item.text.strip()):
                pieces.append(item)
            continue
        if pieces:
            yield Paragraph(source, pieces, escape, quoted=depth > 0)
        pieces, depth = [], max(0, depth + (item == "quote") - (item == "unquote"))
