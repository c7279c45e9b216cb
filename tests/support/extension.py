"""The built extension in a real browser, with a home of its own, on local pages of real editors."""

import http.server
import os
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlencode

from hyperbole_engine.install import cache_folder
from hyperbole_server.browser.register import CHROMIUM_ID

from .processes import QUIET, ROOT, chromium_path, hyperbole, wait_until

SOURCE = ROOT / "editors/browser"
EDITORS = ["textarea", "react", "contenteditable", "lexical", "slate", "prosemirror", "quill"]
FIELD = "#box textarea, #box [contenteditable=true]"
MESSAGE = "😀 Hi [@Ana Lima], **good morning**!\nThe build takes a long time\nsee you at noon"
RANT = "Our cache is a million times faster.\n**Note** for [@Ana Lima] 😀\nWe ship a revolutionary new parser."
# What the overlay's shadow root shows.
LOOK = """function () {
  const seen = (selector) => [...this.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const centre = (node, box = node.getBoundingClientRect()) => [box.x + box.width / 2, box.y + box.height / 2];
  const texts = (node, tag) => [...node.querySelectorAll(tag)].map((part) => part.textContent);
  return {
    card: seen(".card")[0]?.innerText,
    underlines: seen(".literal, .hyperbole").map((node) => centre(node)),
    offers: seen("li button").map((node) => ({ at: centre(node), old: texts(node, "del"), new: texts(node, "ins") })),
    buttons: Object.fromEntries(seen("button").map((node) => [node.textContent, centre(node)])),
  };
}"""
NOTHING = {"card": None, "underlines": [], "offers": [], "buttons": {}}


def after(text, offer):
    for old, new in zip(offer["old"], offer["new"], strict=True):
        text = text.replace(old, new, 1)
    return text


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def pages(folder):
    """Builds the extension and the pages. Yields a function that gives a page's address."""
    npm = partial(subprocess.run, cwd=SOURCE, check=True)
    npm(["node", "build.js"] if (SOURCE / "node_modules").exists() else ["npm", "run", "zip"])
    npm(["npm", "run", "--silent", "pages", "--", f"--outdir={folder}"])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield lambda host="localhost", **query: f"http://{host}:{server.server_port}/?{urlencode(query)}"
        server.shutdown()


class Home:
    def __init__(self, folder):
        self.folder = folder
        places = {"HOME": folder, "XDG_CONFIG_HOME": folder / ".config", "XDG_DATA_HOME": folder / "my data"}
        self.env = {name: str(path) for name, path in (places | {"HYPERBOLE_CACHE": cache_folder()}).items()}

    def browser(self, *args):
        return hyperbole("browser", *args, env=self.env)


class Chromium:
    def __init__(self, playwright, home):
        self.context = playwright.chromium.launch_persistent_context(
            home.folder / ".config/chromium",
            executable_path=chromium_path(),
            env=os.environ | home.env,
            args=[*QUIET, "--enable-unsafe-extension-debugging"],
            ignore_default_args=["--disable-extensions"],
            viewport={"width": 640, "height": 400},
        )
        self._browser = self.context.browser.new_browser_cdp_session()
        assert self._browser.send("Extensions.loadUnpacked", {"path": str(SOURCE / "dist")})["id"] == CHROMIUM_ID

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def agree_to(self, pattern):
        """Stands in for the browser's own prompt, which a test cannot click."""
        with self.open("chrome://extensions") as settings:
            settings.evaluate(
                "([id, site]) => chrome.developerPrivate.addHostPermission(id, site)", [CHROMIUM_ID, pattern]
            )

    def popup(self, page):
        """The toolbar's button is pressed for `page`, and the popup's page is opened where a test can reach it."""
        popup = self.context.new_page()
        page.bring_to_front()
        tabs = self._browser.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        tab = next(tab["targetId"] for tab in tabs if tab["url"] == page.url)
        self._browser.send("Extensions.triggerAction", {"id": CHROMIUM_ID, "targetId": tab})
        popup.goto(f"chrome-extension://{CHROMIUM_ID}/popup.html")
        return popup

    def look(self, page):
        """The shadow root is closed to the page, but not to the browser's debugger."""
        debugger = self.context.new_cdp_session(page)
        try:
            host = debugger.send("Runtime.evaluate", {"expression": "document.querySelector('[data-hyperbole]')"})
            if "objectId" not in host["result"]:
                return NOTHING
            node = debugger.send("DOM.describeNode", {"objectId": host["result"]["objectId"], "pierce": True})["node"]
            root = debugger.send("DOM.resolveNode", {"backendNodeId": node["shadowRoots"][0]["backendNodeId"]})
            call = {"objectId": root["object"]["objectId"], "functionDeclaration": LOOK, "returnByValue": True}
            return NOTHING | debugger.send("Runtime.callFunctionOn", call)["result"]["value"]
        finally:
            debugger.detach()

    def wait_for(self, page, part):
        return wait_until(lambda: page.wait_for_timeout(40) or self.look(page)[part], 40)
