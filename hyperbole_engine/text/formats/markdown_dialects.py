"""Markdown as it is used: MDX, Obsidian, MkDocs, MyST, Quarto, Hugo and Liquid.

The parser knows CommonMark alone, so each extension is painted over with the CommonMark that behaves most like it.
"""

import re
from typing import NamedTuple

from ..prose import PLACEHOLDER
from .collect import Twin
from .templates import CODE_SHORTCODE, FRONT_MATTER, MATHS_ENVIRONMENT

_LINE = re.compile(r"(?m)^(?P<lead>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)*+)(?P<body>.*)")
_FENCE = re.compile(r"(?P<marks>`{3,}+(?!.*`)|~{3,}+|:{3,}+) *+(?:\{(?P<directive>[\w:-]++)\})?")
# What follows the name of these is prose too.
_WORDED_DIRECTIVES = re.compile(r"note|tip|hint|warning|caution|danger|error|attention|important|seealso|admonition")
_PROSE_DIRECTIVES = re.compile(
    rf"{_WORDED_DIRECTIVES.pattern}|dropdown|sidebar|margin|topic|div|container|card|deprecated|version\w+|tab-\w+"
    r"|grid[\w-]*|figure(?:-md)?|only|list-table|table|prf:\w+|exercise|solution"
)
_OPTION = re.compile(r":[\w-]++:(?: |$)")
_INDENTING = re.compile(r"(?:!!!|\?\?\?\+?|===[+!]*) +\S")  # An admonition or tab of MkDocs.
_CALLOUT = re.compile(r"\[![\w| -]++\][+-]?(?= |$)")
_NO_PROSE = re.compile(
    r"%(?: |$)|--8<--|/{3,}(?: |$)|\([\w:./-]++\)= *$|\*\[[^\]]++\]:|(?:\{\{[<%].*[>%]\}\}|\{%.*%\}) *$"
)
_MODULE = re.compile(
    r"""import +(?:[{*'"]|\w+(?:,| +from\b))|export +(?:[{*]|(?:const|let|var|default|function|async|class)\b)"""
)
_INLINE = re.compile(
    rf"""(?P<code>\\[`{{$=%\[]|(?<!`)(?P<ticks>`++)(?:[^`\n]|\n(?!\ *\n)|`){{1,1000}}?(?<!`)(?P=ticks)(?!`))
    | (?P<hidden>^\ *+%%.{{0,20000}}?%%|%%[^\n]{{0,2000}}?%%|\{{(?:\s*+/\*.{{0,5000}}?\*/){{1,5}}+\s*+\}}
        | ^\{{\{{\w+\ `[^`]*+`\}}\}}
        | ^\ *+\$\$(?:[^$]|\$(?!\$)){{0,5000}}+\$\$(?=\ *$)|{MATHS_ENVIRONMENT}|{CODE_SHORTCODE})
    | (?P<tag></?[A-Z]\w*+\.[\w.]++[^<>]{{0,500}}+>|^\ *+<[A-Z]\w*+(?=[^<>]{{0,2000}}\n\ *+\n)[^<>]{{0,2000}}+>
        | \{{%[^%]{{0,2000}}\n[^%]{{0,2000}}+%\}})
    | (?P<markup>(?<![=\w])==(?=[^\s=])|(?<=[^\s=])==(?![=\w])|\ \^[\w-]++\ *$
        | \{{[\w:-]++\}}(?=`)|\{{\ ?[.\#:][^{{}}\n]*+\}})
    | (?P<object>(?:!?\[\[[^\[\]\n]++\]\]|\[-?@[^\[\]]++\])(?![(\[])|\+\+[\w+-]{{1,40}}\+\+
        | \{{(?:[^{{}}\n]|\n(?!\ *\n)|\{{(?:[^{{}}]|\{{[^{{}}]{{0,500}}+\}}){{0,1000}}+\}}){{0,1000}}+\}})
    | (?P<address>(?<=\]\()[^()\n"'<]{{1,500}}+(?=\)))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class _Fence(NamedTuple):
    marks: str
    column: int
    holds_prose: bool
    code: list[tuple[int, int]]  # Its lines so far.


class _Blocks:
    """Line by line. `code` is the twin with fenced code blank, in which inline syntax is then looked for."""

    def __init__(self, twin: Twin) -> None:
        self.twin, self.code = twin, Twin(twin.text)
        self._fences: list[_Fence] = []
        self._in_options = self._in_yaml = self._in_module = False
        self._brackets = 0  # That the code of a module has open.
        self._shortcodes: list[tuple[int, int]] = []

    def read(self) -> list[tuple[int, int]]:
        """Returns the lines that hold only a template's tag."""
        for line in _LINE.finditer(self.twin.text):
            self._line(line["lead"], line["body"], *line.span("body"))
        return self._shortcodes

    def _hide(self, start: int, end: int, opening: str = "") -> None:
        self.twin.paint(start, end, opening)
        self.code.paint(start, end)

    def _line(self, lead: str, body: str, start: int, end: int) -> None:
        while self._fences and body.strip() and not lead and self._fences[-1].column >= 2 and not _FENCE.match(body):
            self._fences.pop()  # Its list, quotation or admonition has ended.
        fence = self._fences[-1] if self._fences else None
        if self._in_yaml or (self._in_options and body.strip() == "---"):
            self._in_yaml, self._in_options = self._in_yaml != (body.strip() == "---"), False
            return self._hide(start, end)
        self._in_options = self._in_options and bool(_OPTION.match(body))
        closes = fence and body.startswith(fence.marks) and not body.rstrip().strip(fence.marks[0])
        if fence and closes and len(lead) < fence.column + 4:
            self._close(self._fences.pop(), start, end)
        elif fence and not fence.holds_prose:
            fence.code.append((start - len(lead) + min(len(lead), fence.column), end))
            self.code.paint(start, end)
        elif opening := _FENCE.match(body):
            self._open(opening, len(lead), start, end)
        elif (
            self._in_options
            or (self._in_module and (body.strip() or self._brackets > 0))
            or (not lead and _MODULE.match(body))
        ):
            self._in_module = not self._in_options
            self._brackets += self._in_module * (sum(map(body.count, "({[")) - sum(map(body.count, ")}]")))
            self._hide(start, end)
        else:
            self._in_module, self._brackets = False, 0
            self._prose(lead, body, start, end)

    def _open(self, opening: re.Match[str], column: int, start: int, end: int) -> None:
        directive = opening["directive"]
        holds_prose = bool(_PROSE_DIRECTIVES.fullmatch(directive)) if directive else opening["marks"][0] == ":"
        self._fences.append(_Fence(opening["marks"], column, holds_prose, [] if holds_prose else [(start, end)]))
        self._in_options = holds_prose and bool(directive)
        self.code.paint(start, end)
        if holds_prose:  # An empty heading parts paragraphs, and has no words of its own.
            worded = directive and _WORDED_DIRECTIVES.fullmatch(directive)
            self.twin.paint(start, start + opening.end() if worded else end, "#")

    def _close(self, fence: _Fence, start: int, end: int) -> None:
        """Code is painted over too, since the parser would not see a fence inside an HTML tag."""
        for number, line in enumerate(fence.code):
            self.twin.paint(*line, "" if number else "#")
        self._hide(start, end, "#")

    def _prose(self, lead: str, body: str, start: int, end: int) -> None:
        if _INDENTING.match(body):
            self._hide(start, end, "-   #")  # An item of a list also holds what is indented by four.
        elif ">" in lead and (callout := _CALLOUT.match(body)):
            self._hide(start, start + callout.end(), "#")
        elif _NO_PROSE.match(body) and body.startswith("{"):
            self._shortcodes.append((start, end))
        elif _NO_PROSE.match(body):
            self._hide(start, end)


def twin_of(source: str) -> Twin:
    twin = Twin(source)
    if front_matter := FRONT_MATTER.match(twin.text):
        twin.paint(*front_matter.span())
    blocks = _Blocks(twin)
    shortcodes = blocks.read()
    for match in _INLINE.finditer(blocks.code.text):
        start, end = match.span()
        if match["hidden"]:
            alone = "\n" in match[0] or twin.data[start - 1 : start] in (b"", b"\n")
            twin.paint(start, end) if alone and not twin.data[end : end + 80].split(b"\n")[0].strip() else twin.cut(
                start, end
            )
        elif match["markup"] or match["tag"] or match["object"]:
            twin.cut(start, end, PLACEHOLDER if match["object"] else "")
        elif match["address"]:  # People leave spaces in paths.
            twin.data[start:end] = twin.data[start:end].replace(b" ", b"?")
    for start, end in shortcodes:
        if not twin.data[start:end].strip(b"? "):
            twin.paint(start, end)
    return twin
