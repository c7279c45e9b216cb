"""The research commands of `hyperbole`. Each module imports what is slow only when it runs."""

from typing import Any

from . import bench, evaluate, mover, probe, research


def add_to(commands: Any) -> None:
    for module in (research, mover, evaluate, probe, bench):
        module.add_to(commands)
