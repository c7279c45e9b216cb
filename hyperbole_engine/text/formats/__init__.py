"""Finding the prose in a document. A format is a module with `paragraphs(source)`, listed here."""

import re
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from ...errors import InputError
from ..prose import Paragraph
from .dialect import Dialect


class Format(NamedTuple):
    module: str  # Imported when it is first needed, with its parser.
    file_names: str = ""
    language_ids: str = ""
    has_dialects: bool = False


FORMATS = {
    "text": Format(
        "plain", r"(?!(.*requirements.*|constraints|cmakelists|cmakecache|robots)\.txt).*\.(txt|text)|readme"
    ),
    "markdown": Format("markdown", r".*\.(md|markdown|mdown|mkd|mdx|qmd|rmd|myst)", "markdown gfm mdx quarto rmd myst"),
    "latex": Format("latex", r".*\.(tex|latex|ltx)", "latex tex plaintex", has_dialects=True),
    "rst": Format("rst", r".*\.(rst|rest)", "rst restructuredtext"),
    "asciidoc": Format("asciidoc", r".*\.(adoc|asciidoc)", "asciidoc adoc"),
    "org": Format("org", r".*\.org", "org"),
    "typst": Format("typst", r".*\.typ", "typst typst-ts"),
    "html": Format("html", r".*\.x?html?", "html mhtml"),
    "notebook": Format("notebook", r".*\.ipynb"),
    "commit": Format(
        "commit", r"(commit_edit|merge_|squash_|tag_edit)msg", "gitcommit git-commit scminput", has_dialects=True
    ),
    "mail": Format("mail", r".*\.(eml|mail)|(neo)?mutt-[^.]*", "mail email message"),
    "chat": Format("chat"),
}


def format_of(name: str, language_id: str = "") -> str | None:
    """By what an editor calls the language, or else by the file's name. None if neither is known."""
    by_language = (known for known, entry in FORMATS.items() if language_id.lower() in entry.language_ids.split())
    name = PurePath(name).name.lower()
    by_name = (known for known, entry in FORMATS.items() if name and re.fullmatch(entry.file_names, name))
    return next(by_language, None) or next(by_name, None)


def paragraphs(source: str, format_name: str, dialect: Dialect | None = None) -> list[Paragraph]:
    """In the document's order."""
    if format_name not in FORMATS:
        raise InputError(f"unknown format {format_name!r}; choose from {', '.join(FORMATS)}")
    entry = FORMATS[format_name]
    read = import_module(f"{__name__}.{entry.module}").paragraphs
    return list(read(source, dialect or Dialect()) if entry.has_dialects else read(source))
