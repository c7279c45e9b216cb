"""Downloading one file: resumable, verified, and never visible half done."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from .errors import DownloadError

# What is being done, how much of it is done, and of how much (bytes for a download; 0 if unknown).
Progress = Callable[[str, int, int], None]


def silent(task: str, done: int, total: int) -> None:
    """A Progress that shows nothing."""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, target: Path, checksum: str | None, progress: Progress = silent, label: str = "") -> None:
    import httpx  # Slow to import, and needed only the first time.

    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".partial")
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={have}-"} if have else {})}
    try:
        with httpx.stream(
            "GET", url, headers=headers, follow_redirects=True, timeout=httpx.Timeout(300, connect=20)
        ) as reply:
            if reply.status_code != httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:  # That means: already whole.
                if reply.is_error:
                    raise DownloadError(f"cannot download {url}: the server answered {reply.status_code}")
                have = have if reply.status_code == httpx.codes.PARTIAL_CONTENT else 0
                total = have + int(reply.headers.get("content-length", 0))
                with partial.open("ab" if have else "wb") as file:
                    for chunk in reply.iter_bytes():
                        have += file.write(chunk)
                        progress(f"Downloading {label or target.name}", have, total)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:  # The last is for a bad proxy setting.
        raise DownloadError(f"cannot download {url}: {error}") from error
    if checksum and sha256(partial) != checksum:
        partial.unlink()
        raise DownloadError(f"{url} does not match its SHA-256 checksum; nothing was kept")
    partial.replace(target)
