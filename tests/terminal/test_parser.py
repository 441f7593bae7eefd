"""The key parser: what each sequence means, and that no part of one becomes a key."""

from itertools import pairwise
from random import Random

import pytest

from goldchase.terminal import keys
from goldchase.terminal.parser import LONGEST_SECONDS, PASTE_LIMIT, PAUSE_SECONDS, KeyParser

SPELLINGS = {
    b"a": ["a"],
    b"Q": ["Q"],
    "é日🙂".encode(): ["é", "日", "🙂"],
    b"\r": [keys.ENTER],
    b"\b": [keys.BACKSPACE],
    b"\x13\x11": [],
    b"\x1b[A": [keys.UP],
    b"\x9bB": [keys.DOWN],
    b"\x1bOD": [keys.LEFT],
    b"\x1b[1;5C": [keys.RIGHT],
    b"\x1b[1;2A": [keys.SHIFT_UP],
    b"\x1b[1;6D": [keys.SHIFT_LEFT],
    b"\x1b[b": [keys.SHIFT_DOWN],
    b"\x1b[5~": [keys.PAGE_UP],
    b"\x1b[3;5~": [keys.DELETE],
    b"\x1bOQ": [],
    b"\x1bO2Q": [],
    b"\x1b[[B": [],
    b"\x1b[3$": [],
    b"\x1b[24~": [],
    b"\x1b[I\x1b[O": [],
    b"\x1b[12;40H": [],
    b"\x1b[?1;2c": [],
    b"\x1b[?2004;1$y": [],
    b"\x1b[113;1u": [],
    b"\x1b(B": [],
    b"\x1b]11;rgb:ffff/ffff/dddd\x1b\\": [],
    b"\x1bP>|XTerm(379)\x1b\\": [],
    b"\x1b[<0;5;3M\x1b[<0;5;3m": [keys.Click(2, 4), keys.Release(2, 4)],
    b"\x1b[<65;1;1M": [keys.WHEEL_DOWN],
    b"\x1b[32;49;3M": [],
    b"\x1b[M Q#\x1b[M#Q#": [keys.Click(2, 48), keys.Release(2, 48)],
    b'\x1b[M"\xc3\x9b': [keys.Click(122, 162, right=True)],
    b"\x1b[M \0Q": [],
    b"\x1b[M`qq": [keys.WHEEL_UP],
    b"\x1b[200~Q\x1b[A\r\x1b[201~": [keys.Paste("Q\x1b[A\r")],
}


def events(*reads, pause=0.0, encoding="utf-8"):
    parser = KeyParser(encoding)
    return [event for at, data in enumerate(reads) for event in parser.feed(data, at * pause)]


def split(data, random):
    cuts = sorted(random.sample(range(1, len(data)), random.randrange(len(data))))
    return [data[start:stop] for start, stop in pairwise([0, *cuts, len(data)])]


def meaningless_sequence(random):
    """A well-formed control sequence, built from the standard's grammar."""

    def some(low, high, most):
        return bytes(random.choices(range(low, high + 1), k=random.randint(0, most)))

    def one(low, high):
        return bytes([random.randint(low, high)])

    def introducer(letter):
        return random.choice([b"\x1b" + letter, b"\x1b" + letter, bytes([letter[0] + 64])])

    text = some(32, 126, 80) + "é日".encode() * random.randint(0, 1)
    return random.choice(
        [
            introducer(b"[") + b"?" + some(48, 63, 80) + some(32, 47, 2) + one(64, 126),
            introducer(b"O") + one(ord("I"), ord("Z")),
            introducer(b"N") + one(64, 126),
            introducer(b"]") + text + b"\a",
            introducer(random.choice([b"]", b"P", b"X", b"^", b"_"])) + text + introducer(b"\\"),
            b"\x1b[M!" + one(33, 255) + one(33, 255),
        ]
    )


@pytest.mark.parametrize("spelling", SPELLINGS, ids=ascii)
def test_each_spelling_whole_and_a_byte_at_a_time(spelling):
    expected = [*SPELLINGS[spelling], "x"]
    assert events(spelling + b"x") == expected
    assert events(*(bytes([byte]) for byte in spelling + b"x"), pause=0.1) == expected


def test_no_part_of_a_sequence_becomes_a_key_however_the_input_is_split():
    random = Random(1)
    for _ in range(1500):
        typed = random.choices(list(SPELLINGS), k=4)
        data = b"".join(meaningless_sequence(random) + b"." + spelling for spelling in typed)
        expected = [event for spelling in typed for event in (".", *SPELLINGS[spelling])]
        assert events(data) == expected, data
        assert events(*split(data, random)) == expected, data


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "latin-1", "euc-jp"])
def test_after_any_noise_and_a_pause_keys_work_again(encoding):
    random = Random(2)
    pieces = [b"\x1b", b"\x1b[", b"\x1b[M", b"\x1b[200~", *(bytes([byte]) for byte in range(256))]
    for _ in range(1000):
        parser = KeyParser(encoding)
        noise = b"".join(random.choices(pieces, [40, 20, 10, 2, *[1] * 256], k=20))
        for data in split(noise, random):
            parser.feed(data, 0)
        assert parser.feed(b"\x1b[Aq", LONGEST_SECONDS + 1)[-2:] == [keys.UP, "q"], noise


def test_an_old_mouse_report_is_a_click_in_every_column_and_row():
    for col in range(223):
        for row in (0, 48, 95, 122, 162, 222):
            report = b"\x1b[M " + bytes([33 + col, 33 + row])
            assert events(report + b"x") == [keys.Click(row, col), "x"]


def test_alt_and_a_key_is_nothing_but_esc_and_then_a_key_is_both():
    assert events(b"\x1bq\x1bb\x1b\x7f\x1b\x1b[Ax") == [keys.UP, "x"]
    assert events(b"\x1b", b"q") == [keys.ESCAPE, "q"]


@pytest.mark.parametrize(
    ("late", "expected"), [(b"[M Q#", [keys.Click(2, 48)]), (b"OQ", []), (b"N", ["N"])]
)
def test_a_sequence_that_comes_late_after_its_escape_is_still_taken_whole(late, expected):
    parser = KeyParser("utf-8")
    assert (parser.feed(b"\x1b", 0), parser.may_be_escape) == ([], True)
    assert (parser.take_escape(), parser.may_be_escape) == ([keys.ESCAPE], False)
    assert parser.feed(late, 0.5) == expected


def test_a_sequence_that_never_ends_does_not_keep_the_keyboard():
    assert events(b"\x1b[1;", b"Q", pause=PAUSE_SECONDS * 1.1) == ["Q"]
    assert events(b"\x1b]", *[b"l"] * 100, pause=LONGEST_SECONDS / 50)[-40:] == ["l"] * 40


def test_pastes_and_sequences_take_bounded_memory():
    (paste,) = events(b"\x1b[200~", *[b"x" * 4096] * 30, b"\x1b[201~")
    assert paste.text == "x" * PASTE_LIMIT
    parser = KeyParser("utf-8")
    for data in [b"\x1b]", *[b"Q" * 4096] * 30]:
        assert (parser.feed(data, 0), len(parser.unfinished) < 100) == ([], True)


def test_letters_that_the_locale_lacks_are_dropped_and_take_no_key_with_them():
    assert events("aÛßb".encode(), encoding="ascii") == ["a", "b"]
