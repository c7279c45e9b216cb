"""The HTTP server on loopback: one client, 50 clients, and two replicas behind nginx with one killed."""

import itertools
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from support.processes import ROOT, free_port, http_server

from .common import megabytes, sentences

TEXTS = itertools.cycle(sentences("train"))


def load(name: str, url: str, clients: int, seconds: float) -> None:
    """Four scores for each suggestion, as from people typing; no text is sent twice."""
    began, turns = time.perf_counter(), itertools.count()

    def client(_: int) -> Counter[int]:
        statuses: Counter[int] = Counter()
        while time.perf_counter() - began < seconds:
            route = "/v1/score" if next(turns) % 5 else "/v1/suggest"
            statuses[web.post(route, json={"text": next(TEXTS)}).status_code] += 1
        return statuses

    limits = httpx.Limits(max_keepalive_connections=clients)
    with (
        httpx.Client(base_url=url, timeout=120, trust_env=False, limits=limits) as web,
        ThreadPoolExecutor(clients) as pool,
    ):
        statuses = sum(pool.map(client, range(clients)), Counter())
    print(f"{name}: {statuses[200] / (time.perf_counter() - began):.1f} answers a second, {dict(statuses)}", flush=True)


def one_server() -> None:
    with http_server() as server:
        load("1 client", server.url, 1, 30)
        for second in (1, 20, 40, 59):
            threading.Timer(second, lambda at=second: print(f"  resident at {at} s: {megabytes(server.pid)}")).start()
        load("50 clients", server.url, 50, 60)


def replicas() -> None:
    with (
        http_server("--threads", "1") as a,
        http_server("--threads", "1") as b,
        tempfile.TemporaryDirectory() as folder,
    ):
        address, config = f"127.0.0.1:{free_port()}", (ROOT / "docs/nginx.conf").read_text()
        for documented, actual in (("127.0.0.1:8080", address), ("127.0.0.1:8765", a.url), ("127.0.0.1:8766", b.url)):
            config = config.replace(documented, actual.removeprefix("http://"))
        Path(folder, "nginx.conf").write_text(config)
        with subprocess.Popen(
            ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log", "-g", "daemon off;"]
        ) as nginx:
            try:
                time.sleep(1)
                threading.Timer(7, a.kill).start()
                load("10 clients, two replicas, one killed", f"http://{address}", 10, 15)
            finally:
                nginx.terminate()


if __name__ == "__main__":
    one_server()
    replicas()
