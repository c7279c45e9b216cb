"""What a project says about its documents that the documents themselves do not."""

from typing import NamedTuple


class Dialect(NamedTuple):
    prose: tuple[str, ...] = ()  # LaTeX's macros and environments that hold prose.
    not_prose: tuple[str, ...] = ()
    comment: str = "#"  # Git's core.commentChar.
