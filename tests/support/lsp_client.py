"""A language client that shares no code with the server."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import threading

from .processes import HYPERBOLE

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
RESOLVE = {"textDocument": {"codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}}}
COMMANDS = {"workspace": {"applyEdit": True}}
VERSIONED = {"workspace": {"workspaceEdit": {"documentChanges": True}}}


def position(text, offset, encoding="utf-16"):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    codec, width = CODECS[encoding]
    return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec)) // width}


def offset(text, place, encoding="utf-16"):
    start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][place["line"]]
    codec, width = CODECS[encoding]
    return start + len(text[start:].encode(codec)[: place["character"] * width].decode(codec))


class Client:
    def __init__(self, capabilities=None, args=(), env=None, command=None, answers=None, **initialize):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the client)
        self.process = subprocess.Popen(
            command or [HYPERBOLE, "lsp", *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | (env or {}),
        )
        self.received, self.texts, self.versions = [], {}, {}
        self.answers = {"workspace/applyEdit": lambda _: {"applied": True}, **(answers or {})}  # Others go unanswered.
        self._ids, self._arrived, self._writing = itertools.count(1), threading.Condition(), threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        params = {"processId": None, "rootUri": None, "capabilities": capabilities or {}, **initialize}
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.encoding = self.capabilities["positionEncoding"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.log.close()

    def _read(self):
        length = 0
        while line := self.process.stdout.readline():
            assert re.fullmatch(rb"(Content-(Length|Type): .*)?\r\n", line), line
            if line.startswith(b"Content-Length"):
                length = int(line.split()[1])
            elif line == b"\r\n":
                message = json.loads(self.process.stdout.read(length))
                if "id" in message and message.get("method") in self.answers:
                    self.send({"id": message["id"], "result": self.answers[message["method"]](message["params"])})
                with self._arrived:
                    self.received.append(message)
                    self._arrived.notify_all()

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def wait(self, wanted, since=0, seconds=120):
        with self._arrived:
            found = self._arrived.wait_for(lambda: next(filter(wanted, self.received[since:]), None), seconds)
        assert found, f"nothing came; the last messages were {self.received[-3:]}"
        return found

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def begin(self, method, params):
        self.send({"id": (number := next(self._ids)), "method": method, "params": params})
        return number

    def reply(self, number, since=0):
        return self.wait(lambda message: message.get("id") == number and "method" not in message, since)

    def request(self, method, params):
        since = len(self.received)
        reply = self.reply(self.begin(method, params), since)
        assert "error" not in reply, reply
        return reply["result"]

    def sent(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def diagnostics(self, uri, since=0, where=lambda found: True):
        def wanted(message):
            params = message.get("params", {})
            current = params.get("uri") == uri and params.get("version") == self.versions.get(uri)
            return (
                message.get("method") == "textDocument/publishDiagnostics" and current and where(params["diagnostics"])
            )

        return self.wait(wanted, since)["params"]["diagnostics"]

    def flagged(self, uri, since=0, where=lambda found: True):
        """The text under each diagnostic of the current version."""
        return [self.texts[uri][slice(*self.offsets(uri, d["range"]))] for d in self.diagnostics(uri, since, where)]

    def offsets(self, uri, where):
        return [offset(self.texts[uri], where[side], self.encoding) for side in ("start", "end")]

    def range(self, uri, start, end):
        return {side: position(self.texts[uri], at, self.encoding) for side, at in (("start", start), ("end", end))}

    def open(self, text, language="markdown", uri=None):
        uri = uri or f"untitled:Untitled-{next(self._ids)}"
        self.texts[uri], self.versions[uri] = text, 1
        self.notify(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": language, "version": 1, "text": text}}
        )
        return uri

    def change(self, uri, start, end, new, where=None):
        where = where or self.range(uri, start, end)
        self.texts[uri] = self.texts[uri][:start] + new + self.texts[uri][end:]
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"range": where, "text": new}]}
        )

    def hover(self, uri, at):
        return self.request(
            "textDocument/hover",
            {"textDocument": {"uri": uri}, "position": position(self.texts[uri], at, self.encoding)},
        )

    def action_params(self, uri, phrase, select=False, **context):
        start = self.texts[uri].index(phrase)
        where = self.range(uri, start, start + len(phrase)) if select else self.range(uri, start + 1, start + 1)
        return {"textDocument": {"uri": uri}, "range": where, "context": {"diagnostics": [], **context}}

    def actions(self, uri, phrase, select=False, **context):
        return self.request("textDocument/codeAction", self.action_params(uri, phrase, select, **context))

    def run(self, action):
        return self.request(
            "workspace/executeCommand", {name: action["command"][name] for name in ("command", "arguments")}
        )

    def edited(self, uri, workspace_edit):
        """The text as the edit would leave it."""
        edits = (
            workspace_edit["changes"][uri]
            if "changes" in workspace_edit
            else workspace_edit["documentChanges"][0]["edits"]
        )
        text = self.texts[uri]
        for edit in reversed(edits):
            start, end = self.offsets(uri, edit["range"])
            text = text[:start] + edit["newText"] + text[end:]
        return text
