from hypothesis import given
from hypothesis import strategies as st
from lsprotocol.types import Position, Range, TextDocumentContentChangePartial

from hyperbole_server.lsp.buffer import apply_changes, changed_range
from hyperbole_server.positions import Positions
from support.lsp_client import CODECS, position

PARTS = ["a", "ö", "e\u0301", "😀", "’", "\ufeff", "\n", "\r\n", "\r", "\u2028", "\x85", "\f"]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=20).map("".join)


@given(TEXTS, st.sampled_from(sorted(CODECS)))
def test_positions_agree_with_the_codecs_both_ways(text, encoding):
    positions = Positions(text, encoding)
    for offset in range(len(text) + 1):
        if text[max(0, offset - 1) : offset + 1] != "\r\n" or offset == 0:
            expected = position(text, offset, encoding)
            assert positions.position(offset) == (expected["line"], expected["character"])
            assert positions.offset(expected["line"], expected["character"]) == offset


def test_a_position_past_the_end_or_inside_a_character_is_clamped():
    positions = Positions("a😀\r\nb", "utf-16")
    assert [positions.offset(*at) for at in [(0, 99), (0, 2), (1, 99), (7, 0)]] == [2, 1, 5, 5]


@given(TEXTS, TEXTS)
def test_a_whole_new_text_becomes_one_edit(old, new):
    start, end, inserted = changed_range(old, new)
    assert old[:start] + inserted + old[end:] == new


@given(TEXTS, st.lists(st.tuples(st.integers(0, 3), st.integers(0, 6), st.integers(0, 3), TEXTS), max_size=5))
def test_changes_together_equal_changes_one_by_one(text, edits):
    changes = [
        TextDocumentContentChangePartial(Range(Position(line, at), Position(line, at + n)), new)
        for line, at, n, new in edits
    ]
    expected = text
    for change in changes:
        start, end = Positions(expected, "utf-16").offsets(change.range)
        expected = expected[:start] + change.text + expected[end:]
    assert apply_changes(Positions(text, "utf-16"), changes)[0].text == expected
