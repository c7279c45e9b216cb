"""Rewriting a whole document: which edits there are to make, and making them until none is left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .control import Cancel, Progress, never, silent, stop_if
from .document import MAX_DOCUMENT, Document, Judged, Located
from .flags import Flag, Policy, flags, is_exempt
from .models.prompts import Mask
from .pipeline.rounds import CONFIDENT
from .pipeline.seams import with_article
from .places import NONE_GOOD_ENOUGH, Place, flagged_place
from .records import Change, Left, Revision, Suggestion
from .request import MAX_RECENT, Request
from .restraint import SENSITIVE_SUBJECT
from .text.edits import Edit, composed
from .text.shouting import calmed

WORTH_IT = 0.35  # The score from which an exaggeration is made without being seen. It also counts wit.
MAX_PASSES = 12  # A pass makes one edit in a sentence, so that each is judged with the others in place.

Rewrite = Callable[[Document, Place, Request, Cancel], list[Suggestion]]


class Option(NamedTuple):
    edit: Edit
    replacement: str  # Without the document's line breaks and escapes.
    score: float


class Reviser:
    """From `Engine.reviser`. Its document has to be read before `findings` or `calming` can tell anything."""

    def __init__(
        self, document: Document, policy: Policy, request: Request, rewrite: Rewrite, is_word: Callable[[str], bool]
    ) -> None:
        self.document, self.request = document, request
        self._down = request.level == "plain"
        self.policy = replace(
            policy, flag="none" if policy.flag == "none" else "hyperbole" if self._down else "literal"
        )
        self._rewrite, self._is_word = rewrite, is_word
        self._used: set[str] = set()
        self._damaging: set[tuple[str, str]] = set()  # Sentences, each with a replacement.
        self._made: dict[object, list[Suggestion]] = {}

    def findings(self, start: int = 0, end: int = MAX_DOCUMENT) -> list[Flag]:
        return flags(self.document, self.policy, start, end, only_inside=True)

    def _settled(self, start: int, end: int) -> set[Located]:
        """The sentences that have an ignored flag. It holds only while they keep their words, so they do."""
        every = replace(self.policy, density="all")
        shown = set(flags(self.document, every, start, end)) if self.policy.ignored else None
        found = flags(self.document, replace(every, ignored=frozenset()), start, end) if shown is not None else []
        return {flag.sentence for flag in found if flag not in (shown or ())}

    def _unchecked(self, flag: Flag, cancel: Cancel) -> list[Option]:
        place = flagged_place(self.document, flag)
        key = place.masks, place.obstacle, self.request.recent
        if key not in self._made:
            self._made[key] = self._rewrite(self.document, place, self.request, cancel)
        edits = ((flag.sentence.edit(s.start, s.end, s.replacement), s) for s in self._made[key])
        return [Option(edit, s.replacement, s.score) for edit, s in edits if edit]

    def options(self, flag: Flag, cancel: Cancel = never) -> list[Option]:
        """Best first. None of them damages the document."""
        return [option for option in self._unchecked(flag, cancel) if self.document.harmless([option.edit])]

    def typed(self, flag: Flag, words: str) -> Edit | None:
        """The writer's own words in a flag's place, if they do no damage."""
        mask, replacement = with_article(Mask(flag.sentence.text, flag.span.start, flag.span.end), words)
        edit = flag.sentence.edit(mask.start, mask.end, replacement)
        return edit if edit and self.document.harmless([edit]) else None

    def note_used(self, replacement: str) -> None:
        if not self._down:
            self.request = replace(self.request, recent=(*self.request.recent, replacement)[-MAX_RECENT:])

    def calming(self, start: int = 0, end: int = MAX_DOCUMENT) -> Iterator[tuple[Judged, list[Edit]]]:
        """The sentences that shout, each with its edits. A cry for help is left as it is."""
        for item in self.document.judged(start, end) if self.policy.flag == "hyperbole" else ():
            if item.reading.unread or (item.verdict.personal and not item.verdict.insult):
                continue
            changes = (
                c
                for c in calmed(item.sentence.text, self._is_word)
                if not is_exempt(self.document, self.policy, item.sentence, c[0], c[1])
            )
            edits = [
                edit
                for change in changes
                if (edit := item.sentence.edit(*change)) and start <= edit.start <= edit.end <= end
            ]
            if edits:
                yield item, edits

    def best(self, found: Sequence[Flag]) -> dict[Flag, Edit]:
        """Each flag's first option, with one reading of the document for all that do not overlap."""
        firsts = {flag: options[0].edit for flag in found if (options := self._unchecked(flag, never))}
        edits = sorted(set(firsts.values()))
        apart = [
            edit for before, edit in zip([None, *edits], edits, strict=False) if not before or before.end < edit.start
        ]
        others = (edit for edit in set(edits) - set(apart) if self.document.harmless([edit]))
        safe = {*self.document.harmless(apart), *others}
        return {flag: edit for flag, edit in firsts.items() if edit in safe}

    def _choose(self, flag: Flag, cancel: Cancel) -> Option | None:
        """A figure that has been used already is not used again."""
        options = (o for o in self._unchecked(flag, cancel) if o.score >= (CONFIDENT if self._down else WORTH_IT))
        fresh = (o for o in options if self._down or o.replacement.lower() not in self._used)
        return next((o for o in fresh if (flag.sentence.text, o.replacement) not in self._damaging), None)

    def _pass(self, start: int, end: int, cancel: Cancel, progress: Progress) -> list[Edit] | None:
        """None if there is nothing more to try."""
        done = self._settled(start, end)
        shouts = [edit for item, edits in self.calming(start, end) if item.sentence not in done for edit in edits]
        if calming := self.document.harmless(shouts):
            return calming
        chosen, reached, found = dict[Edit, tuple[str, str]](), -1, self.findings(start, end)
        for number, flag in enumerate(found, 1):
            option = None if flag.sentence in done else self._choose(flag, cancel)
            if option and reached < option.edit.start:
                chosen[option.edit], reached = (flag.sentence.text, option.replacement), option.edit.end
                done.add(flag.sentence)
                self._used.add(option.replacement.lower())
                self.note_used(option.replacement)
            progress("Rewriting", number, len(found))
        safe = self.document.harmless(list(chosen))
        self._damaging.update(chosen[edit] for edit in chosen.keys() - safe)
        return safe if chosen else None

    def read(
        self, start: int = 0, end: int = MAX_DOCUMENT, cancel: Cancel = never, progress: Progress = silent
    ) -> None:
        passages = list(self.document.passages(start, end, split=True))
        for first in range(0, len(passages), 8):
            stop_if(cancel)
            self.document.read(passages[first : first + 8], cancel)
            progress("Reading", min(first + 8, len(passages)), len(passages))

    def _why_left(self, flag: Flag) -> str:
        place = flagged_place(self.document, flag)
        if not place.masks:
            return "it touches markup, or words that a link depends on"
        return place.obstacle or ("no rewrite was sure enough" if self._unchecked(flag, never) else NONE_GOOD_ENOUGH)

    def _left(self, start: int, end: int) -> Iterator[Left]:
        settled = self._settled(start, end)
        for flag in self.findings(start, end) if self._down else ():
            reason = "its sentence has an ignored flag" if flag.sentence in settled else self._why_left(flag)
            yield Left(flag.start, flag.end, flag.phrase, reason)
        for passage in self.document.passages(start, end) if self.policy.flag != "none" else ():
            for sentence, _, verdict in self.document.judge(passage):
                if verdict.silence == SENSITIVE_SUBJECT and (verdict.personal or not self._down):
                    yield Left(*sentence.to_source(), sentence.written(0, len(sentence.text)), verdict.silence)

    def revise(
        self, start: int = 0, end: int = MAX_DOCUMENT, cancel: Cancel = never, progress: Progress = silent
    ) -> Revision:
        """Toning down goes on until nothing changes, so that a second run has nothing to do."""
        original, made = self.document.source, list[Edit]()
        self.read(start, end, cancel, progress)
        for number in range(MAX_PASSES if self._down else 1):
            edits = self._pass(start, end, cancel, progress if number < 2 else silent)
            if edits is None:
                break
            made = composed(made, edits, self.document.source)
            end += sum(len(edit.text) - (edit.end - edit.start) for edit in edits)
            self.document = self.document.edited(edits)
            self.read(start, end, cancel)
        changes = tuple(Change(edit.start, edit.end, original[edit.start : edit.end], edit.text) for edit in made)
        return Revision(
            self.document.source, changes, tuple(sorted(self._left(start, end), key=lambda left: left.start))
        )
