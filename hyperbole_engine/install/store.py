"""The user's cache folder: downloaded base checkpoints, and the bundles built from them."""

import errno
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..control import Progress, silent
from ..errors import DownloadError, InputError, ModelError
from ..models.bundle import BUNDLE, SHIPPED, kit_id, open_bundle
from .build import build_bundle
from .hub import cache_folder
from .selfcheck import DisagreementError


@dataclass(frozen=True)
class Stored:
    """`kind` is "bundle", "old bundle" (of another release), "base" or "probe states"."""

    name: str
    kind: str
    path: Path
    bytes: int


def bundle_folder(kit: Path = SHIPPED) -> Path:
    return cache_folder() / "bundles" / kit_id(kit)


def _lock(progress: Progress = silent) -> FileLock:
    """Held while the cache changes. The system releases it if its holder dies."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_folder() / "lock")
    try:
        lock.acquire(timeout=0)
        lock.release()
    except Timeout:
        progress("Waiting for another process that is installing the models", 0, 0)
    return lock


def install(progress: Progress = silent, source: Path | None = None, repair: bool = False, kit: Path = SHIPPED) -> Path:
    """The shipped models' bundle, built first if it is absent or, with `repair`, damaged."""
    target = bundle_folder(kit)
    if (target / BUNDLE).exists() and not repair:
        return target
    try:
        with _lock(progress):
            with suppress(ModelError):
                open_bundle(target)
                return target
            try:
                build_bundle(kit, target, "int8", progress, source)
            except DisagreementError:
                progress("int8 is not exact enough on this processor, so the slower fp32 will be used", 0, 0)
                build_bundle(kit, target, "fp32", progress, source)
    except DownloadError as error:
        raise ModelError(
            f"{error}. The first use needs the network once: check the connection and try again, "
            "or run: hyperbole models install --from FOLDER"
        ) from error
    except OSError as error:
        remedy = "free 2 GB there" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "make it writable"
        raise ModelError(
            f"cannot install the models in {cache_folder()}: {error.strerror}; {remedy}, "
            "or set HYPERBOLE_CACHE to another folder, and try again"
        ) from error
    return target


def stored() -> list[Stored]:
    def entry(name: str, kind: str, path: Path) -> Stored:
        return Stored(name, kind, path, sum(file.stat().st_size for file in path.rglob("*") if file.is_file()))

    current = bundle_folder()
    bundles, bases = sorted(cache_folder().glob("bundles/*")), sorted(cache_folder().glob("bases/*"))
    return [
        *(entry(path.name, "bundle" if path == current else "old bundle", path) for path in bundles),
        *(entry(path.name.replace("--", "/"), "base", path) for path in bases),
        *(entry(path.name, "probe states", path) for path in sorted(cache_folder().glob("probes/*"))),
    ]


def remove(names: list[str]) -> None:
    with _lock():
        paths = {item.name: item.path for item in stored()}
        if unknown := [name for name in names if name not in paths]:
            raise InputError(f"nothing named {unknown[0]} is installed; `hyperbole models` lists the names")
        for name in set(names):
            (paths[name] / BUNDLE).unlink(missing_ok=True)  # First, so that a half-removed bundle is no bundle.
            shutil.rmtree(paths[name])
