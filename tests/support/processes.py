"""The installed command, as a subprocess."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
HYPERBOLE = str(Path(sys.executable).with_name("hyperbole"))
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def hyperbole(*args, stdin=b"", env=None, cwd=None):
    result = subprocess.run(
        [HYPERBOLE, *(a if isinstance(a, bytes) else str(a) for a in args)],
        input=stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=600,
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result


def wait_until(condition, seconds=90):
    """The limit only keeps a failure from hanging; nothing is timed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def http_server(*args, env=None):
    """Yields the process, once it is ready, with its address as `.url`."""
    command = [HYPERBOLE, "serve", "--port", "0", *args]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | (env or {})
    ) as process:
        try:
            process.url = re.search(r"http://[^/]+", process.stdout.readline())[0]
            wait_until(lambda: httpx.get(f"{process.url}/readyz", timeout=60, trust_env=False).status_code == 200)
            yield process
        finally:
            process.kill()


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
