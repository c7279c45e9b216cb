"""AsciiDoc, line by line: Python has no kept parser for it that gives offsets."""

import re
from collections.abc import Iterator

from ..prose import PLACEHOLDER, Paragraph
from .collect import Collector, Twin

_LINE = re.compile(r"(?m)^.*")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|[,:]={3,}")
_CONTAINER = re.compile(r"={4,}|\*{4,}|_{4,}|--|[|!]={3,}|\+|'{3,}|<<<")
_VERBATIM_STYLE = re.compile(
    r"\[(?:source|listing|literal|comment|pass|stem|\w*math|plantuml|mermaid|ditaa|graphviz|,)"
)
_NO_PROSE = re.compile(r"//|:!?[\w-]++!?:(?: |$)|[\w-]++::\S*\[.*\]$|\[.*\]$")
_MARKER = re.compile(
    r" *+(?:[=#]{1,6}|[*.-]{1,5}(?: \[[ x*]\])?|\d+\.|<[\d.]+>|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):) ++|\.(?=[^\s.])"
)
_TERM_OR_CELL = re.compile(r"(?<=\S)(?::{2,4}|;;)(?= |$)|(?<!\S)[\d.+*<>^]{0,8}[adehlms]?\||(?<!\\)\|")
_INLINE = re.compile(
    r"""(?P<object>``[^`\n]++``|`[^`]++`|(?<![\w+])\+{1,3}[^+\s][^+\n]*+\+{1,3}
        | \{[\w-]++\}(?![^\s\[]{0,500}+\[)|<<[^<>,]++>>
        | \b(?:pass|kbd|btn|menu|stem|\w*math|image|icon|footnote|anchor
            |indexterm2?):[^\s\[]{0,300}+\[[^\[\]]*+\])
    | (?P<link>(?:\b(?:https?|link|xref|mailto):|\{[\w-]++\})[^\s\[]{0,500}+\[)
        (?P<label>[^\[\]=^]*+)(?P<rest>[^\[\]]*+\])
    | <<[^<>,]++,|>>|\[\[[^\[\]]++\]\]|\[[.\#\w-]++\](?=[\#*_`])|\(\(\([^()]++\)\)\)|\ \+$
    | (?<![\w*_\#])[*_\#]{1,3}+(?=\S)|(?<=\S)[*_\#]{1,3}+(?!\w)""",
    re.VERBOSE | re.MULTILINE,
)


def _blocks(twin: Twin) -> Iterator[tuple[int, int, bool]]:
    """The ranges of prose, each with whether it is a quotation."""
    closer: str | None = None
    style, before, quotation = "", "", False
    start = end = 0  # Of the paragraph in hand.
    for match in _LINE.finditer(twin.text + "\n"):
        line, at = match[0].rstrip(), match.start()
        marker = _MARKER.match(line)
        is_text = (
            line
            and closer is None
            and not (
                _VERBATIM.fullmatch(line)
                or _CONTAINER.fullmatch(line)
                or _NO_PROSE.match(line)
                or line.startswith("```")
            )
        )
        if end > start and (not is_text or marker or twin.data[start - 2 : start] == b"= "):
            yield start, end, quotation or style.startswith(("[quote", "[verse"))
            start, style = end, ""
        underlines = set(line) == {"-"} and abs(len(line) - len(before)) < 2 and before[:1].isalnum()
        before = line
        if underlines and closer is None:
            continue
        if closer is not None:
            closer = None if line == closer else closer
        elif _VERBATIM.fullmatch(line) or line.startswith("```") or (line == "--" and _VERBATIM_STYLE.match(style)):
            closer, style = "```" if line.startswith("```") else line, ""
        elif not is_text:
            quotation ^= line.startswith("____")
            style = (
                style + line
                if line.startswith("[") and not line.startswith(("[[", "[#", "[."))
                else style
                if line
                else ""
            )
        elif end > start:
            end = at + len(line)
        elif _VERBATIM_STYLE.match(style) or (line[0] in " \t" and not marker):
            closer, style = "", ""  # A literal paragraph ends at a blank line.
        else:
            start, end = at + (marker.end() if marker else 0), at + len(line)


def paragraphs(source: str) -> Iterator[Paragraph]:
    twin = Twin(source)
    text, blocks = twin.text, list(_blocks(twin))
    for start, end, _ in blocks:
        for match in _INLINE.finditer(text, start, end):
            if match["link"] and match["label"]:
                twin.cut(*match.span("link"))
                twin.cut(*match.span("rest"))
            else:
                twin.cut(*match.span(), PLACEHOLDER if match["object"] or match["link"] else "")
    prose, text = Collector(source, twin.cuts), twin.text
    linked_headings = bool(re.search(r"<<[_A-Z]|#_", source))  # By their titles, which must then stay.
    for start, end, quoted in blocks:
        literal, is_heading = False, text[max(0, start - 2) : start] == "= "
        for border in _TERM_OR_CELL.finditer(text, start, end):
            prose.text(border.start() if literal else start, border.start())
            prose.end(quoted)
            start, literal = border.end(), border[0].endswith(("l|", "m|"))
        prose.text(end if literal else start, end)
        prose.end(quoted, fixed=is_heading and linked_headings)
    return iter(prose.found)
