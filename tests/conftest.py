import functools
import http.server
import os
import shutil
import threading

import pytest
from hypothesis import settings

from hyperbole_engine import Engine, store

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_config_folder(tmp_path_factory):
    """No test reads or writes the user's ignore list."""
    os.environ["HYPERBOLE_CONFIG"] = str(tmp_path_factory.mktemp("config"))
    os.environ.pop("HYPERBOLE_MODELS", None)


@pytest.fixture(scope="session")
def installed():
    """The shipped bundle, downloaded and built if this machine does not have it yet."""
    return store.install()


@pytest.fixture(scope="session")
def engine(installed):
    return Engine()


@pytest.fixture
def program():
    """Finds a program that a test drives. CI installs them all, so there a missing one is a failure."""

    def find(name):
        if not (name and shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name or 'a browser'} is not installed")
        return shutil.which(name)

    return find


@pytest.fixture
def file_server(tmp_path):
    """A loopback server for `.folder`, which honours Range and notes each request in `.requests`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["Range"]))
            path = server.folder / self.path.lstrip("/")
            if not path.is_file():
                return self.send_error(404)
            data = path.read_bytes()[int((self.headers["Range"] or "bytes=0-")[6:-1]) :]
            self.send_response(206 if self.headers["Range"] else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: server.cut_after])

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder, server.requests, server.cut_after = tmp_path / "served", [], None
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=functools.partial(server.serve_forever, 0.05), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
