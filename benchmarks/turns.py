"""A small HTTP request alone, and while the server works on the largest that it takes."""

import threading
import time

import httpx

from support.processes import http_server

from .common import report, sentences, timed

if __name__ == "__main__":
    pool = sentences("train")
    with http_server() as server, httpx.Client(base_url=server.url, timeout=600, trust_env=False) as web:

        def suggest(text: str, **options: object) -> None:
            web.post("/v1/suggest", json={"text": text, **options}).raise_for_status()

        def hog() -> None:
            while not done.is_set():
                text = "\n\n".join(pool.pop() for _ in range(600))[:20_000]
                waits.append(timed(suggest, text, n=20))

        done, waits = threading.Event(), list[float]()
        report("Alone", [timed(suggest, text) for text in sentences("test")[:30]])
        (thread := threading.Thread(target=hog)).start()
        time.sleep(0.5)
        report("Beside 20,000 characters at n=20", [timed(suggest, text) for text in sentences("test")[30:60]])
        done.set()
        thread.join()
        report("The large one", waits)
