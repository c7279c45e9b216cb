"""`hyperbole check` on 100 files and on 1,000, of three sentences each, all different."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from support.processes import HYPERBOLE

from .common import sentences

if __name__ == "__main__":
    for count in (1, 100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            pool = sentences("train")
            for i in range(count):
                Path(folder, f"{i}.md").write_text("\n\n".join(pool.pop() for _ in range(3)), encoding="utf-8")
            began = time.perf_counter()
            command = [HYPERBOLE, "check", "--flag", "both", folder]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            peak = os.wait4(process.pid, 0)[2].ru_maxrss
            print(f"{count:,} files: {time.perf_counter() - began:.1f} s, {peak / 1000:,.0f} MB at the peak")
