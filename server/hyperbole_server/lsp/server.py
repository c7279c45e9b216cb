"""The language server's state: open buffers, settings, and when to scan."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hyperbole_engine import Engine
from hyperbole_engine.document import MAX_DOCUMENT
from hyperbole_engine.request import MAX_AVOID, Request

from ..ignores import read_ignores
from ..settings import Layer, Settings, find_project, parse, read_figures, read_project, resolve
from . import diagnostics
from .ahead import make_ahead
from .buffer import Buffer, Version
from .editor import Editor
from .loading import Loader
from .offers import Offers
from .worker import Worker

DEBOUNCE = 0.015  # Seconds. A scan that a later edit overtakes is dropped, so this can be short.
REST = 0.1  # After this long in one place, its rewrites are made.
WORD_PAUSE = 1.5  # After this long, a word in a finished sentence is no longer being typed.


class Server(Editor):
    def __init__(self, open_engine: Callable[..., Engine]) -> None:
        super().__init__()
        self.buffers: dict[str, Buffer] = {}
        self.worker = Worker()
        self.loader = Loader(self, self.worker, open_engine, ready=self._on_ready)
        self.offers = Offers()
        self._pushed_settings: Any = None
        self.client_settings: Layer = {}
        self._timers: dict[str, list[asyncio.TimerHandle]] = {}
        self._current: Buffer | None = None  # Where the writer was last.
        self._resting: asyncio.TimerHandle | None = None

    def preferences(self, buffer: Buffer) -> Settings:
        """With what the writer has ignored and banned."""
        project = find_project(buffer.folder)
        settings = resolve([self.client_settings, read_project(project, self.warn)], buffer.format)
        ignores = read_ignores(project, self.warn)
        return replace(settings, ignored=ignores.flags, avoid=(*settings.avoid, *ignores.phrases))

    def wish(self, buffer: Buffer) -> Request:
        """The editor's files of figures are named from the workspace's folder."""
        settings, folder = self.preferences(buffer), Path(self.workspace.root_path or buffer.folder or ".")
        figures = tuple(figure for name in settings.figures for figure in read_figures(folder / name, self.warn))
        return Request(
            settings.level, avoid=settings.avoid[-MAX_AVOID:], recent=tuple(self.offers.accepted), figures=figures
        )

    def configure(self, settings: Any) -> None:
        section = settings.get("hyperbole", settings) if isinstance(settings, dict) else settings
        self.client_settings = parse(section, "editor settings", self.warn)
        self.rescan_all()

    def push_settings(self, settings: Any) -> None:
        self._pushed_settings = settings
        self.configure(settings)

    async def pull_settings(self) -> None:
        """A client may never answer, so nothing waits for this."""
        with suppress(JsonRpcException):
            answer = await self.workspace_configuration_async(
                types.ConfigurationParams([types.ConfigurationItem(section="hyperbole")])
            )
            self.configure((answer and answer[0]) or self._pushed_settings)

    def publish(self, uri: str, version: int | None, found: list[Any]) -> None:
        params = {"uri": uri, "diagnostics": found} | ({} if version is None else {"version": version})
        self.protocol.send_plain(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def rescan(self, buffer: Buffer) -> None:
        loop = asyncio.get_running_loop()

        def publish(version: Version, found: list[Any]) -> None:
            if self.buffers.get(buffer.uri) is buffer and buffer.version is version:
                self.publish(buffer.uri, version.number, found)
                if buffer is self._current:
                    self.note_cursor(buffer, buffer.focus)

        preferences = self.preferences(buffer)
        if buffer.too_large:
            self.warn(
                f"{buffer.uri.rpartition('/')[2]} is not checked: it is over the limit of {MAX_DOCUMENT:,} characters."
            )
            buffer.view = None
            publish(buffer.version, [])
        elif (engine := self.loader.engine) and not buffer.deleted:
            steps = diagnostics.scan(
                engine,
                buffer,
                buffer.version,
                preferences,
                lambda *result: loop.call_soon_threadsafe(publish, *result),
            )
            self.worker.scan(buffer.uri, steps)

    def note_cursor(self, buffer: Buffer, offset: int) -> None:
        """A scan that is under way comes here next, and if the writer stays, rewrites are made ahead."""

        def rested() -> None:
            if (engine := self.loader.engine) and self.buffers.get(buffer.uri) is buffer:
                self.worker.scan(
                    "ahead", make_ahead(engine, self.offers, buffer, self.wish(buffer), self.worker.is_wanted)
                )

        self._current, buffer.focus = buffer, offset
        if self._resting:
            self._resting.cancel()
        self._resting = asyncio.get_running_loop().call_later(REST, rested)

    def rescan_all(self) -> None:
        for buffer in self.buffers.values():
            self.rescan(buffer)

    def _on_ready(self, engine: Engine) -> None:
        self.rescan_all()
        self.worker.scan("warm up", engine.load_gradually(), last=True)  # It holds up no flag and no request.

    def stop_scanning(self, uri: str) -> None:
        self.worker.scan(uri, None)
        for timer in self._timers.pop(uri, []):
            timer.cancel()

    def edited(self, buffer: Buffer) -> None:
        def word_finished() -> None:
            buffer.version = replace(buffer.version, mid_word=False)
            self.rescan(buffer)

        self.stop_scanning(buffer.uri)
        later = asyncio.get_running_loop().call_later
        self._timers[buffer.uri] = [later(DEBOUNCE, self.rescan, buffer)]
        if buffer.version.mid_word:
            self._timers[buffer.uri].append(later(WORD_PAUSE, word_finished))
