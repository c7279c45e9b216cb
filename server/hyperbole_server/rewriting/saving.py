"""A rewritten text as bytes: in its file's own encoding, in place of the file or as a patch."""

import difflib
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from hyperbole_engine import InputError
from hyperbole_engine.files import detect

from ..sources import Source


def encoded(source: Source, text: str) -> bytes:
    """The codec is the one that gives the file's own bytes back, so none outside the edits can change."""
    name, old = detect(source.data, str(source.path)).encoding, source.document.source
    for codec in (f"{name}_le", f"{name}_be") if name in ("utf_16", "utf_32") else (name,):
        for bom in ("", "\ufeff"):
            if (bom + old).encode(codec, "replace") == source.data:
                try:
                    return (bom + text).encode(codec)
                except UnicodeEncodeError as error:
                    raise InputError(
                        f"its encoding, {name}, cannot hold “{error.object[error.start]}”; it is unchanged"
                    ) from None
    raise InputError("its bytes cannot be written back as they are; it is unchanged")


def refuse_unless_replaceable(path: Path, data: bytes) -> os.stat_result:
    status = path.stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise InputError("it is read-only, and is unchanged")
    if status.st_nlink > 1:
        raise InputError("it has hard links, which replacing it would part; it is unchanged")
    if path.read_bytes() != data:
        raise InputError("it has changed since it was read, and is left as it is")
    return status


def save(source: Source, text: str) -> None:
    """The new file is whole on disk before it takes the old one's name. A link still leads to it."""
    data, path = encoded(source, text), source.path.resolve()
    try:
        status = refuse_unless_replaceable(path, source.data)
        descriptor, name = tempfile.mkstemp(prefix=".hyperbole-", dir=path.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if (made := os.stat(name)).st_uid != status.st_uid or made.st_gid != status.st_gid:
                os.chown(name, status.st_uid, status.st_gid)
            shutil.copystat(path, name)
            os.utime(name)
            refuse_unless_replaceable(path, source.data)
            os.replace(name, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(name)
    except OSError as error:
        raise InputError(f"cannot write it ({error.strerror}); it is unchanged") from error


def _lines(data: bytes) -> list[bytes]:
    """As git has them: only a line feed ends one."""
    *whole, last = data.split(b"\n")
    return [line + b"\n" for line in whole] + ([last + b"\n\\ No newline at end of file\n"] if last else [])


def patch(source: Source, text: str) -> bytes:
    if b"\0" in source.data:
        raise InputError("git takes no patch for UTF-16 or UTF-32; use --write")
    path = source.path.resolve() if source.path.is_symlink() else source.path
    name = os.fsencode(Path(os.path.relpath(path)).as_posix()) + b"\t" * (" " in str(path))
    lines = _lines(source.data), _lines(encoded(source, text))
    return b"".join(difflib.diff_bytes(difflib.unified_diff, *lines, b"a/" + name, b"b/" + name))
