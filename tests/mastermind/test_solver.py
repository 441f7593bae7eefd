import re
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mastermind.rules import Rules, Turn, score
from mastermind.solver import Contradiction, Position, best_guess, book, make_books, tournament
from mastermind.solver.codes import (
    count_replies,
    encode,
    every_code,
    group_sizes,
    replies,
    reply_bits,
    spread,
)
from mastermind.solver.hint import hint
from mastermind.solver.search import EVERY_GUESS, Search
from tests.mastermind import brute_force
from tests.mastermind.brute_force import all_codes, groups, optimum, played


def fitting(rules, history):
    return brute_force.fitting(all_codes(*rules), history)


def total_guesses(rules, history=(), guess=None):
    """Plays `best_guess` against each code that fits `history`."""
    codes = fitting(rules, history)
    return brute_force.total_guesses(lambda turns: best_guess(turns, *rules), codes, history, guess)


@pytest.mark.parametrize(
    ("rules", "total"),
    [
        (Rules(1), 21),
        (Rules(2), 132),
        (Rules(3), 854),
        (Rules(4, 5), 2463),
        (Rules(4), 5625),
        (Rules(4, repeats=False), 1446),
        (Rules(5), 36732),
        (Rules(4, 7), 11228),
        (Rules(4, 8), 20474),
        (Rules(4, 10, repeats=False), 26291),
    ],
    ids=str,
)
def test_total_over_every_code(rules, total):
    assert total_guesses(rules) == total


@pytest.mark.parametrize(
    ("opening", "total"),
    [("FCFA", 5625), ("BDAC", 5673), ("EBEB", 5702), ("CCAC", 5791), ("DDDD", 6318)],
)
def test_play_is_optimal_after_any_first_guess(opening, total):
    assert total_guesses(Rules(), guess=opening) == total


def test_super_mastermind_has_a_stored_guess_for_every_large_group():
    """Replaying all its codes takes half a minute, so the benchmark does; here are 396 of them."""
    rules = Rules(5, 8)
    pending = [Position.of(rules)]
    while pending:
        position = pending.pop()
        outcomes = position.outcomes(book.look_up(rules, False, position.turns))
        pending += [outcome for outcome in outcomes if outcome.count >= 13]
    assert book.total(rules, False, "HGFHE") == 178_463
    assert total_guesses(rules, [("HGFHE", 2, 2)]) == pytest.approx(1472, abs=3)


def test_a_tournament_finds_the_optimum_of_a_small_game():
    rules = Rules(3, 4)
    cost, stored = tournament.strategy(Position.of(rules), "AAB", 5)
    split = groups("AAB", all_codes(*rules)).values()
    assert cost == 64 + sum(optimum(group, rules) for group in split)
    assert all(len(fitting(rules, turns)) >= 5 for turns in stored) and len(stored) > 5


@pytest.mark.parametrize("name", ["2x6", "3x6", "4x6", "4x6-hard", "4x6-no-repeats"])
def test_the_stored_strategies_come_from_the_search(name, tmp_path):
    make_books.main([name, "--into", str(tmp_path)])
    assert (tmp_path / f"{name}.txt").read_text() == (book.FOLDER / f"{name}.txt").read_text()


@pytest.mark.parametrize(
    "rules", [Rules(2, 5), Rules(3, 3), Rules(5, 2), Rules(3, 4, False)], ids=str
)
def test_the_search_agrees_with_brute_force(rules):
    codes = all_codes(*rules)
    turns = {score(guess, code) for guess in codes[::4] for code in codes}
    for history in [[], *([turn] for turn in turns)]:
        position = Position.of(rules, history)
        search = Search(rules, every_code(rules), position.codes, position.played)
        search.run([EVERY_GUESS])
        assert search.cost == optimum(fitting(rules, history), rules)


@pytest.mark.parametrize("rules", [Rules(4), Rules(5), Rules(12, 3)], ids=str)
def test_replies_as_bits_are_counted_rightly(rules):
    table = replies(rules, spread(every_code(rules), 200), spread(every_code(rules), 90))
    assert count_replies(reply_bits(rules, table)).tolist() == [len(set(row)) for row in table.T]


def test_classic_hints_after_random_guesses_are_optimal():
    rules, random = Rules(), Random(3)
    for _ in range(25):
        code = rules.random_code(random)
        history = [score(rules.random_code(random), code) for _ in range(2)]
        position = Position.of(rules, history)
        search = Search(rules, every_code(rules), position.codes, position.played)
        search.run([EVERY_GUESS])
        assert total_guesses(rules, history) == search.cost


@pytest.mark.parametrize(
    ("guesses", "code", "least"), [("AAAA BBBB", "ABCD", 697), ("ABCD BCDA", "ADEE", 427)]
)
def test_classic_hints_are_optimal_where_that_takes_the_longest_search(guesses, code, least):
    assert total_guesses(Rules(), played(guesses.split(), code)) == least


@pytest.mark.parametrize(
    ("rules", "most"),
    [(Rules(6), 7), (Rules(8), 8), (Rules(6, 10), 9), (Rules(20, 2), 11), (Rules(7, 9, False), 10)],
    ids=str,
)
def test_large_games_are_solved(rules, most):
    code = rules.random_code(Random(4))
    history = []
    while not (history and history[-1].won) and len(history) < most:
        history.append(score(best_guess(history, rules.length, rules.colours, rules.repeats), code))
    assert history[-1].guess == code


@pytest.mark.parametrize("opening", ["AAAAAA", "AABBCC", "FEDCBA"])
def test_a_raced_guess_tells_nearly_as_much_as_the_best_of_thousands(opening):
    rules = Rules(6)
    history = [score(opening, "BCBCBD")]
    codes = Position.of(rules, history).codes

    def bits(guesses):
        shares = group_sizes(rules, replies(rules, guesses, codes)) / codes.shape[1]
        return (-shares * np.log2(np.maximum(shares, 1e-9))).sum(axis=0).max()

    assert codes.shape[1] > 400
    ours = bits(encode(rules, best_guess(history, 6)))
    assert ours >= 0.99 * bits(spread(every_code(rules), 3000))


SMALL = Rules(3, 4)
small_codes = st.sampled_from(all_codes(*SMALL))


@settings(max_examples=150)
@given(st.lists(st.tuples(small_codes, small_codes), max_size=5))
def test_any_history_is_counted_or_has_a_true_conflict_with_none_to_spare(plays):
    history = [score(guess, code) for guess, code in plays]
    if codes := fitting(SMALL, history):
        assert Position.of(SMALL, history).count == len(codes)
        assert Position.of(SMALL, history).best_guess(last=True) in codes
        return
    with pytest.raises(Contradiction) as caught:
        best_guess(history, 3, 4)
    named = [history[number - 1] for number in caught.value.replies]
    assert not fitting(SMALL, named)
    for spare in named:
        assert fitting(SMALL, [turn for turn in named if turn != spare])


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ([("AAAA", 0, 2)], "No code gives reply 1."),
        ([("AAAA", 1, 0), ("BBBB", 1, 0), ("AAAA", 2, 0)], "Replies 1 and 3 cannot both be right."),
        ([(c * 4, 2, 0) for c in "ABC"], "Replies 1, 2 and 3 cannot all be right."),
        ([("ABCD", 3, 1)], "3b,1w is impossible"),
        ([("ABCD", 3, 2)], "3b,2w is impossible"),
        ([("ABCD", -1, 2)], "-1b,2w is impossible"),
        ([("ABC", 0, 0)], "needs 4 letters"),
        ([("ABCZ", 0, 0)], "'Z' is not a colour"),
    ],
)
def test_bad_histories(history, message):
    with pytest.raises(ValueError, match=message):
        best_guess(history)


def test_odd_histories():
    assert best_guess([("face", 4, 0)]) == "FACE"
    assert best_guess(iter([("AABC", 0, 0)] * 1000)) == best_guess([("AABC", 0, 0)])
    assert len(set(best_guess([("AAAA", 1, 0)], repeats=False))) == 4
    with pytest.raises(ValueError, match="at most 1,679,616"):
        best_guess([], length=10**9)


def test_every_hint_tells_the_truth():
    rules, reasons = Rules(), set()
    for first, codes in groups("AABC", all_codes()).items():
        for second, left in groups("DDEA", codes).items():
            turns = [Turn("AABC", *first), Turn("DDEA", *second)]
            guess, reason = hint(Position.of(rules, turns), last=False)
            assert ("cannot be the code, but" in reason) == (guess not in left)
            split = groups(guess, left).values()
            if "at most" in reason:
                assert f"at most {max(map(len, split))} of" in reason
            if "groups" in reason:
                assert f"the {len(left)} codes into {len(split)} groups" in reason
            if rival := re.search(r"(\w+), which could be, (may leave|makes) (\d+)", reason):
                sizes = [1, *map(len, groups(rival[1], left).values())]
                assert rival[1] in left
                assert int(rival[3]) == (len(sizes) if rival[2] == "makes" else max(sizes))
            reasons.add(reason[:9])
    assert reasons == {"It is the", "It could ", "It cannot"}


def test_a_hint_for_the_last_guess_can_win():
    position = Position.of(Rules(), [Turn("AABC", 1, 1)])
    codes = fitting(Rules(), position.turns)
    guess, reason = hint(position, last=True)
    assert guess in codes
    assert f"1 chance in {len(codes)}" in reason
