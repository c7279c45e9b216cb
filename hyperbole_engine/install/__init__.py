"""First use: fetching the base checkpoints, and building a bundle from them."""

from .hub import cache_folder
from .store import READINGS, install, is_complete, remove, stored

__all__ = ["READINGS", "cache_folder", "install", "is_complete", "remove", "stored"]
