from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase.words import counted
from mastermind.rules import Rules, score
from mastermind.solver.codes import decode, encode, every_code, replies, reply_byte
from tests.mastermind.brute_force import all_codes, reply


@st.composite
def pairs(draw):
    length = draw(st.integers(1, 20))
    code = st.text("ABCDEFGHIJ"[: draw(st.integers(2, 10))], min_size=length, max_size=length)
    return draw(code), draw(code)


@pytest.mark.parametrize(
    ("guess", "code", "pegs"),
    [
        ("AAAA", "ADEB", "1b,0w"),
        ("BCDE", "ADEB", "0b,3w"),
        ("ADDA", "ADEB", "2b,0w"),
        ("AABB", "BBAA", "0b,4w"),
        ("BAAA", "ABCD", "0b,2w"),
        ("ABCD", "BAAA", "0b,2w"),
        ("AABC", "BAAA", "1b,2w"),
        ("A", "B", "0b,0w"),
    ],
)
def test_known_replies(guess, code, pegs):
    assert score(guess, code).reply == pegs


@given(pairs())
def test_scoring_matches_crossing_out(pair):
    assert score(*pair)[1:] == reply(*pair) == score(*reversed(pair))[1:]


@given(pairs())
def test_arrays_score_like_strings(pair):
    rules = Rules(len(pair[0]), 10)
    table = replies(rules, *(encode(rules, code) for code in pair))
    assert table.tolist() == [[reply_byte(*reply(*pair))]]


def test_every_pair_of_a_small_game_in_bulk():
    rules = Rules(4, 4)
    codes = all_codes(4, 4)
    expected = [[reply_byte(*reply(guess, code)) for guess in codes] for code in codes]
    assert replies(rules, every_code(rules), every_code(rules)).tolist() == expected


def test_each_reply_has_a_byte_of_its_own():
    numbers = [
        reply_byte(black, total - black) for total in range(21) for black in range(total + 1)
    ]
    assert numbers == list(range(231))


@pytest.mark.parametrize(
    "rules", [Rules(1, 2), Rules(3, 4), Rules(3, 5, False), Rules(4, 4, False)]
)
def test_every_code_lists_each_once_in_order(rules):
    codes = list(all_codes(*rules))
    assert len(codes) == rules.size
    assert [decode(rules, every_code(rules), index) for index in range(rules.size)] == codes
    assert every_code(rules).T.tolist() == [encode(rules, code)[:, 0].tolist() for code in codes]


@pytest.mark.parametrize(("rules", "size"), [(Rules(2, 3), 9), (Rules(2, 3, False), 6)])
def test_random_codes_reach_every_code_and_no_other(rules, size):
    random = Random(1)
    assert len({rules.as_code(rules.random_code(random)) for _ in range(200)}) == size


@pytest.mark.parametrize(
    ("rules", "solvable"),
    [
        (Rules(8), True),
        (Rules(9), False),
        (Rules(20, 2), True),
        (Rules(21, 2), False),
        (Rules(7, 10, False), True),
        (Rules(8, 10, False), False),
        (Rules(10**30), False),
    ],
)
def test_the_solver_limit(rules, solvable):
    assert rules.solvable == solvable


def test_counted():
    words = [counted(1, "guess"), counted(2, "guess"), counted(1296, "code")]
    assert words == ["1 guess", "2 guesses", "1,296 codes"]
