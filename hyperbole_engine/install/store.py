"""The user's cache folder: downloaded base checkpoints, and the bundles built from them."""

import errno
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..control import Progress, silent
from ..errors import DownloadError, InputError, ModelError
from ..models.bundle import BUNDLE, GRAPHS, KIT, SHIPPED, Manifest, kit_id, open_bundle, verify
from ..models.sessions import runtime_id
from .build import add_models
from .hub import WEIGHTS, base_folder, cache_folder
from .selfcheck import DisagreementError

TO_SCORE = {"detector"}
READINGS = "readings"  # The folder of what `check` remembers.


@dataclass(frozen=True)
class Stored:
    """`kind` is "bundle", "old bundle" (of another release or runtime), "base", "check cache" or "probe states"."""

    name: str
    kind: str
    path: Path
    bytes: int


def bundle_folder(kit: Path = SHIPPED) -> Path:
    return cache_folder() / "bundles" / f"{kit_id(kit)}-{runtime_id()}"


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


def _built(folder: Path) -> set[str]:
    """A bundle whose manifest cannot be read is built again."""
    try:
        return Manifest.read(folder / BUNDLE).built
    except ModelError:
        return set()


def _usable(kit: Path, wanted: set[str]) -> Path | None:
    """This runtime's bundle if it has the models, or else another's, which is as right and only heavier on memory."""
    folders = [target := bundle_folder(kit), *sorted(target.parent.glob(f"{kit_id(kit)}-*"))]
    return next((folder for folder in folders if wanted <= _built(folder)), None)


def is_complete() -> bool:
    return _usable(SHIPPED, set(GRAPHS)) is not None


def _has_bases(kit: Path, wanted: set[str]) -> bool:
    bases = Manifest.read(kit / KIT).bases
    return all((base_folder(bases[model]) / WEIGHTS).exists() for model in wanted)


def _forget_if_damaged(target: Path) -> None:
    try:
        manifest = open_bundle(target)
        for name in manifest.files:
            verify(target / name, manifest)
    except ModelError:
        (target / BUNDLE).unlink(missing_ok=True)


def install(
    progress: Progress = silent,
    source: Path | None = None,
    repair: bool = False,
    kit: Path = SHIPPED,
    only_to_score: bool = False,
) -> Path:
    """The shipped bundle. A model is built first if it is absent or, with `repair`, damaged."""
    target, wanted = bundle_folder(kit), TO_SCORE if only_to_score else set(GRAPHS)
    if not repair and wanted <= _built(target):
        return target
    spare = None if repair else _usable(kit, wanted)
    if spare and not _has_bases(kit, wanted):  # A new runtime is no reason to use the network.
        return spare
    try:
        with _lock(progress):
            if repair:
                _forget_if_damaged(target)
            if missing := wanted - _built(target):
                try:
                    add_models(kit, target, "int8", missing, progress, source)
                except DisagreementError:
                    progress("int8 is not exact enough on this processor, so the slower fp32 will be used", 0, 0)
                    add_models(kit, target, "fp32", missing, progress, source)
    except DownloadError as error:
        raise ModelError(
            f"{error}. The first use needs the network once: check the connection and try again, "
            "or run: hyperbole models install --from FOLDER"
        ) from error
    except OSError as error:
        if spare:
            return spare
        remedy = "free 2.5 GB there" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "make it writable"
        raise ModelError(
            f"cannot install the models in {cache_folder()}: {error.strerror}; {remedy}, "
            "or set HYPERBOLE_CACHE to another folder, and try again"
        ) from error
    return target


def stored() -> list[Stored]:
    def entry(name: str, kind: str, path: Path) -> Stored:
        return Stored(name, kind, path, sum(file.stat().st_size for file in path.rglob("*") if file.is_file()))

    current = {bundle_folder(), _usable(SHIPPED, TO_SCORE), _usable(SHIPPED, set(GRAPHS))}
    bundles, bases = sorted(cache_folder().glob("bundles/*")), sorted(cache_folder().glob("bases/*"))
    return [
        *(entry(path.name, "bundle" if path in current else "old bundle", path) for path in bundles),
        *(entry(path.name.replace("--", "/"), "base", path) for path in bases),
        *(entry(path.name, "check cache", path) for path in cache_folder().glob(READINGS)),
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
