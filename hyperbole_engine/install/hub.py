"""Base checkpoints: fetched from the Hugging Face hub once, at a pinned revision, or read from a folder."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from tqdm import tqdm

from ..control import Progress, silent
from ..errors import DownloadError, ModelError
from ..models.bundle import Base

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("HYPERBOLE_CACHE") or platformdirs.user_cache_dir("hyperbole", appauthor=False))


def pin(name: str, revision: str = "main") -> Base:
    """A folder by its absolute path, or a hub model at the commit that `revision` means now."""
    if Path(name).is_dir():
        return Base(str(Path(name).resolve()), "")
    if re.fullmatch("[0-9a-f]{40}", revision):
        return Base(name, revision)
    from huggingface_hub import get_hf_file_metadata, hf_hub_url  # Slow to import.

    try:
        return Base(name, str(get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision)).commit_hash))
    except Exception as error:  # The hub's errors and its HTTP client's have no common base.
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


def _download(base: Base, file: str, target: Path, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download

    class Reporting(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(f"Downloading {base.name}/{file}", int(self.n), int(self.total or 0))

    # The library trusts whatever it finds in its folder, and leaves pieces there when it is killed.
    scratch = target.with_name("download")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        got = hf_hub_download(
            base.name,
            file,
            revision=base.revision,
            local_dir=scratch,
            endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None,
            tqdm_class=Reporting,
        )
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's fault, not the network's.
        cause = str(error.__cause__ or error).strip().rstrip(".")
        raise DownloadError(f"cannot download {base.name}/{file}: {cause}") from error
    else:
        if file in base.checksums and sha256(Path(got)) != base.checksums[file]:
            raise DownloadError(f"{base.name}/{file} does not match its SHA-256 checksum; nothing was kept")
        Path(got).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
                _download(base, file, target, progress)
    return folder
