"""Nothing leaves the machine. Native code is watched too: the process has a proxy on loopback, and an empty home."""

import socket
import subprocess
import sys

import pytest

from hyperbole_engine.install import cache_folder

# ONNX Runtime would report about ten seconds after it starts. It is quiet wherever CI is set.
SCRIPT = """
import sys, time
sys.modules["torch"] = None
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("network"))
from hyperbole_server.cli import main
assert main(["suggest", "The build takes a long time."]) == 0
assert not any(name.startswith("hyperbole_training") for name in sys.modules)
time.sleep(15)
"""


def test_serving_contacts_nobody_leaves_no_identifier_and_needs_no_training_code(installed, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        env = {f"{scheme}_proxy": address for scheme in ("http", "https", "all")}
        env |= {name.upper(): address for name in env} | {"HOME": str(tmp_path), "HYPERBOLE_CACHE": str(cache_folder())}
        result = subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True, text=True)
        assert (result.returncode, "1. The build" in result.stdout) == (0, True), result.stderr
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert list(tmp_path.iterdir()) == []
