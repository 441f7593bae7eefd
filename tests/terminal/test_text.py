import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase.terminal import text
from goldchase.words import counted


@pytest.mark.parametrize(("words", "columns"), [("abc", 3), ("é·", 2), ("↑─", 2)])
def test_width(words, columns):
    assert text.width(words) == columns


def test_harmless_keeps_joiners_and_drops_controls():
    assert text.harmless("a\x1b\x9b\u202e\udc80\u200d\xa0") == "a????\u200d\xa0"


@given(st.text("ab 日\u0301", max_size=40), st.integers(2, 12))
def test_wrapping_fits_and_loses_only_spaces(words, columns):
    lines = text.wrap(words, columns)
    assert all(text.width(line) <= columns for line in lines)
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")


def test_counted():
    words = [counted(1, "guess"), counted(2, "guess"), counted(0, "match"), counted(1296, "code")]
    assert words == ["1 guess", "2 guesses", "0 matches", "1,296 codes"]
