"""The user's cache folder: downloaded base checkpoints, and the bundles built from them."""

import errno
import shutil
from collections.abc import Collection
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
    return Manifest.read(folder / BUNDLE).built if (folder / BUNDLE).exists() else set()


def is_complete() -> bool:
    return _built(bundle_folder()) == GRAPHS.keys()


def _for_another_runtime(target: Path, kit: Path, wanted: set[str]) -> Path | None:
    """Such a bundle is right, only heavier on memory. So it serves where a new one would need the network."""
    bases = Manifest.read(kit / KIT).bases
    if all((base_folder(bases[model]) / WEIGHTS).exists() for model in wanted):
        return None
    return next((other for other in target.parent.glob(f"{kit_id(kit)}-*") if wanted <= _built(other)), None)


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
    only: Collection[str] = GRAPHS,
) -> Path:
    """The shipped bundle. Of `only` these models, any is built first that is absent or, with `repair`, damaged."""
    target, wanted = bundle_folder(kit), set(only)
    if not repair and (ready := target if wanted <= _built(target) else _for_another_runtime(target, kit, wanted)):
        return ready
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
        remedy = "free 2.5 GB there" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "make it writable"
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
