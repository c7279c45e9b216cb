"""First use: fetching the base checkpoints, and building a bundle from them."""

from .hub import cache_folder
from .store import install, remove, stored

__all__ = ["cache_folder", "install", "remove", "stored"]
