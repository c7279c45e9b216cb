"""Drives Helix, Emacs or VS Code with the documented set-up: each must show a flag and a hover, and apply a rewrite.

    PYTHONPATH=tests python editors/check.py helix emacs vscode

Helix needs `hx` and `tmux`; Emacs needs `emacs` with Eglot, and `tmux`; VS Code needs `code-server`, Chromium
and a built `editors/vscode/hyperbole.vsix`, and leaves its screenshots in `build/`. Neovim is among the tests.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import Page, expect, sync_playwright

from support.processes import HYPERBOLE, PATH, ROOT, free_port, launch_chromium, wait_until

EDITORS = ROOT / "editors"
PHRASE = "a long time"
LINE = f"The build takes {PHRASE}."


class Terminal:
    def __init__(self, folder: Path) -> None:
        self._command = ["tmux", "-u", "-S", str(folder / "tmux")]
        self._env = os.environ | {"PATH": PATH, "XDG_CONFIG_HOME": str(folder), "LANG": "C.UTF-8"}

    def tmux(self, *args: str) -> str:
        return subprocess.run([*self._command, *args], env=self._env, capture_output=True, text=True).stdout

    def keys(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def see(self, text: str, *nudge: str) -> None:
        """Wait for `text` on the screen, pressing the keys in `nudge` meanwhile."""
        for _ in range(60):
            if text in (screen := self.tmux("capture-pane", "-p")):
                return print("  saw:", next(line.strip() for line in screen.splitlines() if text in line))
            if nudge:
                self.keys(*nudge)
            time.sleep(1)
        raise AssertionError(f"never saw {text!r}:\n{screen}")


@contextmanager
def terminal(folder: Path, *command: str) -> Iterator[Terminal]:
    session = Terminal(folder)
    session.tmux("new-session", "-d", "-x", "120", "-y", "30", "-c", str(folder), *command)
    try:
        yield session
    finally:
        session.tmux("kill-server")


def assert_rewritten(file: Path) -> None:
    wait_until(lambda: PHRASE not in file.read_text(), 30)
    assert file.read_text().startswith("The build takes ")
    print("  saved:", file.read_text().splitlines()[0])


def helix(folder: Path) -> None:
    (folder / "helix").mkdir()
    shutil.copy(EDITORS / "helix/languages.toml", folder / "helix")
    (folder / "notes.md").write_text(LINE + "\n")
    with terminal(folder, "hx", "notes.md:1:20") as screen:
        screen.see("could be exaggerated")
        screen.keys("Space", "k")
        screen.see("Likelihood of exaggeration")
        screen.keys("Space", "a")
        screen.see("→")
        screen.keys("Enter")
        screen.see("[+]")
        screen.keys(":w", "Enter")
        assert_rewritten(folder / "notes.md")


def emacs(folder: Path) -> None:
    (folder / "notes.txt").write_text(LINE + "\n")
    setup = ["--eval", "(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)"]
    setup += ["-f", "package-initialize", "-l", str(EDITORS / "emacs/hyperbole-eglot.el")]
    with terminal(folder, "emacs", "-nw", "-q", "--no-splash", *setup, "+1:20", "notes.txt") as screen:
        screen.see(LINE)
        screen.keys("M-x", "eglot", "Enter")
        screen.see("Flymake[0 0 1]")
        screen.see("Likelihood of exaggeration", "M->", "M-<", "C-f")
        screen.keys("C-e", "M-b", "M-x", "eglot-code-actions", "Enter")
        screen.see("→")
        screen.keys("Enter")
        time.sleep(2)
        if "y or n" in screen.tmux("capture-pane", "-p"):  # An Eglot without resolve confirms a command's edit.
            screen.keys("y")
        screen.see("**")
        screen.keys("C-x", "C-s")
        assert_rewritten(folder / "notes.txt")


def _drive_vscode(page: Page, notes: Path) -> None:
    def palette(command: str) -> None:
        page.keyboard.press("F1")
        page.keyboard.type(command)
        expect(page.locator(".quick-input-list .monaco-list-row").first).to_contain_text(command)
        page.keyboard.press("Enter")

    def rewrite_line(number: int, command: str) -> None:
        line = page.locator(".view-line").nth(number)
        before = line.inner_text()
        line.click(click_count=3)
        palette(command)
        expect(page.locator(".quick-input-list")).to_contain_text("→")
        page.screenshot(path=ROOT / f"build/vscode-{number}.png")
        page.keyboard.press("Enter")
        expect(line).not_to_have_text(before)

    page.locator(".explorer-item", has_text=notes.name).dblclick()
    page.keyboard.press("Control+b")
    expect(page.locator(".squiggly-info")).to_have_count(2)
    page.locator(".view-line").first.click()
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    palette("Show or Focus Hover")
    expect(page.locator(".monaco-hover", has_text="Likelihood of exaggeration")).to_be_visible()
    page.screenshot(path=ROOT / "build/vscode-hover.png")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+.")
    expect(page.locator(".action-widget", has_text="→")).to_be_visible()
    page.screenshot(path=ROOT / "build/vscode-actions.png")
    page.keyboard.press("Enter")
    expect(page.locator(".view-line").first).not_to_contain_text("long")
    rewrite_line(2, "Tone Down Selection")
    rewrite_line(4, "Exaggerate Selection")
    page.keyboard.press("Control+s")
    assert_rewritten(notes)


def vscode(folder: Path) -> None:
    (folder / "data/User").mkdir(parents=True)
    (folder / "notes").mkdir()
    notes = folder / "notes/notes.md"
    notes.write_text(f"{LINE}\n\nOur new cache is a million times faster.\n\nThe meeting room is very cold.\n")
    settings = {"workbench.startupEditor": "none", "editor.fontSize": 17, "editor.minimap.enabled": False}
    settings |= {"chat.disableAIFeatures": True, "workbench.secondarySideBar.defaultVisibility": "hidden"}
    settings |= {"extensions.autoCheckUpdates": False, "telemetry.telemetryLevel": "off"}
    (folder / "data/Machine").mkdir()
    (folder / "data/Machine/settings.json").write_text(json.dumps({"hyperbole.path": HYPERBOLE}))
    (folder / "data/User/settings.json").write_text(json.dumps(settings))
    env = os.environ | {"PATH": PATH, "XDG_CONFIG_HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    command = ["code-server", "--user-data-dir", str(folder / "data"), "--extensions-dir", str(folder / "extensions")]
    subprocess.run([*command, "--install-extension", EDITORS / "vscode/hyperbole.vsix"], env=env, check=True)
    address = f"127.0.0.1:{free_port()}"
    command += [
        "--auth=none",
        "--bind-addr",
        address,
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-workspace-trust",
    ]
    (ROOT / "build").mkdir(exist_ok=True)
    with (
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, start_new_session=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            httpx.Client(transport=httpx.HTTPTransport(retries=8)).get(f"http://{address}/healthz")
            expect.set_options(timeout=30_000)
            page = launch_chromium(playwright).new_page(viewport={"width": 900, "height": 520})
            page.goto(f"http://{address}/?folder={notes.parent}")
            try:
                _drive_vscode(page, notes)
            finally:
                page.screenshot(path=ROOT / "build/vscode-last.png")
        finally:
            os.killpg(server.pid, signal.SIGTERM)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            {"helix": helix, "emacs": emacs, "vscode": vscode}[name](Path(scratch))
