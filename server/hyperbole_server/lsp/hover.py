"""What a hover says."""

import re
from collections.abc import Sequence

from hyperbole_engine.document import Judged
from hyperbole_engine.flags import Flag

METER = 10


def _quoted(phrase: str, markdown: bool) -> str:
    """The writer's words stay text: every ASCII punctuation mark is escaped."""
    return "“" + (re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", phrase) if markdown else phrase) + "”"


def describe(item: Judged, flags: Sequence[Flag], markdown: bool) -> str:
    """`flags` are all of the sentence's, whichever the settings underline."""
    if item.verdict.silence and not flags:
        return f"Hyperbole leaves this sentence alone ({item.verdict.silence})."
    score, filled = item.reading.hyperbole, round(item.reading.hyperbole * METER)
    lines = [f"Likelihood of exaggeration: {score:.0%} {'█' * filled}{'░' * (METER - filled)}"]
    for label, kind in (("Carried by", "hyperbole"), ("Could be exaggerated", "literal")):
        if phrases := [_quoted(flag.phrase, markdown) for flag in flags if flag.span.kind == kind]:
            lines.append(f"{label}: {', '.join(phrases)}")
    lines += dict.fromkeys(
        f"{flag.span.category.capitalize()}: {flag.span.advice}" for flag in flags if flag.span.category
    )
    return "\n\n".join(lines)
