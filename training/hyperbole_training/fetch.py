"""Filling a data folder from the public data sets' own repositories, at pinned commits."""

import hashlib
import tomllib
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from hyperbole_engine.control import Progress, silent
from hyperbole_engine.errors import DownloadError
from hyperbole_engine.install.hub import sha256

GITHUB = "https://raw.githubusercontent.com"
SOURCES = Path(__file__).with_name("sources.toml")


def _download(url: str, checksum: str) -> bytes:
    try:
        with urlopen(url, timeout=300) as reply:
            data: bytes = reply.read()
    except (OSError, ValueError, HTTPException) as error:
        raise DownloadError(f"cannot download {url}: {error}") from error
    if hashlib.sha256(data).hexdigest() != checksum:
        raise DownloadError(f"{url} does not match its SHA-256 checksum; nothing was kept")
    return data


def fetch(data_dir: Path, mirror: str = GITHUB, progress: Progress = silent, sources: Path = SOURCES) -> list[str]:
    """Download what is missing or damaged, and return those files' names. `mirror` is laid out as GitHub is."""
    fetched = []
    for name, source in tomllib.loads(sources.read_text(encoding="utf-8")).items():
        target = data_dir / name
        if not target.is_file() or sha256(target) != source["sha256"]:
            progress(f"Downloading {name}", 0, 0)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_download(f"{mirror.rstrip('/')}/{quote(source['path'])}", source["sha256"]))
            fetched.append(name)
    return fetched
