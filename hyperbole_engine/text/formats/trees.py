"""Parsing with tree-sitter."""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from ...errors import InputError
from ..prose import PLACEHOLDER
from .collect import Twin

MAX_UNCLOSED = 200
_LONG_WORD = re.compile(rb"(?<!\S)(?!([-=~^*#_+.:`\"'])\1\1)\S{300,}+")
_OPENS, _CLOSES = re.compile(rb"(?<![^\s(])[*`_|]++(?=\S)|\["), re.compile(rb"(?<=[^\s*`_|])[*`_|]++(?!\w)|\]")


def _tame(twin: Twin) -> None:
    """The grammars take quadratic time over an endless word, over blank lines, and over marks that are never closed."""
    for word in _LONG_WORD.finditer(bytes(twin.data)):
        twin.cut(*word.span(), PLACEHOLDER)
        twin.data[word.start() : word.end()] = b"x" * len(word[0])
    twin.data[:] = re.sub(rb"\n\s{50,}\n", lambda run: b"\n".ljust(len(run[0]) - 1) + b"\n", twin.data)
    for block in re.split(rb"\n *\n", twin.data):
        if len(_OPENS.findall(block)) - len(_CLOSES.findall(block)) > MAX_UNCLOSED:
            raise InputError(f"a paragraph has more than {MAX_UNCLOSED} marks that are never closed")


def parse(grammar: object, twin: Twin) -> Node:
    """It may add cuts to the twin."""
    _tame(twin)
    return Parser(Language(grammar)).parse(bytes(twin.data) + b"\n").root_node


def walk(root: Node, leaves: frozenset[str]) -> Iterator[tuple[Node, bool]]:
    """Each node, with True on the way in and False on the way out. Those of the types in `leaves` are not entered."""
    stack = [(root, True)]
    while stack:
        node, entering = stack.pop()
        yield node, entering
        if entering:
            stack.append((node, False))
            stack += [] if node.type in leaves else [(child, True) for child in reversed(node.children)]
