"""Hyperbole's engine: text in; findings and rewrites out, as plain data with string offsets.

>>> engine = Engine()
>>> for suggestion in engine.suggest("The build takes a long time.", level="mild").suggestions:
...     print(suggestion.text)
"""

import os

# Each library reads its switch when it is first imported; ONNX Runtime's own call to stop reporting comes too late.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

from .engine import Engine
from .errors import Cancelled, HyperboleError, InputError, ModelError
from .records import (
    LEVELS,
    Analysis,
    Category,
    Change,
    Kind,
    Left,
    Level,
    Revision,
    Rewrites,
    Sentence,
    Span,
    Suggestion,
)

__all__ = [
    "LEVELS",
    "Analysis",
    "Cancelled",
    "Category",
    "Change",
    "Engine",
    "HyperboleError",
    "InputError",
    "Kind",
    "Left",
    "Level",
    "ModelError",
    "Revision",
    "Rewrites",
    "Sentence",
    "Span",
    "Suggestion",
]
