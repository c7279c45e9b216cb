"""Requests and answers. An answer is the command line's record, with each offset in UTF-16 units too."""

from abc import abstractmethod
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from hyperbole_engine import Analysis, Engine, Kind, Level, Revision, Rewrites
from hyperbole_engine.control import Cancel
from hyperbole_engine.document import FORMATS
from hyperbole_engine.engine import MAX_CHARACTERS
from hyperbole_engine.flags import Density
from hyperbole_engine.records import Category, RankerName, Source
from hyperbole_engine.request import MAX_AVOID, MAX_RECENT, MAX_SUGGESTIONS

from ..positions import Positions

# JSON does not tell 3 from 3.0.
Whole = Annotated[
    int,
    BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value),
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Range(Strict):
    """In code points."""

    start: Whole = Field(ge=0)
    end: Whole = Field(ge=0)


class Question(Strict):
    text: str = Field(max_length=MAX_CHARACTERS, examples=["The queue was long."])
    format: Literal[tuple(FORMATS)] = "chat"  # type: ignore[valid-type]

    @abstractmethod
    def put_to(self, engine: Engine, cancel: Cancel) -> Analysis | Rewrites | Revision: ...

    def answer(self, engine: Engine, cancel: Cancel) -> dict[str, Any]:
        result = self.put_to(engine, cancel)
        record = asdict(result)
        for name in ("sentences", "spans", "suggestions", "edits", "left"):
            positions = Positions(result.text if name == "left" else self.text, "utf-16")
            for item in record.get(name, ()):
                item.update(start_utf16=positions.units(item["start"]), end_utf16=positions.units(item["end"]))
        return record


class ScoreRequest(Question):
    def put_to(self, engine: Engine, cancel: Cancel) -> Analysis:
        return engine.score(**dict(self), cancel=cancel)


class SuggestRequest(Question):
    level: Level = "strong"
    n: Whole = Field(3, ge=1, le=MAX_SUGGESTIONS)
    span: str | Range | None = Field(None, description="The phrase to rewrite, or its range.")
    avoid: list[str] = Field([], max_length=MAX_AVOID, description="No replacement contains one of these.")
    recent: list[str] = Field([], max_length=MAX_RECENT, description="Replacements accepted lately; they rank lower.")
    ranker: RankerName = "learned"

    def put_to(self, engine: Engine, cancel: Cancel) -> Rewrites:
        span = (self.span.start, self.span.end) if isinstance(self.span, Range) else self.span
        options: dict[str, Any] = dict(self, span=span)
        return engine.suggest(**options, cancel=cancel)


class RewriteRequest(Question):
    level: Level = "plain"
    density: Density | None = Field(None, description="By default `all` at `plain`, and otherwise `paragraph`.")
    avoid: list[str] = Field([], max_length=MAX_AVOID)

    def put_to(self, engine: Engine, cancel: Cancel) -> Revision:
        return engine.rewrite(**dict(self), cancel=cancel)


class Ranged(BaseModel):
    start: int = Field(description="In code points.")
    end: int
    start_utf16: int = Field(description="In UTF-16 units, as JavaScript counts.")
    end_utf16: int


class ChangeRecord(Ranged):
    original: str
    replacement: str


class LeftRecord(Ranged):
    phrase: str
    reason: str


class RewriteAnswer(BaseModel):
    text: str = Field(description="With the edits made.")
    edits: list[ChangeRecord] = Field(description="In the offsets of the request's text.")
    left: list[LeftRecord] = Field(description="In the offsets of the answer's text.")


class Placed(Ranged):
    score: float


class SentenceRecord(Placed):
    skipped: str | None


class SpanRecord(Placed):
    kind: Kind
    category: Category | None
    advice: str | None


class SuggestionRecord(Placed):
    text: str
    replacement: str
    hyperbole: float
    paraphrase: float | None
    source: Source


class Answer(BaseModel):
    text: str
    score: float = Field(description="The likelihood of exaggeration in the sentence that has the highest.")
    sentences: list[SentenceRecord]


class ScoreAnswer(Answer):
    spans: list[SpanRecord]


class SuggestAnswer(Answer):
    suggestions: list[SuggestionRecord]
    notice: str | None = Field(description="Why there is no suggestion, or that the subject looks sensitive.")


class Problem(BaseModel):
    detail: str
