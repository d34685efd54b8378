"""The short cuts that long texts take change nothing of what is read."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import halving
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.text.words import split_words

PROSE = "The bread rose well, and the crust was dark. Then it cooled on the rack for an hour."
TRICKS = (
    *("c a s i n o", "p.i.l.l.s", "U.S.A.", "pills.example/buy", "shop (dot) example", "cheap . com", "spam. com"),
    *("Visit", "dot", "it ends.", "And", "a", "\n"),
)


@given(st.lists(st.sampled_from((PROSE, PROSE, *TRICKS)), min_size=10, max_size=60))
def test_a_text_read_in_halves_reads_as_it_does_whole(pieces):
    items = [Item(content=" ".join(pieces))]
    with patch.object(halving, "_LONG", 10**9):
        whole = read(items)

    with patch.object(halving, "_LONG", 40):
        assert read(items) == whole


@given(st.lists(st.text(st.characters(max_codepoint=127)) | st.just("x" * 35)).map("".join))
def test_ascii_is_split_as_it_is_among_other_letters(text):
    assert [*split_words(text.lower()), "漢"] == split_words(f"{text.lower()} 漢")
