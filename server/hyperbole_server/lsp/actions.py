"""Code actions and commands. No edit reaches a text that has changed since the edit was offered.

A follow-up request carries all that it needs, with a checksum of the text that it was made for.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from hyperbole_engine import Cancelled, HyperboleError, Level
from hyperbole_engine.runtime import Cancel

from ..ignores import remember
from ..settings import find_project
from .buffer import Buffer, Version
from .offers import Offer, Offers, Subject, find_subject, flag_at, is_selection, sentences_at

if TYPE_CHECKING:
    from .server import Server

APPLY, SUGGEST, REWRITES, NEVER, IGNORE, RETRY = COMMANDS = [
    f"hyperbole.{name}" for name in ("apply", "suggest", "rewrites", "never", "ignore", "retry")
]
KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]
STALE = "The text has changed since that rewrite was offered. Ask again."
Json = dict[str, Any]


def _command(title: str, kind: str, command: str, argument: Json) -> Json:
    return {
        "title": title,
        "kind": kind,
        "command": {"title": title, "command": command, "arguments": [argument]},
    }


class Actions:
    def __init__(self, server: "Server") -> None:
        self._server, self._offers = server, Offers()

    async def code_action(self, buffer: Buffer, params: types.CodeActionParams) -> list[Json]:
        version, view, context = buffer.version, buffer.view_of(buffer.version), params.context
        start, end = version.positions.offsets(params.range)
        flag = flag_at(view, start, end) if view else None
        wanted = [k.value for k in KINDS if not context.only or any(k.value.startswith(only) for only in context.only)]
        if not wanted or buffer.too_large:  # On saving, editors ask for `source` actions.
            return []
        kind = wanted[0] if flag else wanted[-1]
        pointed = bool(flag) or is_selection(start, end) or any(d.source == "hyperbole" for d in context.diagnostics)
        explicit = context.trigger_kind == types.CodeActionTriggerKind.Invoked or (not context.trigger_kind and pointed)

        subject, offers, engine = None, None, self._server.loader.engine
        if explicit:
            subject, offers = await self._generate(buffer, version, start, end, None, more=False)
            if buffer.version.text is not version.text:
                return []
            flag = flag_at(buffer.view, start, end) if buffer.view else None
        elif view and engine and (subject := find_subject(view, engine.calibration, start, end, None, roam=False)):
            level, avoid = self._preferences(buffer)
            # A cursor on an unflagged flat phrase is not worth a light bulb.
            subject = subject if pointed or subject.down else None
            offers = self._offers.cached(subject, level, avoid) if subject else None

        place = {
            "uri": buffer.uri,
            "checksum": version.checksum,
            "range": version.positions.lsp_range(start, end),
        }
        actions = [self._rewrite_action(buffer, version, offer, kind) for offer in offers or []]
        if offers:  # Never alone: Eglot applies a lone action without showing it.
            actions.append(_command("More suggestions…", kind, SUGGEST, place | {"more": True}))
            for offer in offers:
                actions.append(
                    _command(
                        f"Never suggest “{offer.replacement}”",
                        kind,
                        NEVER,
                        {"uri": buffer.uri, "value": offer.replacement},
                    )
                )
        elif subject or flag or (pointed and not explicit and not view):
            title = "Tone down…" if subject and subject.down else "Suggest exaggerations…"
            actions += [_command(title, kind, SUGGEST, place)] if offers is None or flag else []
        if flag:
            actions.append(_command("Ignore this flag", kind, IGNORE, {"uri": buffer.uri, "value": flag.key}))
        return actions

    def _preferences(self, buffer: Buffer) -> tuple[Level, tuple[str, ...]]:
        settings, ignores = self._server.preferences(buffer)
        return settings.level, (*settings.avoid, *ignores.phrases)

    async def _generate(
        self, buffer: Buffer, version: Version, start: int, end: int, down: bool | None, more: bool
    ) -> tuple[Subject | None, list[Offer]]:
        engine = await self._server.loader.wait()
        if not engine or buffer.too_large:
            return None, []
        level, avoid = self._preferences(buffer)

        def work(cancel: Cancel) -> tuple[Subject | None, list[Offer]]:
            def outdated() -> bool:
                return cancel() or buffer.version.text is not version.text

            if outdated():
                return None, []
            view = buffer.parsed(version)
            view.document.read(engine, sentences_at(view, start, end, split=True), outdated)
            subject = find_subject(view, engine.calibration, start, end, down, roam=True)
            return subject, self._offers.make(engine, subject, level, avoid, more, outdated) if subject else []

        with suppress(Cancelled):
            return await self._server.worker.do(work)
        return None, []

    def _edit_data(self, buffer: Buffer, version: Version, offer: Offer) -> Json:
        where = version.positions.lsp_range(offer.edit.start, offer.edit.end)
        return {"uri": buffer.uri, "checksum": version.checksum, "range": where, "newText": offer.edit.text}

    def _rewrite_action(self, buffer: Buffer, version: Version, offer: Offer, kind: str) -> Json:
        """A versioned edit is the last resort but one, because VS Code ignores the version."""
        data, can = self._edit_data(buffer, version, offer), self._server.can
        if "edit" in (can("text_document.code_action.resolve_support.properties") or ()) and can(
            "text_document.code_action.data_support"
        ):
            return {"title": offer.title, "kind": kind, "data": data}
        if can("workspace.apply_edit"):
            return _command(offer.title, kind, APPLY, data)
        return {"title": offer.title, "kind": kind, "edit": self._workspace_edit(data)}

    def _fresh(self, data: Json) -> Buffer | None:
        buffer = self._server.buffers.get(data["uri"])
        return buffer if buffer and data.get("checksum", buffer.version.checksum) == buffer.version.checksum else None

    def _workspace_edit(self, data: Json) -> Json | None:
        if not (buffer := self._fresh(data)):
            return None
        edits = [{"range": data["range"], "newText": data["newText"]}]
        if self._server.can("workspace.workspace_edit.document_changes"):
            document = {"uri": buffer.uri, "version": buffer.version.number}
            return {"documentChanges": [{"textDocument": document, "edits": edits}]}
        return {"changes": {buffer.uri: edits}}

    def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if isinstance(action.data, dict) and "newText" in action.data:
            if not (edit := self._workspace_edit(action.data)):
                raise JsonRpcException(STALE, types.LSPErrorCodes.ContentModified)
            action.edit = self._server.typed(edit, types.WorkspaceEdit)
        return action

    async def execute(self, params: types.ExecuteCommandParams) -> Any:
        if params.command == RETRY:
            return self._server.loader.start()
        try:
            data: Json = dict(*params.arguments or ())
            if params.command in (NEVER, IGNORE):
                buffer = self._server.buffers.get(data["uri"])
                remember(
                    find_project(buffer.folder if buffer else None),
                    "flag" if params.command == IGNORE else "phrase",
                    str(data["value"]),
                )
                return self._server.rescan_all()
            if params.command == APPLY:
                return await self._apply(data)
            if params.command in (SUGGEST, REWRITES):
                rewrites = await self._rewrites(data)
                return rewrites if params.command == REWRITES else self._server.spawn(self._let_pick(rewrites))
        except HyperboleError as error:
            return self._server.tell(str(error), types.MessageType.Error)
        except (KeyError, TypeError, ValueError, ExceptionGroup) as error:
            raise JsonRpcInvalidParams(f"malformed arguments for {params.command}") from error
        raise JsonRpcInvalidParams(f"there is no command {params.command}")

    async def _apply(self, data: Json) -> None:
        if edit := self._workspace_edit(data):
            await self._server.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(self._server.typed(edit, types.WorkspaceEdit), "Hyperbole")
            )
        else:
            self._server.tell(STALE)

    async def _rewrites(self, data: Json) -> list[Json]:
        if not (buffer := self._fresh(data)):
            self._server.tell(STALE)
            return []
        version = buffer.version
        place = version.positions.offsets(self._server.typed(data["range"], types.Range))
        _, offers = await self._generate(buffer, version, *place, data.get("down"), bool(data.get("more")))
        if not offers:
            ready = self._server.loader.engine
            self._server.tell(
                f"Nothing {'else ' if data.get('more') else ''}to suggest here."
                if ready
                else "The models are not ready yet."
            )
        return [{"title": offer.title, **self._edit_data(buffer, version, offer)} for offer in offers]

    async def _let_pick(self, rewrites: list[Json]) -> None:
        """In a prompt where the client has one; either way they are now among the code actions."""
        if not rewrites:
            return
        if self._server.can("window.show_message") and self._server.can("workspace.apply_edit"):
            by_title = {rewrite["title"]: rewrite for rewrite in rewrites}
            question = types.ShowMessageRequestParams(
                types.MessageType.Info,
                "Hyperbole suggests:",
                [types.MessageActionItem(title) for title in by_title],
            )
            with suppress(JsonRpcException):
                answer = await self._server.window_show_message_request_async(question)
                if answer and answer.title in by_title:
                    await self._apply(by_title[answer.title])
                return
        self._server.tell("Rewrites are ready: ask for code actions again.")
