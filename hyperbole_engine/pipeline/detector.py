"""The detector, with a memory of what it has read lately."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from ..control import Cancel, never
from ..models.runtime import Models
from ..text.sentences import split_sentences
from . import mask
from .mask import Reading

CACHED = 1000  # Enough for a message that is sent again at each keystroke. A Document keeps its own.


class Detector:
    def __init__(self, models: Models) -> None:
        self.calibration = models.manifest.calibration
        self._models = models
        self._readings: OrderedDict[str, Reading] = OrderedDict()
        self._lock = threading.Lock()

    def split(self, paragraph: str) -> list[tuple[int, int]]:
        return split_sentences(paragraph)

    def _known(self, text: str) -> Reading | None:
        with self._lock:
            if text in self._readings:
                self._readings.move_to_end(text)
            return self._readings.get(text)

    def read(self, texts: Sequence[str], cancel: Cancel = never) -> list[Reading]:
        known = {text: reading for text in texts if (reading := self._known(text))}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        fresh = dict(zip(new, mask.read(self._models, new, cancel), strict=True))
        with self._lock:
            self._readings.update(item for item in fresh.items() if item[1].unread != mask.TOO_LONG)
            while len(self._readings) > CACHED:
                self._readings.popitem(last=False)
        return [known.get(text) or fresh[text] for text in texts]
