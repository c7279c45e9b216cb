"""Filling a data folder from the public data sets' own repositories, at pinned commits."""

import tomllib
from pathlib import Path

from hyperbole_engine.download import Progress, download, sha256, silent

GITHUB = "https://raw.githubusercontent.com"
SOURCES = Path(__file__).with_name("sources.toml")


def fetch(data_dir: Path, mirror: str = GITHUB, progress: Progress = silent, sources: Path = SOURCES) -> list[str]:
    """Download what is missing or damaged, and return those files' names. `mirror` is laid out as GitHub is."""
    fetched = []
    for name, source in tomllib.loads(sources.read_text(encoding="utf-8")).items():
        target = data_dir / name
        if not target.is_file() or sha256(target) != source["sha256"]:
            download(f"{mirror.rstrip('/')}/{source['path']}", target, source["sha256"], progress, name)
            fetched.append(name)
    return fetched
