"""Org, by tree-sitter."""

import re
from collections.abc import Iterator

import tree_sitter_org

from ..prose import Paragraph
from .collect import Collector, Twin
from .trees import parse, walk

_OBJECTS = frozenset(
    "verbatim code plain_link angle_link macro inline_source_block inline_babel_call timestamp entity".split()
)
_SKIPPED = frozenset(
    """src_block example_block comment_block export_block comment fixed_width property_drawer logbook_drawer
    special_keyword tblname_keyword results_keyword plot_keyword babel_call planning clock tags
    footnote_reference citation export_snippet target radio_target subscript superscript tableel_table""".split()
)
_BLOCKS = frozenset("heading section list_item item_tag table_cell quote_block".split())
_NOT_EXPORTED = re.compile(  # Output, and subtrees that are commented out.
    r"(?mi)^ *+#\+results:.*\n *+:results:.*\n(?:(?! *+:end:).*\n){0,500}+ *+:end:"
    r"|^(\*++) (?-i:COMMENT)\b.*(?:\n(?:\1\*.*|(?!\*++ ).*))*+"
)
_ONE_BREAK = re.compile(r"[^\r\n]*+(?:\r\n|[\r\n])[ \t]*+[^\r\n#:]*+")
_MATHS = re.compile(
    r"\\\((?:[^\\]|\\(?![()]))*+\\\)|\\\[(?:[^\\]|\\(?![\[\]]))*+\\\]|\$[^$\s][^$\n]{0,200}+(?<! )\$"
    r"|\$\$[^$]++\$\$|(?<!\S)=[^\s=][^=\n]*+\n[^=\n]*+(?<! )=(?!\w)|\\begin\{(\w+\*?)\}[\s\S]{0,5000}?\\end\{\1\}"
)
_BARE_LINK = re.compile(r"(?<![^\s(])(?:info|help|id|doi|elisp|shell|man):[\w#./-]*\w")  # Types that the grammar lacks.


def _join(prose: Collector, start: int, quoted: bool) -> None:
    """Add the space or the wrap before `start`. After more than one line break, a new paragraph starts."""
    last = prose.pieces[-1].end if prose.pieces else start
    gap = prose.source[last:start]
    if gap.isspace() and (_ONE_BREAK.fullmatch(gap) or not gap.strip(" \t")):
        prose.text(last, start)
    elif _ONE_BREAK.fullmatch(gap):
        prose.stand_in(last, start, " ")
    elif "\n" in gap or "\r" in gap:
        prose.end(quoted)


def paragraphs(source: str) -> Iterator[Paragraph]:
    twin = Twin(source)
    for hidden in _NOT_EXPORTED.finditer(twin.text):
        twin.paint(*hidden.span())
    for maths in _MATHS.finditer(twin.text):
        if "#+" not in maths[0]:
            twin.cut(*maths.span(), "it")
    for link in _BARE_LINK.finditer(twin.text):
        twin.cut(*link.span(), "it")
    root = parse(tree_sitter_org.language(), twin)
    prose, quotes, in_heading = Collector(source, twin.cuts), 0, False
    linked_headings = "[[*" in source  # Other words would break such links.
    for node, entering in walk(root, _OBJECTS | _SKIPPED):
        start, end = node.start_byte, min(node.end_byte, len(source))
        if node.type in _BLOCKS:
            prose.end(quotes > 0, fixed=in_heading and linked_headings)
            in_heading = entering and node.type == "heading"
            quotes += (1 if entering else -1) * (node.type == "quote_block")
        elif entering and node.type == "plain_text":
            _join(prose, start, quotes > 0)
            prose.text(start, end - source.endswith("\r", start, end))
        elif entering and (node.type in _OBJECTS or (node.type == "regular_link" and "][" not in source[start:end])):
            _join(prose, start, quotes > 0)
            prose.stand_in(start, end)
    prose.end()
    return iter(prose.found)
