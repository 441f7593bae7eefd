import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase.terminal import keys, text

SPELLINGS = {
    "a": ["a"],
    "é": ["é"],
    "\r": [keys.ENTER],
    "\b": [keys.BACKSPACE],
    "\x1b[A": [keys.UP],
    "\x1bOD": [keys.LEFT],
    "\x1b[1;5C": [keys.RIGHT],
    "\x1b[5~": [keys.PAGE_UP],
    "\x1bOQ": [],
    "\x1b[[B": [],
    "\x1b[24~": [],
    "\x1b[<0;5;3M\x1b[<0;5;3m": [keys.Click(2, 4)],
    "\x1b[<65;1;1M": [keys.WHEEL_DOWN],
    "\x1b[200~Q\x1b[A\r\x1b[201~": [keys.Paste("Q\x1b[A\r")],
    "\x1bx": [keys.ESCAPE, "x"],
}


@given(st.lists(st.sampled_from(sorted(SPELLINGS))), st.integers(1, 30))
def test_keys_are_the_same_however_the_input_is_split(typed, chunk):
    parser, data = keys.KeyParser(), "".join(typed)
    events = [e for at in range(0, len(data), chunk) for e in parser.feed(data[at : at + chunk])]
    assert events == [event for spelling in typed for event in SPELLINGS[spelling]]


def test_a_lone_escape_waits_to_be_given_up():
    parser = keys.KeyParser()
    assert (parser.feed("\x1b"), parser.undecided) == ([], True)
    assert (parser.give_up(), parser.undecided) == ([keys.ESCAPE], False)


def test_a_paste_is_bounded():
    (paste,) = keys.KeyParser().feed("\x1b[200~" + "x" * 100_000 + "\x1b[201~")
    assert paste.text == "x" * keys.PASTE_LIMIT


@pytest.mark.parametrize(("words", "columns"), [("abc", 3), ("日本", 4), ("e\u0301", 1), ("↑─", 2)])
def test_width(words, columns):
    assert text.width(words) == columns


def test_harmless_keeps_joiners_and_drops_controls():
    assert text.harmless("a\x1b\x9b\u202e\udc80\u200d\xa0") == "a????\u200d\xa0"


@given(st.text("ab 日\u0301", max_size=40), st.integers(2, 12))
def test_wrapping_fits_and_loses_only_spaces(words, columns):
    lines = text.wrap(words, columns)
    assert all(text.width(line) <= columns for line in lines)
    assert "".join(lines).replace(" ", "") == words.replace(" ", "")
