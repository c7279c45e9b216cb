"""`hyperbole check` on trees of different files: the first time, and again from its cache."""

import os
import tempfile
from pathlib import Path

from hyperbole_engine.install import install
from support.processes import hyperbole

from .common import sentences, timed

if __name__ == "__main__":
    for count, paragraphs in ((10, 10), (100, 10), (1000, 1)):
        with tempfile.TemporaryDirectory() as folder:
            pool, env = sentences("train"), {"HYPERBOLE_CACHE": f"{folder}/.cache"}
            Path(folder, ".cache").mkdir()
            Path(folder, ".cache/bundles").symlink_to(install().parent)
            for i in range(count):
                text = "\n\n".join(" ".join(pool.pop() for _ in range(3)) for _ in range(paragraphs))
                Path(folder, f"{i}.md").write_text(text, encoding="utf-8")
            words = sum(len(path.read_text(encoding="utf-8").split()) for path in Path(folder).glob("*.md"))
            first, second = (timed(hyperbole, "check", folder, env=env) for _ in range(2))
            kept = os.path.getsize(f"{folder}/.cache/readings/readings.sqlite") / 1e6
            print(
                f"{count:,} files, {words:,} words: {first:.1f} s, then {second:.2f} s ({first / second:.0f} times), "
                f"from {kept:.1f} MB"
            )
