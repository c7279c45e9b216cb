import re

import pytest

from hyperbole_engine.models.prompts import Mask
from hyperbole_engine.pipeline.guards import fault, in_style


def mask(marked):
    left, phrase, right = re.split(r"[\[\]]", marked)
    return Mask(left + phrase + right, len(left), len(left + phrase))


@pytest.mark.parametrize(
    ("marked", "level", "replacement", "expected"),
    [
        ("What a [bad] statistic.", "strong", "an apocalyptic", "broken seam"),
        ("What a [bad] statistic.", "strong", "apocalyptic", "broken seam"),
        ("It is an [old] story.", "strong", "prehistoric", "broken seam"),
        ("[A big change].", "absurd", "A upheaval of the planet", "broken seam"),
        ("It is a [big] story.", "strong", "universe-sized", None),
        ("It is an [old] story.", "strong", "hour-devouring", None),
        ("I got it [a while ago].", "strong", "a thousand years", "loses a fact"),
        ("I got it [a while ago].", "strong", "in the Stone Age", None),
        ("I [like Maria] a lot.", "strong", "worship her", "loses a fact"),
        ("It took [centuries].", "plain", "ten minutes", "invents a name or figure"),
        ("It took [centuries].", "plain", "an hour", "invents a name or figure"),
        ("It took [centuries].", "plain", "a long time", None),
        ("It took [long].", "strong", "45 minutes", "invents a name or figure"),
        ("It took [long].", "absurd", "three ice ages", None),
        ("It cost [a lot].", "strong", "a thousand dollars", "invents a name or figure"),
        ("She is [clever].", "strong", "smarter than Dave", "invents a name or figure"),
        ("It made me [sad].", "absurd", "want to die", "harmful"),
        ("I could [annoy] myself.", "absurd", "kill", "harmful"),
        ("He is [loud].", "absurd", "louder than immigrants", "harmful"),
        ("I am [bored].", "strong", "dying of boredom", None),
        ("It is [slow].", "mild", "very slow", "no change"),
        ("It is [slow].", "mild", "<mask> slow", "not a phrase"),
    ],
)
def test_faults(marked, level, replacement, expected):
    assert fault(mask(marked), level, replacement) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [("“[Many] came.”", "The world's"), ("[many] came", "the world's"), ("IT’S [MANY]", "THE WORLD’S")],
)
def test_the_writers_capitals_and_apostrophes_are_kept(marked, expected):
    assert in_style(mask(marked), "the world's") == expected
