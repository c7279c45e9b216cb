import functools
import hashlib
import http.server
import json
import os
import shutil
import threading

import pytest
from hypothesis import settings

from hyperbole_engine import Engine
from hyperbole_engine.install import store
from hyperbole_server.cli import main
from hyperbole_training.corpus import Corpus
from hyperbole_training.public import split_of
from support.extension import pages

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
settings.load_profile("seeded")

LOUD = ["The tram took a million years.", "The gate is older than the entire universe."]
FLAT = ["The tram took a long time.", "The gate is number 12."]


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


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test drives. CI installs them all, so there a missing one is a failure."""

    def find(name):
        if not (name and shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name or 'a browser'} is not installed")
        return shutil.which(name)

    return find


@pytest.fixture(scope="session")
def page_url(program, tmp_path_factory):
    """With the extension built: the address of a local page of a real editor."""
    program("npm")
    with pages(tmp_path_factory.mktemp("pages")) as address:
        yield address


@pytest.fixture
def file_server(tmp_path):
    """A loopback hub for `.folder`, which honours Range and notes each download in `.requests`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_HEAD(self):
            path = server.folder / self.path.lstrip("/")
            if not path.is_file():
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(path.stat().st_size))
            self.send_header("ETag", f'"{hashlib.sha256(path.name.encode()).hexdigest()}"')
            self.send_header("X-Repo-Commit", path.parent.name)
            self.end_headers()

        def do_GET(self):
            server.requests.append((self.path, self.headers["Range"]))
            path = server.folder / self.path.lstrip("/")
            if not path.is_file():
                return self.send_error(404)
            data = path.read_bytes()[int((self.headers["Range"] or "bytes=0-")[6:-1]) :]
            self.send_response(206 if self.headers["Range"] else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(sent := data[: server.cut_after])
            if len(sent) < len(data):
                server.cut_after = None

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.folder, server.requests, server.cut_after = tmp_path / "served", [], None
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=functools.partial(server.serve_forever, 0.05), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def corpus(tmp_path):
    """With a small stand-in for the public data, whose HYPO has two test rows."""
    real = next(s for i in range(99) if split_of(s := f"My {i + 4}th cup of tea was very hot.") == "test")
    files = {
        "data/hypo/HYPO.tsv": "h\tp\tm\r\n" + "".join(f"{a} \t{b}\t\r\n" for a, b in zip(LOUD, FLAT, strict=True)),
        "data/mflag/test_hyperbole.0": "\n".join(FLAT),
        "data/mflag/test_hyperbole.1": "\n".join(LOUD),
        "data/mflag/literal2hyperbole.txt": "the tram took ages.\nTheirs, two.",
        **{f"data/mflag/{name}": "x" for name in ("valid_hyperbole.0", "valid_hyperbole.1", "train_hyperbole.1")},
        "data/hypo-l/hypo-l.csv": f"s,h,m\n{real},0,0",
        "data/goemotions/train.tsv": f"{real}\t1\tid",
        "data/common-voice/sentence-collector.txt": "Hello.",
        "corpus/pairs/a.txt": "The sofa is {really heavy|a|b|c}.",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    return Corpus(tmp_path / "corpus", tmp_path / "data")


@pytest.fixture
def command(capsys):
    """Runs `hyperbole` in this process, which saves importing torch again. Gives its JSON, its text or its error."""

    def run(*args, status=0):
        capsys.readouterr()
        assert main(list(map(str, args))) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in args else out

    return run
