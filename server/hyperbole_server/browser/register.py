"""Telling browsers how to start the host: a launcher, and a manifest where each browser looks for one."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

NAME = "hyperbole.engine"
# The one extension that may start the host, as each family knows it from editors/browser/static/manifest.json.
CHROMIUM_ID, FIREFOX_ID = "jnlnpcapkcccffgnimlfcnhnebedndee", "{59e93616-7685-4bb0-9ad0-aeccd1c27f83}"
CARRIED = ("HYPERBOLE_CACHE", "HF_ENDPOINT", "HF_HUB_OFFLINE")  # A browser does not have the shell's variables.


class Browser(NamedTuple):
    """Its program, its folder among the settings of Linux and of macOS, and its key in Windows' registry."""

    name: str
    program: str
    linux: str
    mac: str
    key: str


FIREFOX = Browser("Firefox", "firefox", "mozilla", "Mozilla", "Mozilla")
BROWSERS = (
    Browser("Chromium", "chromium", "chromium", "Chromium", "Chromium"),
    Browser("Chrome", "google-chrome", "google-chrome", "Google/Chrome", r"Google\Chrome"),
    Browser("Edge", "microsoft-edge", "microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
    Browser("Brave", "brave-browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", r"Google\Chrome"),
    FIREFOX,
)


def _own_folder() -> Path:
    return platformdirs.user_data_path("hyperbole", appauthor=False) / "browser"


def _settings_folder(browser: Browser) -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support" / browser.mac
    return platformdirs.user_config_path() / browser.linux


def _is_installed(browser: Browser) -> bool:
    """On Windows, a key for a browser that is absent does no harm."""
    folders = [_settings_folder(browser)]
    if browser == FIREFOX:
        folders += [Path.home() / ".mozilla", Path.home() / "Library/Application Support/Firefox"]
    return sys.platform == "win32" or bool(shutil.which(browser.program)) or any(map(Path.is_dir, folders))


def _manifest_file(browser: Browser) -> Path:
    if sys.platform == "win32":
        return _own_folder() / f"{browser.name}.json"
    if sys.platform == "linux" and browser == FIREFOX:
        return Path.home() / ".mozilla/native-messaging-hosts" / f"{NAME}.json"
    return _settings_folder(browser) / "NativeMessagingHosts" / f"{NAME}.json"


def _set_key(browser: Browser, manifest: Path | None) -> None:
    if sys.platform == "win32":
        import winreg

        key = rf"Software\{browser.key}\NativeMessagingHosts\{NAME}"
        if manifest:
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, str(manifest))
        else:
            with suppress(FileNotFoundError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


def _write_launcher(options: Sequence[str]) -> Path:
    """A manifest can name a program, but no arguments."""
    command = [sys.executable, "-P", "-m", "hyperbole_server", "browser", "host", *options]
    variables = [f"{name}={os.environ[name]}" for name in CARRIED if os.environ.get(name)]
    if sys.platform == "win32":
        lines = ["@echo off", "chcp 65001 >nul", *(f'set "{v}"' for v in variables), subprocess.list2cmdline(command)]
        path, script = _own_folder() / "host.bat", "\n".join(lines).replace("%", "%%")
    else:
        path, script = _own_folder() / "host", f"#!/bin/sh\nexec {shlex.join(['env', *variables, *command])}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script + "\n", encoding="utf-8")
    path.chmod(0o700)
    return path


def register(options: Sequence[str]) -> dict[str, Path]:
    """The manifests that were written, by browser. The host will be started with `options`."""
    found = {browser: _manifest_file(browser) for browser in BROWSERS if _is_installed(browser)}
    launcher = _write_launcher(options) if found else None
    for browser, path in found.items():
        allowed = (
            {"allowed_extensions": [FIREFOX_ID]}
            if browser == FIREFOX
            else {"allowed_origins": [f"chrome-extension://{CHROMIUM_ID}/"]}
        )
        manifest = {"name": NAME, "description": "Hyperbole's engine", "path": str(launcher), "type": "stdio"}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest | allowed, indent=1) + "\n", encoding="utf-8")
        _set_key(browser, path)
    return {browser.name: path for browser, path in found.items()}


def unregister() -> list[str]:
    """The browsers for which there was a manifest."""
    had = [browser.name for browser in BROWSERS if _manifest_file(browser).exists()]
    for browser in BROWSERS:
        _manifest_file(browser).unlink(missing_ok=True)
        _set_key(browser, None)
    shutil.rmtree(_own_folder(), ignore_errors=True)
    return had
