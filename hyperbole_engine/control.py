"""How a caller follows long work, and stops it."""

from collections.abc import Callable

from .errors import Cancelled

# What is being done, how much of it is done, and of how much (bytes for a download; 0 if unknown).
Progress = Callable[[str, int, int], None]
# Polled between steps. It may also block, which is how a server makes requests take turns.
Cancel = Callable[[], bool]


def silent(task: str, done: int, total: int) -> None:
    """A Progress that shows nothing."""


def never() -> bool:
    return False


def stop_if(cancel: Cancel) -> None:
    if cancel():
        raise Cancelled("the request was cancelled")
