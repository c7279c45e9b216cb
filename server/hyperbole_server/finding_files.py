"""Which files `check` and `rewrite` read, and what they pass over."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from hyperbole_engine import InputError
from hyperbole_engine.document import format_of, latex_inputs
from hyperbole_engine.files import LINE_END, read_text

from .settings import Warn, find_project, read_project

STDIN = Path("-")
SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}
OTHER_DOCUMENTS = frozenset(
    ".doc .docx .odt .rtf .pdf .epub .pages .texi .texinfo .pod .textile .wiki .dita .rdoc".split()
)

Rules = tuple[Path, GitIgnoreSpec]  # With the folder that they start from.


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _rules(folder: Path, patterns: Sequence[str]) -> Rules:
    try:
        return folder, GitIgnoreSpec.from_lines(patterns)
    except ValueError:  # Git passes over a malformed pattern too.
        return folder, GitIgnoreSpec.from_lines([line for line in patterns if _is_pattern(line)])


def _is_pattern(line: str) -> bool:
    try:
        return bool(GitIgnoreSpec.from_lines([line]))
    except ValueError:
        return False


def _matches(rules: Sequence[Rules], path: Path, is_folder: bool) -> bool:
    """The last that has a pattern for the path decides."""
    for folder, spec in reversed(rules):
        if path.is_relative_to(folder):
            found = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
            if found is not None:
                return found
    return False


def repository_of(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if os.path.exists(place / ".git")), None)


class Finder:
    def __init__(self, exclude: Sequence[str], fail: Callable[[str], None], warn: Warn) -> None:
        self.passed_over = Counter[str]()
        self._excluded, self._fail, self._warn = _rules(Path.cwd(), exclude)[1], fail, warn
        self._gitignores, self._exclusions = cache(self._read_gitignores), cache(self._read_exclusions)

    def _read_gitignores(self, folder: Path) -> list[Rules]:
        root = repository_of(folder)
        above = self._gitignores(folder.parent) if root and root != folder else []
        files = [folder / ".git/info/exclude"] * (root == folder) + [folder / ".gitignore"]
        try:
            return above + [_rules(folder, LINE_END.split(read_text(file))) for file in files if os.path.isfile(file)]
        except InputError as error:
            self._warn(str(error))
            return above

    def _read_exclusions(self, folder: Path) -> list[Rules]:
        project = find_project(folder)
        patterns = read_project(project, self._warn).get("", {}).get("exclude", ())
        start = Path.cwd() if folder.is_relative_to(Path.cwd()) else Path(folder.anchor)
        return [*([_rules(project.parent, patterns)] if project else []), (start, self._excluded)]

    def _is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        return _matches(self._exclusions(_absolute(path).parent), _absolute(path), is_folder)

    def _wanted(self, path: Path, rules: Sequence[Rules], is_folder: bool) -> bool:
        hidden = path.name.startswith(".") or (is_folder and path.name in SKIPPED_FOLDERS)
        return not (hidden or _matches(rules, _absolute(path), is_folder) or self._is_excluded(path, is_folder))

    def _walk(self, top: Path) -> Iterator[Path]:
        inherited: dict[Path, list[Rules]] = {}
        for name, folders, files in os.walk(
            top, onerror=lambda error: self._fail(f"{error.filename}: {error.strerror}")
        ):
            folder = Path(name)
            here = _absolute(folder)
            # Outside a repository, a .gitignore still holds for the folders below it.
            rules = inherited[here] = (
                inherited.get(here.parent, []) if not repository_of(here) else []
            ) + self._gitignores(here)
            folders[:] = [name for name in sorted(folders) if self._wanted(folder / name, rules, True)]
            self.passed_over.update(
                f"the linked folder {folder / name}" for name in folders if (folder / name).is_symlink()
            )
            for path in (folder / name for name in sorted(files)):
                known, other = format_of(path.name), path.suffix.lower() in OTHER_DOCUMENTS
                if (known or other) and self._wanted(path, rules, False):
                    if known:
                        yield path
                    else:
                        self.passed_over[f"{path.suffix.lower()} files, which it cannot read"] += 1

    def _inputs(self, main: Path) -> Iterator[Path]:
        """What a LaTeX file reads in, and so on, inside its project. TeX names them all from the main file's folder."""
        folder, project = _absolute(main).parent, find_project(_absolute(main).parent)
        root = (project.parent if project else repository_of(folder) or folder).resolve()
        waiting, seen = [main], {main.resolve()}
        while waiting:
            current = waiting.pop()
            try:
                names = latex_inputs(read_text(current)) if os.path.isfile(current) else []
            except InputError:
                continue  # It is named when its own turn comes.
            for name in names:
                places = [base / file for base in (main.parent, current.parent) for file in (f"{name}.tex", name)]
                path = next((Path(os.path.normpath(place)) for place in places if os.path.isfile(place)), None)
                if path and not path.resolve().is_relative_to(root):
                    self.passed_over[f"{path}, which is outside the project"] = 1
                elif path and path.resolve() not in seen and format_of(path.name) and not self._is_excluded(path):
                    seen.add(path.resolve())
                    waiting.append(path)
                    yield path

    def files(self, paths: Sequence[Path], follow: bool = True) -> list[Path]:
        """A named file is taken unless it is excluded; a folder gives the documents that git does not ignore."""
        found: list[Path] = []
        for path in paths:
            if os.path.isdir(path):
                inside = list(self._walk(path))
                found += inside
                if not inside:
                    self._fail(f"{path}: no file of a known format, so nothing there was checked")
            elif path == STDIN or not self._is_excluded(path):
                found.append(path)
        found += [
            read_in for path in found if follow and format_of(path.name) == "latex" for read_in in self._inputs(path)
        ]
        first_names: dict[str, Path] = {}
        for path in found:
            first_names.setdefault(os.path.realpath(path), path)
        return list(first_names.values())
