"""reStructuredText, by tree-sitter. Its grammar knows no table, and does not look inside a directive."""

import re
from collections.abc import Iterator

import tree_sitter_rst
from tree_sitter import Node

from ..prose import Paragraph
from .collect import Collector, Twin
from .trees import parse, walk

# An admonition's text may start on its first line. Any other's arguments and options run to a blank line.
_PROSE_DIRECTIVE = re.compile(
    r"""(?m)^(?P<indent>\ *+)\.\.\ +(?:
      (?:(?:note|tip|hint|warning|caution|danger|error|attention|important|seealso|admonition|topic|sidebar|rubric
        |todo|centered)::|(?:version\w+|deprecated)::\ *\S*)(?:\n(?P=indent)\s+:(?:class|name):.*)*+
    | (?:only|container|tabs?|(?!code-)[a-z]+-tab|tab-\w+|dropdown|card|grid[\w-]*|figure|glossary|list-table|table
        |describe|option|envvar|confval|(?:\w+:)?(?:function|class|method|attribute|data|exception|property|module
        |type|macro|member))::.*(?:\n(?P=indent)[\ \t]++\S.*)*+
    )(?=(?:.*\n\s*?(?P<body>[\ \t]*+)\S)?)""",
    re.VERBOSE,
)
_TYPE_FIELD = re.compile(r"(?m)^ *+:(?:r|var)?type\b.*")
_TABLE = re.compile(
    r"(?m)^ *+\+[-=+]++ *\n(?: *+[|+].*+\n?)++"
    r"|^ *+=++(?: ++=++)++ *\n(?:.*+\n){1,500}? *+=++(?: ++=++)++ *$(?!\n *\S)"
)
_BARE_LITERAL = re.compile(r"(?m)^( *+):: *+\n(?: *+\n|\1 .*+\n?)*+")  # The grammar takes it for a quotation.
_AFTER_A_DIRECTIVE = re.compile(r"\.\. [\w:-]++.*\s*+\Z")  # Its body is no quotation, however it is indented.
_CELL = re.compile(r"[^\s|+=-](?:[^\s|]| (?=[^\s|]))*+")
_LITERAL = re.compile(r"``[^`]++``|(?::[\w:-]++:)?`[^`]++`_{0,2}")
_PROSE = frozenset(["paragraph", "title", "term", "line"])
_SKIPPED = frozenset("directive comment literal_block doctest_block target substitution_definition field_name".split())
_LABEL = re.compile(r"`([^`<]*[^`<\s])")


def _open_directives(twin: Twin) -> None:
    """One that holds prose becomes an item of a list, which holds whatever is indented under it."""
    for match in _PROSE_DIRECTIVE.finditer(twin.text):
        start, indent = match.end("indent"), len(match["indent"])
        body = max(2, len(match["body"] or "") - indent)
        first_line = match[0][indent:].partition("\n")[0]
        twin.paint(start, match.end(), "*")
        if body < len(first_line):
            twin.cut(start + body, start + len(first_line))


def _take_tables(source: str, twin: Twin) -> list[Paragraph]:
    """A cell's lines are read one by one and never edited, since its borders would have to move."""
    cells = Collector(source)
    for table in _TABLE.finditer(twin.text):
        for cell in _CELL.finditer(table[0]):
            at, end = table.start() + cell.start(), table.start() + cell.end()
            for code in _LITERAL.finditer(source, at, end):
                cells.text(at, code.start())
                cells.stand_in(*code.span())
                at = code.end()
            cells.text(at, end)
            cells.end(fixed=True)
        twin.paint(*table.span())
    return cells.found


def _inline(prose: Collector, block: Node) -> None:
    at = block.start_byte if block.type != "line" else block.start_byte + 1
    for node in block.children:
        start, end = node.start_byte, node.end_byte
        if node.type in ("text", "|"):
            continue
        prose.text(at, start)
        at = end
        if node.type in ("emphasis", "strong"):
            marks = 1 + (node.type == "strong")
            prose.text(start + marks, end - marks)
        elif node.type == "reference" and (label := _LABEL.match(prose.source, start, end)):
            prose.text(*label.span(1), fixed=True)  # A link's label is also its name.
        elif node.type == "literal_block":
            return
        elif node.type not in ("::", "footnote_reference", "citation_reference"):
            prose.stand_in(start, end)
    prose.text(at, min(block.end_byte, len(prose.source)))


def paragraphs(source: str) -> Iterator[Paragraph]:
    twin = Twin(source)
    twin.data[:] = twin.data.replace(b"\t", b" ")  # So that a column is a character.
    for block in (*_BARE_LITERAL.finditer(twin.text), *_TYPE_FIELD.finditer(twin.text)):
        twin.paint(*block.span())
    cells = _take_tables(source, twin)
    _open_directives(twin)
    root = parse(tree_sitter_rst.language(), twin)
    prose, quotes = Collector(source, twin.cuts), 0
    for node, entering in walk(root, _PROSE | _SKIPPED):
        if node.type == "block_quote" and not _AFTER_A_DIRECTIVE.search(
            source[max(0, node.start_byte - 200) : node.start_byte]
        ):
            quotes += 1 if entering else -1
        elif entering and node.type in _PROSE:
            _inline(prose, node)
            prose.end(quotes > 0, fixed=node.type in ("title", "term"))  # Each is a target, and a title is underlined.
    return iter(sorted(prose.found + cells, key=lambda paragraph: paragraph.start))
