"""Makes .venv and installs the project there, unless that is done already. Run by itself, it installs all extras."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
EVERYTHING = "[train,dev]"
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def _pip(*arguments: str, output: int | None = None) -> bool:
    command = [str(PROGRAMS / "python"), "-m", "pip", "install", *arguments]
    stream = sys.stderr if output is None else output
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream) == 0


def _prefer_torch_for_cpus(project: str) -> None:
    """On Linux the usual build brings 2.8 GB of CUDA libraries, which the tests never use."""
    pinned = re.findall(r"torch==[\d.]+", project)[0]
    if _pip("--no-deps", "--no-index", pinned, output=subprocess.DEVNULL):
        return  # It is installed already, or among the wheels that pip is told of.
    if not _pip("--no-deps", "--retries=1", "--timeout=20", "--index-url", CPU_BUILDS, pinned):
        print("PyTorch's build for CPUs cannot be had, so the one for CUDA comes: 2.8 GB.", file=sys.stderr)


def install(extras: str = "") -> None:
    project, stamp = (ROOT / "pyproject.toml").read_text(encoding="utf-8"), VENV / f"installed{extras}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == project:
        return
    print(f"Installing Hyperbole{extras} in .venv", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")) and subprocess.call(
        [os.environ.get("PYTHON", sys.executable), "-m", "venv", VENV]
    ):
        sys.exit("Python could not make .venv; see its message above.")
    if extras and sys.platform == "linux":
        _prefer_torch_for_cpus(project)
    if not _pip("--editable", f".{extras}"):
        sys.exit("The installation failed; see pip's message above.")
    stamp.write_text(project, encoding="utf-8")


def run(program: str) -> NoReturn:
    """Hand this process's arguments to a program of .venv."""
    command = [str(PROGRAMS / program), *sys.argv[1:]]
    if os.name == "nt":  # There, exec neither quotes arguments nor waits.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    install(EVERYTHING)
