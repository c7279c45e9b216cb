"""What a hover says."""

import re

from hyperbole_engine.bundle import Calibration
from hyperbole_engine.mask import Reading

METER = 10


def _quoted(phrase: str, markdown: bool) -> str:
    """The writer's words stay text: every ASCII punctuation mark is escaped."""
    return "“" + (re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", phrase) if markdown else phrase) + "”"


def describe(sentence: str, reading: Reading, calibration: Calibration, markdown: bool) -> str:
    if reading.skipped:
        return f"Hyperbole leaves this sentence alone ({reading.skipped})."
    filled = round(reading.hyperbole * METER)
    lines = [f"Likelihood of exaggeration: {reading.hyperbole:.0%} {'█' * filled}{'░' * (METER - filled)}"]
    carriers = (
        reading.of("hyperbole", calibration.flag["hyperbole"]) or reading.of("hyperbole", 0)[: reading.hyperbole >= 0.5]
    )
    for label, spans in (
        ("Carried by", carriers),
        ("Could be exaggerated", reading.of("literal", calibration.flag["literal"])),
    ):
        if spans:
            lines.append(f"{label}: {', '.join(_quoted(sentence[span.start : span.end], markdown) for span in spans)}")
    return "\n\n".join(lines)
