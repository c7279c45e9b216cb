"""The list of code actions at a cursor or a selection."""

from lsprotocol import types

from hyperbole_engine.flags import Flag
from hyperbole_engine.places import Place, is_selection, place_at

from . import edits
from .buffer import Buffer
from .commands import APPLY, IGNORE, NEVER, REWRITE_ALL, SUGGEST, generate
from .edits import Json
from .offers import Offer
from .server import Server

KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
WHOLE = "source.hyperbole.toneDown"  # Not under source.fixAll, which many editors run on saving.
MANY_WORDS = 3


def _command(title: str, command: str, argument: Json) -> Json:
    return {"title": title, "command": {"title": title, "command": command, "arguments": [argument]}}


def _flag_at(buffer: Buffer, start: int, end: int) -> Flag | None:
    view = buffer.view_of(buffer.version)
    return view.flag_at(start, end) if view else None


def _rewrite(server: Server, buffer: Buffer, offer: Offer) -> Json:
    """A versioned edit is the last resort but one, because VS Code ignores the version."""
    data = edits.address(buffer, buffer.version, offer.start, offer.end) | {"newText": offer.new_text}
    resolves = "edit" in (server.can("text_document.code_action.resolve_support.properties") or ())
    if resolves and server.can("text_document.code_action.data_support"):
        return {"title": offer.title, "data": data}
    if server.can("workspace.apply_edit"):
        return _command(offer.title, APPLY, data)
    return {"title": offer.title, "edit": edits.workspace_edit(server, data)}


def _rewrites(server: Server, buffer: Buffer, offers: list[Offer], here: Json) -> list[Json]:
    """Never a rewrite alone: Eglot applies a lone action without showing it."""
    return [
        *(_rewrite(server, buffer, offer) for offer in offers),
        _command("More suggestions…", SUGGEST, here | {"more": True}),
        *(
            _command(f"Never suggest “{o.replacement}”", NEVER, {"uri": buffer.uri, "value": o.replacement})
            for o in offers
        ),
    ]


def _invitation(place: Place | None, here: Json) -> Json:
    return _command("Tone down…" if place and place.direction == "down" else "Suggest exaggerations…", SUGGEST, here)


async def _when_asked(server: Server, buffer: Buffer, start: int, end: int) -> list[Json]:
    text = buffer.version.text
    place, offers = await generate(server, buffer, start, end)
    if buffer.version.text is not text:
        return []
    here = edits.address(buffer, buffer.version, start, end)
    if offers:
        return _rewrites(server, buffer, offers, here)
    # The invitation's command says why there is nothing.
    return [_invitation(place, here)] if _flag_at(buffer, start, end) or (place and place.obstacle) else []


def _unasked(server: Server, buffer: Buffer, start: int, end: int, pointed: bool) -> list[Json]:
    """The editor asks whenever the cursor rests, so no model runs."""
    view, here = buffer.view_of(buffer.version), edits.address(buffer, buffer.version, start, end)
    if not view:
        return [_invitation(None, here)] if pointed else []
    flag = view.flag_at(start, end)
    place = place_at(view.document, start, end, flag, None, whole_sentence=False)
    # A cursor on an unflagged flat phrase is not worth a light bulb.
    if not place or not (pointed or place.direction == "down"):
        return [_invitation(None, here)] if flag else []
    offers = server.offers.cached(place, server.wish(buffer))
    if offers:
        return _rewrites(server, buffer, offers, here)
    return [_invitation(place, here)] if offers is None or flag else []


def _wholesale(server: Server, buffer: Buffer, start: int, end: int) -> list[Json]:
    """For a selection of several words, or else for the document."""
    if not server.can("workspace.apply_edit"):
        return []
    selected = len(buffer.version.text[start : min(end, start + 200)].split()) > MANY_WORDS
    here, what = (
        edits.address(buffer, buffer.version, start, end if selected else start),
        "selection" if selected else "document",
    )
    return [
        _command(f"Tone down the whole {what}", REWRITE_ALL, here | {"down": True}),
        _command(f"Exaggerate the whole {what}", REWRITE_ALL, here | {"down": False}),
    ]


async def code_action(server: Server, params: types.CodeActionParams) -> list[Json]:
    buffer, context = server.buffers.get(params.text_document.uri), params.context
    kinds = [k.value for k in KINDS if not context.only or any(k.value.startswith(only) for only in context.only)]
    if not buffer or buffer.too_large:
        return []
    text, (start, end) = buffer.version.text, buffer.version.positions.offsets(params.range)
    if not kinds:  # A bare `source` may be an editor's request on saving, unless the writer made it.
        by_hand = context.trigger_kind == types.CodeActionTriggerKind.Invoked and "source" in (context.only or ())
        named = any(only in (WHOLE, "source.hyperbole") for only in context.only or ())
        return [action | {"kind": WHOLE} for action in _wholesale(server, buffer, 0, 0)[:1] if by_hand or named]
    server.note_cursor(buffer, start)
    on_a_flag = _flag_at(buffer, start, end) or any(d.source == "hyperbole" for d in context.diagnostics)
    pointed = bool(on_a_flag) or is_selection(start, end)
    if context.trigger_kind == types.CodeActionTriggerKind.Invoked or (not context.trigger_kind and pointed):
        actions, whole = await _when_asked(server, buffer, start, end), KINDS[-1].value in kinds
    else:
        actions, whole = _unasked(server, buffer, start, end, pointed), False
    flag = _flag_at(buffer, start, end) if buffer.version.text is text else None
    if flag:
        actions.append(_command("Ignore this flag", IGNORE, {"uri": buffer.uri, "value": flag.key}))
    last = _wholesale(server, buffer, start, end) if whole and buffer.version.text is text else []
    return [a | {"kind": kinds[0] if flag else kinds[-1]} for a in actions] + [a | {"kind": kinds[-1]} for a in last]
