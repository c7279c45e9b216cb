"""The memory that a second language server adds, on Linux, and the disk that a first `score` takes."""

import json
import tempfile

import psutil

from hyperbole_engine.install import cache_folder
from support.lsp_client import Client
from support.processes import hyperbole

from .common import sentences


def use(client: Client, texts: list[str]) -> None:
    uri = client.open("\n\n".join(texts))
    for phrase in client.flagged(uri, where=lambda found: len(found) >= 10)[:10]:
        client.actions(uri, phrase)


if __name__ == "__main__":
    texts = sentences("train")[:40]
    with Client() as first, Client() as second:
        for client in (first, second):
            use(client, texts)
        second.diagnostics(second.open("Der Build dauert sehr lange."))  # So that the language identifier counts too.
        memory = psutil.Process(second.process.pid).memory_full_info()
        print(f"A second server: {memory.uss / 1e6:,.0f} MB of its own, {memory.rss / 1e6:,.0f} MB resident")
    with tempfile.TemporaryDirectory(dir=cache_folder().parent) as folder:
        for command in (["score", "It is slow."], ["models", "install"]):
            hyperbole(*command, env={"HYPERBOLE_CACHE": folder})
            stored = json.loads(hyperbole("models", "--json", env={"HYPERBOLE_CACHE": folder}).stdout)
            print(f"Disk after `{command[0]}`: {sum(item['bytes'] for item in stored) / 1e6:,.0f} MB")
