"""The language server on a Markdown document of 50,000 words."""

import time
from collections.abc import Callable

import psutil

from support.lsp_client import Client
from support.processes import wait_until

from .common import megabytes, report, sentences, timed

INVOKED, AUTOMATIC = 1, 2


def document(words: int) -> str:
    pool, paragraphs = sentences("train"), []
    while words > 0:
        paragraphs.append(" ".join(pool.pop() for _ in range(5)))
        words -= len(paragraphs[-1].split())
    return "\n\n".join(paragraphs) + "\n\n"


def processor_seconds(client: Client, seconds: float) -> float:
    process = psutil.Process(client.process.pid)
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    return sum(process.cpu_times()[:2]) - before


def paced(method: str, client: Client, params: Callable[[int], dict]) -> list[float]:
    results = []
    for i in range(100):
        results.append(timed(client.request, method, params(i)))
        time.sleep(0.03)
    return results


def main() -> None:
    text, began = document(50_000), time.perf_counter()
    with Client() as client:
        report("Process start to the answer to initialize", [time.perf_counter() - began])
        client.flagged(client.open("The bus is slow."))
        report("Process start to the first flag", [time.perf_counter() - began])
        wait_until(lambda: not processor_seconds(client, 0.5))

        began = time.perf_counter()
        uri = client.open(text)
        flags = client.diagnostics(uri, where=bool)
        report("Opening to the first flags", [time.perf_counter() - began])

        def place(i: int, trigger: int = AUTOMATIC) -> dict:
            where = flags[i % len(flags)]["range"]
            context = {"diagnostics": [], "triggerKind": trigger}
            return {"textDocument": {"uri": uri}, "position": where["start"], "range": where, "context": context}

        report("Hover during the scan", paced("textDocument/hover", client, place))
        report("Automatic code action during the scan", paced("textDocument/codeAction", client, place))
        wait_until(lambda: not processor_seconds(client, 0.5), 900)
        print(f"The whole scan: {time.perf_counter() - began:.0f} s")

        flags, asked, rested = client.sent("textDocument/publishDiagnostics")[-1]["diagnostics"], [], []
        for i in range(100):
            client.request("textDocument/codeAction", place(100 + 8 * i))
            time.sleep(1)
            rested.append(timed(client.request, "textDocument/codeAction", place(100 + 8 * i, INVOKED)))
            if i < 10:
                asked.append(timed(client.request, "textDocument/codeAction", place(104 + 8 * i, INVOKED)))
        report("Rewrites after a pause of a second", rested)
        report("Rewrites without a pause", asked)

        delays = []
        for i, sentence in enumerate(sentences("test")[:100]):
            at, since = client.texts[uri].index("\n\n", i * 2000), len(client.received)
            client.change(uri, at, at, f" {sentence}")
            delays.append(timed(client.diagnostics, uri, since))
        report("A new sentence to its flags", delays)
        time.sleep(2)
        print(f"Processor time in 5 idle seconds: {processor_seconds(client, 5):.2f} s")

        uri = client.open("")
        typed = " ".join(sentences("dev"))
        for edit in range(10_001):
            length, since = len(client.texts[uri]), len(client.received)
            client.change(uri, 0 if length > 300 else length, length, typed[edit % len(typed)])
            if edit % 10 == 0:
                client.diagnostics(uri, since)
            if edit % 2500 == 0:
                print(f"Resident after {edit:,} edits: {megabytes(client.process.pid)}", flush=True)


if __name__ == "__main__":
    main()
