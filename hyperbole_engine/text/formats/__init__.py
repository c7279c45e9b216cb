"""Finding the prose in a document. A format is a module with `paragraphs(source)`, listed here."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePath

from ...errors import InputError
from ..prose import Paragraph
from . import chat, commit, latex, mail, markdown, plain

FORMATS: dict[str, Callable[[str], Iterator[Paragraph]]] = {
    "text": plain.paragraphs,
    "markdown": markdown.paragraphs,
    "latex": latex.paragraphs,
    "commit": commit.paragraphs,
    "mail": mail.paragraphs,
    "chat": chat.paragraphs,
}
_FILE_NAMES = {
    "commit": r"(commit_edit|merge_|squash_|tag_edit)msg",
    "markdown": r".*\.(md|markdown|mdown|mkd|mdx|qmd|rmd)",
    "latex": r".*\.(tex|latex|ltx)",
    "mail": r".*\.(eml|mail)|(neo)?mutt-.*",
    "text": r".*\.(txt|text)|readme",
}
_LANGUAGE_IDS = {
    "commit": ("gitcommit", "git-commit", "scminput"),
    "markdown": ("markdown", "gfm", "mdx", "quarto", "rmd"),
    "latex": ("latex", "tex", "plaintex"),
    "mail": ("mail", "email", "message"),
}


def format_of(name: str, language_id: str = "") -> str | None:
    """By what an editor calls the language, or else by the file's name. None if neither is known."""
    for format_name, ids in _LANGUAGE_IDS.items():
        if language_id.lower() in ids:
            return format_name
    name = PurePath(name).name.lower()
    return next((format_name for format_name, pattern in _FILE_NAMES.items() if re.fullmatch(pattern, name)), None)


def paragraphs(source: str, format_name: str) -> list[Paragraph]:
    """In the document's order."""
    if format_name not in FORMATS:
        raise InputError(f"unknown format {format_name!r}; choose from {', '.join(FORMATS)}")
    return list(FORMATS[format_name](source))
