"""The engine's public face: whole texts in, records out."""

import re
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from . import mask, store
from .bundle import Calibration
from .download import Progress, silent
from .errors import InputError
from .formats import paragraphs
from .guards import has_slur
from .mask import Reading
from .mover import pattern_masks
from .prompts import Mask
from .prose import Edit, Paragraph
from .records import KINDS, Analysis, Level, RankerName, Rewrites, Sentence, Span, Suggestion
from .rewrite import Request, masks_for, off_limits, rewrite, targets
from .runtime import Cancel, Models, never
from .sentences import split_sentences
from .words import WORD

MAX_CHARACTERS = 20_000  # For `score` and `suggest`. Documents go through `hyperbole_engine.document`.
MAX_SPAN_WORDS = 20
SLUR_REACH = 100  # Characters.
CACHED_SENTENCES = 1000  # Enough for a message that is sent again at each keystroke. A Document keeps its own.


class Located(NamedTuple):
    """A sentence of a paragraph."""

    paragraph: Paragraph
    start: int
    end: int
    text: str

    @property
    def near_slur(self) -> bool:
        """Whether there is one in this sentence or just before it, so that a "they" here may mean its target."""
        return has_slur(self.paragraph.text[max(0, self.start - SLUR_REACH) : self.end])

    def may_flag(self, span: Span, reading: Reading, calibration: Calibration) -> bool:
        """A literal span is flagged only where a rewrite would be offered."""
        if span.kind != "literal":
            return True
        refused = self.near_slur or off_limits(self.text, reading, "strong", calibration)
        return not refused and self.editable(span.start, span.end)

    def to_source(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        return self.paragraph.to_source(self.start + start, self.end if end is None else self.start + end)

    def editable(self, start: int, end: int) -> bool:
        return self.paragraph.editable(self.start + start, self.start + end)

    def edit(self, suggestion: Suggestion) -> Edit | None:
        """The change to the document for a suggestion in this sentence's offsets, if a safe one exists."""
        return self.paragraph.edit(self.start + suggestion.start, self.start + suggestion.end, suggestion.replacement)


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


def choose(sentences: Sequence[Located], start: int, end: int) -> tuple[Located, Mask]:
    """The sentence and mask for a range of the source, widened to whole words."""
    touched = [s for s in sentences if s.to_source()[0] < end and start < s.to_source()[1]]
    if len(touched) > 1:
        raise InputError("the chosen phrase runs over more than one sentence")
    for sentence in touched:
        left, right = (sentence.paragraph.from_source(offset) - sentence.start for offset in (start, end))
        inside = [word for word in WORD.finditer(sentence.text) if word.start() < right and left < word.end()]
        if len(inside) > MAX_SPAN_WORDS:
            raise InputError(f"the chosen phrase has {len(inside)} words; the limit is {MAX_SPAN_WORDS}")
        if inside and sentence.editable(inside[0].start(), inside[-1].end()):
            return sentence, Mask(sentence.text, inside[0].start(), inside[-1].end())
    raise InputError("the chosen phrase is not plain prose: code, links, mentions and markup are never rewritten")


def _find(text: str, span: str | tuple[int, int]) -> tuple[int, int]:
    if not isinstance(span, str):
        if not 0 <= span[0] < span[1] <= len(text):
            raise InputError(f"the range {span[0]}–{span[1]} is empty, or outside the text of {len(text)} characters")
        return span
    phrase = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in span.split())
    for flags in (re.NOFLAG, re.IGNORECASE):
        if phrase and (match := re.search(rf"(?<!\w){phrase}(?!\w)", text, flags)):
            return match.span()
    raise InputError(f"the phrase {span!r} is not in the text as whole words")


class Engine:
    """Scores and rewrites English text. Equal calls give equal results, and threads may share an engine.

    `models` is a bundle's folder. The default is the shipped bundle, which the first use downloads and
    builds, reporting to `progress`. Errors are subclasses of `HyperboleError`.
    """

    def __init__(
        self,
        models: str | PathLike[str] | None = None,
        *,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self.models = Models(Path(models) if models else store.install(progress), threads)
        self.calibration = self.models.manifest.calibration
        self._readings: OrderedDict[str, Reading] = OrderedDict()
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Load now what the first calls would otherwise wait for."""
        self.suggest("Warming up feels slow.", span="slow")

    def score(self, text: str, *, format: str = "chat", cancel: Cancel = never) -> Analysis:
        """How likely each sentence is to exaggerate, and the spans worth flagging."""
        read = self._read_text(text, format, cancel)
        spans = [
            Span(*sentence.to_source(span.start, span.end), span.kind, span.score)
            for sentence, reading in read.items()
            for kind in KINDS
            for span in reading.of(kind, self.calibration.flag[kind])
            if sentence.editable(span.start, span.end) and not sentence.paragraph.quoted
            if sentence.may_flag(span, reading, self.calibration)
        ]
        sentences = _records(read)
        return Analysis(text, _highest(sentences), tuple(sorted(spans, key=lambda span: span.start)), sentences)

    def suggest(
        self,
        text: str,
        level: Level = "strong",
        n: int = 3,
        *,
        span: str | tuple[int, int] | None = None,
        avoid: Sequence[str] = (),
        ranker: RankerName = "learned",
        format: str = "chat",
        cancel: Cancel = never,
    ) -> Rewrites:
        """Up to `n` rewrites, each of one span. `span` picks it: a phrase's first occurrence, or a range.

        No replacement contains a phrase in `avoid`. `cancel` is polled, and raises `Cancelled` once true.
        """
        request = Request(level, n, (avoid,) if isinstance(avoid, str) else tuple(avoid), ranker)
        read = self._read_text(text, format, cancel)
        if span is not None:
            sentence, chosen = choose(list(read), *_find(text, span))
            work = [(sentence, [chosen])]
        else:
            found = [
                (s, spans)
                for s in read
                if not s.paragraph.quoted and (spans := targets(read[s], level, self.calibration))
            ]
            found.sort(key=lambda item: -item[1][0].score)
            work = [(s, masks) for s, spans in found if (masks := self._masks(s, read[s], spans))]
        work = [(sentence, masks) for sentence, masks in work if level == "plain" or not sentence.near_slur]
        # Each sentence's best comes before any sentence's second; only as many are tried as that takes.
        offers: list[list[Suggestion]] = []
        for sentence, masks in work[: n + 2]:
            local = rewrite(self.models, masks, read[sentence], request, cancel) if len(offers) < n else []
            if placed := [done for suggestion in local if (done := _in_text(text, sentence, suggestion))]:
                offers.append(placed)
        by_turn = sorted(
            ((turn, s) for offer in offers for turn, s in enumerate(offer)),
            key=lambda at: (at[0], -at[1].score),
        )
        suggestions = sorted((suggestion for _, suggestion in by_turn[:n]), key=lambda suggestion: -suggestion.score)
        sentences = _records(read)
        return Rewrites(text, _highest(sentences), tuple(suggestions), sentences)

    def _masks(self, sentence: Located, reading: Reading, spans: Sequence[Span]) -> list[Mask]:
        if self.models.manifest.mover.patterns:
            return [m for m in pattern_masks(self.models, sentence.text) if sentence.editable(m.start, m.end)]
        return masks_for(sentence.text, reading, spans, sentence.editable)

    def _known(self, sentence: str) -> Reading | None:
        with self._lock:
            if sentence in self._readings:
                self._readings.move_to_end(sentence)
            return self._readings.get(sentence)

    def read(self, sentences: Sequence[str], cancel: Cancel = never) -> list[Reading]:
        """The detector's reading of each sentence. Those read lately are not scored again."""
        known = {sentence: reading for sentence in sentences if (reading := self._known(sentence))}
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in known]
        fresh = dict(zip(new, mask.read(self.models, new, cancel), strict=True))
        with self._lock:
            self._readings.update(item for item in fresh.items() if item[1].skipped != mask.TOO_LONG)
            while len(self._readings) > CACHED_SENTENCES:
                self._readings.popitem(last=False)
        return [known.get(sentence) or fresh[sentence] for sentence in sentences]

    def _read_text(self, text: str, format_name: str, cancel: Cancel) -> dict[Located, Reading]:
        check_length(text)
        sentences = [
            Located(p, a, b, p.text[a:b]) for p in paragraphs(text, format_name) for a, b in split_sentences(p.text)
        ]
        return dict(zip(sentences, self.read([sentence.text for sentence in sentences], cancel), strict=True))


def _records(read: dict[Located, Reading]) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(*sentence.to_source(), reading.hyperbole, reading.skipped) for sentence, reading in read.items()
    )


def _highest(sentences: Sequence[Sentence]) -> float:
    return max((sentence.score for sentence in sentences), default=0.0)


def _in_text(text: str, sentence: Located, suggestion: Suggestion) -> Suggestion | None:
    edit = sentence.edit(suggestion)
    if edit is None:
        return None
    rewritten = text[: edit.start] + edit.text + text[edit.end :]
    return replace(suggestion, text=rewritten, start=edit.start, end=edit.end, replacement=edit.text)
