"""The commands that code actions and the VS Code extension run."""

from contextlib import suppress
from itertools import islice
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from hyperbole_engine import Cancelled, HyperboleError, InputError
from hyperbole_engine.control import Cancel
from hyperbole_engine.places import MAX_SENTENCES, NONE_GOOD_ENOUGH, Direction, Place, place_at

from ..ignores import remember
from ..settings import find_project
from . import edits, revising
from .buffer import Buffer
from .edits import Json
from .offers import Offer
from .server import Server

APPLY, SUGGEST, REWRITES, NEVER, IGNORE, RETRY, REWRITE_ALL = COMMANDS = [
    f"hyperbole.{name}" for name in ("apply", "suggest", "rewrites", "never", "ignore", "retry", "rewrite")
]
_DIRECTIONS: dict[bool | None, Direction | None] = {True: "down", False: "up", None: None}


async def generate(
    server: Server, buffer: Buffer, start: int, end: int, direction: Direction | None = None, more: bool = False
) -> tuple[Place | None, list[Offer]]:
    """On the inference thread. An edit of the text ends the work."""
    version, engine = buffer.version, await server.loader.wait()
    if not engine or buffer.too_large:
        return None, []
    wish, settings = server.wish(buffer), server.preferences(buffer)

    if not more and (known := buffer.view_of(version)) and (flag := known.flag_at(start, end)):
        at = place_at(known.document, start, end, flag, direction, whole_sentence=True)
        if at and (ready := server.offers.cached(at, wish)) is not None:
            return at, ready  # Made ahead, so there is no step of the worker's to wait for.

    def work(cancel: Cancel) -> tuple[Place | None, list[Offer]]:
        def outdated() -> bool:
            return cancel() or buffer.version.text is not version.text

        if outdated():
            return None, []
        view = buffer.parsed(engine, version, settings)
        view.document.read(islice(view.document.passages(start, end, split=True), MAX_SENTENCES), outdated)
        place = place_at(view.document, start, end, view.flag_at(start, end), direction, whole_sentence=True)
        return place, server.offers.make(engine, view.document, place, wish, more, outdated) if place else []

    with suppress(Cancelled, InputError):
        return await server.worker.do(work)
    return None, []


async def execute(server: Server, params: types.ExecuteCommandParams) -> Any:
    if params.command == RETRY:
        return server.loader.start()
    try:
        data: Json = dict(*params.arguments or ())
        if params.command in (NEVER, IGNORE):
            buffer = server.buffers.get(data["uri"])
            project = find_project(buffer.folder if buffer else None)
            remember(project, "flag" if params.command == IGNORE else "phrase", str(data["value"]))
            return server.rescan_all()
        if params.command == REWRITE_ALL:
            return await revising.rewrite(server, data)
        if params.command == APPLY:
            return await edits.apply(server, data)
        if params.command in (SUGGEST, REWRITES):
            rewrites = await _rewrites(server, data)
            return rewrites if params.command == REWRITES else server.spawn(_let_pick(server, rewrites))
    except HyperboleError as error:
        return server.tell(str(error), types.MessageType.Error)
    except (KeyError, TypeError, ValueError, ExceptionGroup) as error:
        raise JsonRpcInvalidParams(f"malformed arguments for {params.command}") from error
    raise JsonRpcInvalidParams(f"there is no command {params.command}")


async def _rewrites(server: Server, data: Json) -> list[Json]:
    if not (buffer := edits.fresh(server, data)):
        return []
    version, more = buffer.version, bool(data.get("more"))
    start, end = version.positions.offsets(server.typed(data["range"], types.Range))
    place, offers = await generate(server, buffer, start, end, _DIRECTIONS[data.get("down")], more)
    if not server.loader.engine:
        server.tell("The models are not ready yet.")
    elif not offers:
        reason = (place.obstacle or NONE_GOOD_ENOUGH) if place else "select the phrase to rewrite"
        server.tell(f"Nothing {'else ' if more else ''}to suggest here: {reason}.")
    return [{"title": o.title, "newText": o.new_text} | edits.address(buffer, version, o.start, o.end) for o in offers]


async def _let_pick(server: Server, rewrites: list[Json]) -> None:
    """In a prompt where the client has one; either way they are now among the code actions."""
    if not rewrites:
        return
    if server.can("window.show_message") and server.can("workspace.apply_edit"):
        by_title = {rewrite["title"]: rewrite for rewrite in rewrites}
        question = types.ShowMessageRequestParams(
            types.MessageType.Info,
            "Hyperbole suggests:",
            [types.MessageActionItem(title) for title in by_title],
        )
        with suppress(JsonRpcException):
            answer = await server.window_show_message_request_async(question)
            if answer and answer.title in by_title:
                await edits.apply(server, by_title[answer.title])
            return
    server.tell("Rewrites are ready: ask for code actions again.")
