"""Base checkpoints: fetched from the Hugging Face hub once, at a pinned revision, or read from a folder."""

import os
import re
import shutil
from pathlib import Path

import platformdirs
from filelock import FileLock

from .bundle import Base
from .download import Progress, download, sha256, silent
from .errors import ModelError

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)


def cache_folder() -> Path:
    return Path(os.environ.get("HYPERBOLE_CACHE") or platformdirs.user_cache_dir("hyperbole", appauthor=False))


def _url(name: str, revision: str, file: str) -> str:
    return f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co').rstrip('/')}/{name}/resolve/{revision}/{file}"


def pin(name: str, revision: str = "main") -> Base:
    """A folder by its absolute path, or a hub model at the commit that `revision` means now."""
    if Path(name).is_dir():
        return Base(str(Path(name).resolve()), "")
    if re.fullmatch("[0-9a-f]{40}", revision):
        return Base(name, revision)
    import httpx

    try:
        reply = httpx.head(_url(name, revision, "config.json"), timeout=60)
        return Base(name, reply.headers["x-repo-commit"])
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
        raise ModelError(f"{name} is neither a folder nor a model that the hub serves at {revision}") from error


def base_folder(base: Base, root: Path | None = None) -> Path:
    if not base.revision:
        return Path(base.name)
    return (root or cache_folder()) / "bases" / base.name.replace("/", "--") / base.revision


def _copy_from(source: Path, base: Base, file: str, target: Path) -> None:
    """`source` is a copy of another machine's cache folder, or has a folder named after each model."""
    places = [base_folder(base, source), source / base.name, source / base.name.split("/")[-1]]
    found = next((place / file for place in places if (place / file).is_file()), None)
    if found is None:
        raise ModelError(f"{source} has no {file} of {base.name}; looked in {', '.join(map(str, places))}")
    partial = target.with_name(file + ".copy")
    shutil.copyfile(found, partial)
    if file in base.checksums and sha256(partial) != base.checksums[file]:
        partial.unlink()
        raise ModelError(f"{found} is damaged, or not from revision {base.revision} of {base.name}")
    partial.replace(target)


def fetch_base(base: Base, progress: Progress = silent, source: Path | None = None, weights: bool = True) -> Path:
    """The folder with the base's files. Only missing or damaged ones are fetched, from `source` if given."""
    folder = base_folder(base)
    if not base.revision:
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        for file in FILES if weights else FILES[:-1]:
            target, checksum = folder / file, base.checksums.get(file)
            if target.exists() and (not checksum or sha256(target) == checksum):
                continue
            if source:
                _copy_from(source, base, file, target)
            else:
                download(_url(base.name, base.revision, file), target, checksum, progress, f"{base.name}/{file}")
    return folder
