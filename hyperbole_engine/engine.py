"""The engine's public face: whole texts in, records out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import ceil
from os import PathLike
from pathlib import Path
from typing import get_args

from .control import Cancel, Progress, never, silent, stop_if
from .document import Dialect, Document, Located
from .errors import InputError
from .figures import load_own
from .flags import Density, Policy, flags
from .install import READINGS, cache_folder, install
from .models.bundle import GRAPHS
from .models.runtime import Models
from .pipeline.detector import Detector
from .pipeline.remembering import Remembering
from .pipeline.rewrite import Rewriter
from .pipeline.site import Site
from .places import NONE_GOOD_ENOUGH, Direction, Place, best_places, chosen_place, find_phrase, why_nothing
from .records import Analysis, Level, RankerName, Revision, Rewrites, Sentence, Suggestion
from .request import MAX_RECENT, Request
from .revise import Reviser
from .text.words import folded

MAX_CHARACTERS = 20_000  # For `score` and `suggest`. A longer text is opened as a document.
FEW = 3  # Suggestions that a sentence is asked for, however many sentences share a request.


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


class Engine:
    """Scores and rewrites English text. Equal calls give equal results, and threads may share an engine.

    `models` is a bundle's folder. The default is the shipped bundle, whose models are downloaded and built when they
    are first needed, reporting to `progress`. `figures` are files of the writer's own. Errors are `HyperboleError`s.
    """

    def __init__(
        self,
        models: str | PathLike[str] | Models | None = None,
        *,
        threads: int | None = None,
        figures: Iterable[str | PathLike[str]] | str | PathLike[str] = (),
        progress: Progress = silent,
    ) -> None:
        self._figures = load_own([figures] if isinstance(figures, str | PathLike) else figures)
        if isinstance(models, Models):
            self.models = models
        elif models:
            self.models = Models(Path(models), threads)
        else:
            self.models = Models(install(progress, only_to_score=True), threads, partial(install, progress))
        self.calibration = self.models.manifest.calibration
        self.detector = Detector(self.models)
        self.rewriter = Rewriter(self.models, self.detector)

    def remember_readings(self) -> None:
        """Keep what is read of documents in the cache folder, for the next process. No text is kept."""
        self.detector = Remembering(self.models, cache_folder() / READINGS)

    def fetch_all(self) -> None:
        """Download, build and check now what rewriting needs, so that no later call has to."""
        self.models.require_all()

    def warm_up(self) -> None:
        """Load now what the first calls would otherwise wait for."""
        self.fetch_all()
        deque(self.load_gradually(), maxlen=0)
        self.suggest("Warming up feels slow. It is brief.", span="slow")

    def load_gradually(self) -> Iterator[None]:
        """A model at each step, for a caller that has other work to fit in between."""
        for graph in chain.from_iterable(GRAPHS.values()):
            self.models.session(graph)
            yield

    def open(
        self, source: str, format: str, previous: Document | None = None, dialect: Dialect | None = None
    ) -> Document:
        """A document of which nothing has been read yet."""
        return Document(self.detector, source, format, previous, dialect)

    def read(self, text: str, format: str = "chat", cancel: Cancel = never) -> Document:
        """A short document, read whole."""
        check_length(text)
        document = self.open(text, format)
        document.read(document.passages(split=True), cancel)
        return document

    def score(self, text: str, *, format: str = "chat", cancel: Cancel = never) -> Analysis:
        """How likely each sentence is to exaggerate, and the spans worth flagging."""
        document = self.read(text, format, cancel)
        spans = tuple(replace(flag.span, start=flag.start, end=flag.end) for flag in flags(document, Policy()))
        sentences = _records(document)
        return Analysis(text, _highest(sentences), spans, sentences)

    def suggest(
        self,
        text: str,
        level: Level = "strong",
        n: int = 3,
        *,
        span: str | tuple[int, int] | None = None,
        avoid: Sequence[str] = (),
        recent: Sequence[str] = (),
        ranker: RankerName = "learned",
        format: str = "chat",
        cancel: Cancel = never,
    ) -> Rewrites:
        """Up to `n` rewrites, each of one span. `span` picks it: a phrase's first occurrence, or a range.

        No replacement contains a phrase in `avoid`, and those in `recent` rank lower. `cancel` is polled, and raises
        `Cancelled` once true.
        """
        request = Request(level, n, _phrases(avoid), ranker, _phrases(recent))
        document = self.read(text, format, cancel)
        direction: Direction = "down" if level == "plain" else "up"
        if span is None:
            places = best_places(document, direction)[: n + 2]  # Two in reserve, for those that give nothing.
        else:
            places = [chosen_place(document, *find_phrase(text, span), direction)]
        suggestions, sentences = self._spread(document, places, request, cancel), _records(document)
        if not places:
            notice: str | None = why_nothing(document, direction)
        else:
            notice = places[0].warning if suggestions else places[0].obstacle or NONE_GOOD_ENOUGH
        return Rewrites(text, _highest(sentences), suggestions, sentences, notice)

    def rewrite(
        self,
        text: str,
        level: Level = "plain",
        *,
        density: Density | None = None,
        avoid: Sequence[str] = (),
        format: str = "chat",
        cancel: Cancel = never,
        progress: Progress = silent,
    ) -> Revision:
        """The whole text at a level. `plain` tones down all that it can; the others take each paragraph's best place.

        `density` may ask for the best of each `sentence`, or `all`.
        """
        if density not in (None, *get_args(Density)):
            raise InputError(f"unknown density {density!r}; choose from {', '.join(get_args(Density))}")
        policy = Policy(density=density or ("all" if level == "plain" else "paragraph"))
        request = Request(level, avoid=_phrases(avoid))
        return self.reviser(self.open(text, format), policy, request).revise(cancel=cancel, progress=progress)

    def reviser(self, document: Document, policy: Policy, request: Request) -> Reviser:
        return Reviser(document, policy, request, self._unchecked, self._is_word)

    def _is_word(self, word: str) -> bool:
        """Whether it is commoner in lower case than in capitals."""
        prompts = self.models.prompts("detector")
        return prompts.rank(word) < prompts.rank(word.upper())

    def rewrites_at(
        self, document: Document, place: Place, request: Request, cancel: Cancel = never
    ) -> list[Suggestion]:
        """Best first, in the sentence's own offsets. None of them damages the document."""
        safe = []
        for suggestion in self._unchecked(document, place, request, cancel):
            stop_if(cancel)  # Each check parses the whole document.
            edit = place.at.sentence.edit(suggestion.start, suggestion.end, suggestion.replacement)
            if edit and document.harmless([edit]):
                safe.append(suggestion)
        return safe

    def _unchecked(self, document: Document, place: Place, request: Request, cancel: Cancel) -> list[Suggestion]:
        sentence = place.at.sentence
        masks = place.masks if place.chosen else self.rewriter.method.mask(place.masks)
        masks = [mask for mask in masks if sentence.editable(mask.start, mask.end)]
        if place.obstacle or not masks:
            return []
        used = "\n".join([document.lowered, *map(folded, request.recent)]) if place.direction == "up" else ""
        site = Site(masks, place.at.reading, sentence.editable, used)
        return self.rewriter.rewrite(site, replace(request, figures=request.figures + self._figures), cancel)

    def _spread(
        self, document: Document, places: Sequence[Place], request: Request, cancel: Cancel
    ) -> tuple[Suggestion, ...]:
        """Each sentence's best comes before any sentence's second. The work is about that of `n` short requests."""
        among = max(1, min(len(places), request.n))
        each = replace(request, n=min(request.n, max(FEW, ceil(request.n / among) + 1)), among=among)
        offers: list[list[Suggestion]] = []
        for place in places:
            local = self.rewrites_at(document, place, each, cancel) if len(offers) < request.n else []
            if placed := [
                done for suggestion in local if (done := _in_text(document.source, place.at.sentence, suggestion))
            ]:
                offers.append(placed)
                each = replace(each, recent=(*each.recent, local[0].replacement)[-MAX_RECENT:])
        by_turn = sorted(
            ((turn, s) for offer in offers for turn, s in enumerate(offer)), key=lambda at: (at[0], -at[1].score)
        )
        return tuple(sorted((suggestion for _, suggestion in by_turn[: request.n]), key=lambda s: -s.score))


def _phrases(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _records(document: Document) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(*sentence.to_source(), reading.hyperbole, verdict.silence)
        for sentence, reading, verdict in document.judged()
    )


def _highest(sentences: Sequence[Sentence]) -> float:
    return max((sentence.score for sentence in sentences), default=0.0)


def _in_text(text: str, sentence: Located, suggestion: Suggestion) -> Suggestion | None:
    edit = sentence.edit(suggestion.start, suggestion.end, suggestion.replacement)
    if edit is None:
        return None
    rewritten = text[: edit.start] + edit.text + text[edit.end :]
    return replace(suggestion, text=rewritten, start=edit.start, end=edit.end, replacement=edit.text)
