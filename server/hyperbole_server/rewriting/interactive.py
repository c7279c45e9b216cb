"""Going through a file's places one by one, as `git add -p` does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hyperbole_engine.document import Document, Edit
from hyperbole_engine.flags import Flag
from hyperbole_engine.revise import Reviser

from ..ignores import remember
from ..positions import Positions
from ..sources import Source
from ..terminal import GREEN, RED, ProgressBars, inert, marked

CONTEXT = 70  # Characters on each side.


@dataclass(frozen=True)
class _Question:
    start: int
    end: int
    title: str
    options: list[list[Edit]]
    flag: Flag | None = None


@dataclass(frozen=True)
class _State:
    """The flags before `at` have been answered, as has the shouting before `calmed_to`."""

    document: Document
    at: int = 0
    calmed_to: int = 0
    ignored: tuple[str, ...] = ()
    accepted: int = 0


def _shown(text: str, start: int, end: int, new: str, colour: str) -> str:
    """A range replaced, among the words of its paragraph, on one line."""
    left = text[max(0, start - CONTEXT) : start].replace("\r", "").rpartition("\n\n")[2]
    right = text[end : end + CONTEXT].replace("\r", "").partition("\n\n")[0]
    left = "…" + left.partition(" ")[2] if len(left) == CONTEXT else left
    right = right.rpartition(" ")[0] + "…" if len(right) == CONTEXT else right
    return " ".join(marked(left + new + right, len(left), len(left + new), colour).split())


def _as_one(text: str, edits: list[Edit]) -> Edit:
    first, *rest = sorted(edits)
    for edit in rest:
        first = Edit(first.start, edit.end, first.text + text[first.end : edit.start] + edit.text)
    return first


class Session:
    """`stopped` says that the writer has quit. Nothing is stored before `run` returns, so all can be undone."""

    def __init__(self, source: Source, reviser: Reviser) -> None:
        self.stopped = False
        self._source, self._reviser = source, reviser
        self._history = [_State(source.document)]

    def _questions(self, state: _State) -> Iterator[_Question]:
        """The next flag, after any shouting that comes before its sentence ends."""
        reviser = self._reviser
        flag = next((flag for flag in reviser.findings(state.at) if flag.key not in state.ignored), None)
        for item, edits in reviser.calming(
            state.calmed_to, flag.sentence.to_source()[1] if flag else len(state.document.source)
        ):
            if item.sentence.to_source()[0] >= state.calmed_to and (safe := state.document.harmless(edits)):
                yield _Question(*_as_one(state.document.source, safe)[:2], "shouting", [safe])
        if flag:
            yield _Question(
                flag.start, flag.end, flag.message, [[option.edit] for option in reviser.options(flag)], flag
            )

    def _show(self, question: _Question, text: str) -> None:
        line = Positions(text).position(question.start)[0] + 1
        print(f"\n{inert(f'{self._source.path}:{line}: {question.title}')}")
        print(f"     {_shown(text, question.start, question.end, text[question.start : question.end], RED)}")
        for number, edits in enumerate(question.options, 1):
            print(f"  {number}. {_shown(text, *_as_one(text, edits), GREEN)}")

    def _typed(self, flag: Flag) -> list[Edit]:
        words = input(f"In place of “{inert(flag.phrase)}”: ").strip()
        edit = self._reviser.typed(flag, words) if words else None
        if not edit:
            print("Only words and ordinary punctuation can go there." if words else "Nothing was typed.")
            return []
        return [edit]

    def _after(self, state: _State, question: _Question, edits: list[Edit]) -> _State:
        last = _as_one(state.document.source, edits) if edits else None
        end = last.start + len(last.text) if last else question.end
        if last:
            self._reviser.note_used(last.text)
            growth = len(last.text) - (last.end - last.start)
            state = replace(state, calmed_to=state.calmed_to + growth * (state.calmed_to > last.start))
            state = replace(state, document=state.document.edited(edits), accepted=state.accepted + 1)
        return replace(state, at=end) if question.flag else replace(state, calmed_to=end)

    def _answer(self, state: _State, question: _Question) -> None:
        count, flag = len(question.options), question.flag
        choices = [f"1-{count}" if count > 1 else "1"] * bool(count) + ["(e)dit"] * bool(flag) + ["(s)kip"]
        choices += ["(i)gnore for good"] * bool(flag) + ["(u)ndo"] * (len(self._history) > 1) + ["(q)uit and keep"]
        answer = input(f"{', '.join(choices)}? ").strip().lower()[:2]
        if answer in map(str, range(1, count + 1)):
            self._history.append(self._after(state, question, question.options[int(answer) - 1]))
        elif answer[:1] == "e" and flag and (edits := self._typed(flag)):
            self._history.append(self._after(state, question, edits))
        elif answer[:1] == "s":
            self._history.append(self._after(state, question, []))
        elif answer[:1] == "i" and flag:
            # The ignore holds only while its sentence keeps its words, so the rest of that is passed over.
            self._history.append(replace(state, at=flag.sentence.to_source()[1], ignored=(*state.ignored, flag.key)))
        elif answer[:1] == "u" and len(self._history) > 1:
            self._history.pop()
        self.stopped = answer[:1] == "q"

    def run(self) -> tuple[str, int]:
        """The text, and the number of edits that were accepted."""
        self._reviser.read(progress=ProgressBars(only_on_a_terminal=True))
        while not self.stopped:
            state = self._history[-1]
            self._reviser.document = state.document
            self._reviser.read()
            if not (question := next(self._questions(state), None)):
                break
            self._show(question, state.document.source)
            try:
                self._answer(state, question)
            except EOFError:
                self.stopped = True
        return self._history[-1].document.source, self._history[-1].accepted

    def store_ignores(self) -> None:
        for key in self._history[-1].ignored:
            remember(self._source.project, "flag", key)
