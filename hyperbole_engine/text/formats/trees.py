"""Parsing with tree-sitter."""

from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from .collect import Twin


def parse(grammar: object, twin: Twin) -> Node:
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
