"""The review, against a brute force that shares no code with the solver."""

from random import Random

import pytest

from mastermind.game import Kind
from mastermind.rules import Rules
from mastermind.solver import Contradiction, Position, best_guess, review
from tests.mastermind.brute_force import all_codes, groups, optimum, played, reply, total_guesses
from tests.mastermind.sitting import guessing, page_text


def by_solver(guess, codes, history, *size):
    """The guesses for all of `codes`, if `best_guess` makes all but the first."""
    return total_guesses(lambda turns: best_guess(turns, *size), codes, history, guess)


def steps(history, size, **options):
    """Each item, with the turns before it and the codes before and after."""
    codes = all_codes(*size)
    for row, item in enumerate(review(history, *size, **options)):
        guess, *pegs = history[row]
        left = tuple(code for code in codes if reply(guess, code) == tuple(pegs))
        assert (item.guess, item.before, item.after) == (guess, len(codes), len(left))
        broken = [
            n for n, (old, *got) in enumerate(history[:row], 1) if [*reply(old, guess)] != got
        ]
        assert item.ruled_out_by == min(broken, default=None)
        yield item, history[:row], codes, left
        codes = left


def random_game(random, size, guesses):
    code = random.choice(all_codes(*size))
    return played([*random.choices(all_codes(*size), k=guesses), code], code)


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("size", [(2, 5), (3, 3), (4, 2)])
def test_a_small_game_agrees_with_trying_everything(size, hard):
    random = Random(1)
    for _ in range(12):
        for item, _, codes, left in steps(random_game(random, size, 3), size, hard=hard):
            cost = len(codes) + sum(
                optimum(each, size, hard) for each in groups(item.guess, codes).values()
            )
            rest = 0 if left == (item.guess,) else optimum(left, size, hard) / len(left)
            assert item.exact
            assert item.expected == pytest.approx(cost / len(codes))
            assert item.best_expected == pytest.approx(optimum(codes, size, hard) / len(codes))
            assert item.luck == pytest.approx(item.expected - 1 - rest)
            assert item.best in codes or not hard


@pytest.mark.parametrize(
    ("opening", "total"),
    [("DDDD", 6318), ("CCAC", 5791), ("EBEB", 5702), ("FCFA", 5625), ("BDAC", 5673)],
)
def test_the_classic_openings(opening, total):
    [item] = review(played([opening], "FACE"))
    assert (item.expected, item.best, item.best_expected) == (total / 1296, "AABC", 5625 / 1296)


@pytest.mark.parametrize("guesses", ["AABB CCDD EEFF FACE", "FBCD FBCD BCBC FAAE"])
def test_the_classic_game_agrees_with_playing_the_solver_against_every_code(guesses):
    for item, earlier, codes, _ in list(steps(played(guesses.split(), "FACE"), (4, 6)))[1:]:
        assert item.exact and item.best == best_guess(earlier)
        assert item.expected == by_solver(item.guess, codes, earlier) / len(codes)
        assert item.best_expected == by_solver(item.best, codes, earlier) / len(codes)


def test_luck_is_nothing_on_average_and_with_the_costs_adds_up_to_the_game():
    lucks = [review(played(["AAB"], code), 3, 3)[0].luck for code in all_codes(3, 3)]
    assert sum(lucks) == pytest.approx(0, abs=1e-9) and max(lucks) > 1
    items = review(played(["AABB", "CCDD", "EEFF", "FACE"], "FACE"))
    ours = sum(item.expected - item.best_expected - item.luck for item in items)
    assert items[0].best_expected + ours == pytest.approx(4)


def test_a_larger_game_is_exact_where_it_says_so_and_near_elsewhere():
    size, kinds = (4, 7), []
    history = played(["AABB", "CCDD", "GGGG", "EAFC", "FACE"], "FACE")
    for item, earlier, codes, _ in list(steps(history, size))[1:]:
        truth = by_solver(item.guess, codes, earlier, *size) / len(codes)
        assert item.expected == (truth if item.exact else pytest.approx(truth, abs=0.2))
        assert item.best == best_guess(earlier, *size)
        kinds.append(item.exact)
    assert kinds == [False, False, True, True]


def test_a_long_game_of_many_codes_is_estimated():
    history = played([letter * 7 for letter in "ABCDE"] + ["AAABBBC", "FACADEB"], "FACADEB")
    items = review(history, 7)
    assert not any(item.exact for item in items)
    assert all(1 < item.best_expected <= item.expected < 8 for item in items)
    ours = sum(item.expected - item.best_expected - item.luck for item in items)
    assert items[0].best_expected + ours == pytest.approx(len(history))


def test_the_estimate_is_near_for_a_long_code_of_two_colours():
    """The solver took 6.04 guesses on average for 85 random codes."""
    [item] = review(played(["A" * 12], "AB" * 6), 12, 2)
    assert item.best_expected == pytest.approx(6.04, abs=0.25)


def test_a_first_guess_has_its_cost_from_the_book():
    [item] = review(played(["EDCBA"], "FACED"), 5)
    assert (item.expected, item.best_expected) == (37618 / 6**5, 36732 / 6**5)


@pytest.mark.parametrize(
    ("guesses", "size", "most"),
    [("FEDC", (4, 6), 50), ("AAAA BBBB CCCC DDDD EEEE", (4, 8), 21), ("AABBC", (5, 8), 1)],
)
def test_the_work_is_bounded(guesses, size, most, monkeypatch):
    efforts, think = [], Position.think

    def counting(position, effort):
        efforts.append(effort)
        return think(position, effort)

    monkeypatch.setattr(Position, "think", counting)
    review(played(guesses.split(), "EEFFF"[: size[0]]), *size)
    assert sum(efforts) <= most


def test_a_game_of_very_few_codes_can_be_estimated(monkeypatch):
    monkeypatch.setattr("mastermind.solver.reviewer._BUDGET", 1)
    [item] = review([("A", 0, 0)], 1, 10)
    assert not item.exact and item.expected == pytest.approx(5.5, abs=3)


def test_odd_histories():
    assert review([]) == []
    assert review(iter([("face", 4, 0)]))[0].luck == pytest.approx(5673 / 1296 - 1)
    assert review([("AAAA", 1, 0)], repeats=False)[0][1:3] == (360, 240)
    assert review([("A", 0, 0), ("B", 1, 0)], 1, 2)[0].expected == 1.5
    with pytest.raises(Contradiction, match="Replies 1 and 3"):
        review([("AAAA", 1, 0), ("BBBB", 1, 0), ("AAAA", 2, 0)])
    with pytest.raises(ValueError, match="at most 1,679,616"):
        review([], length=9)


def test_the_page():
    text = page_text(guessing("aabb\nccdd\nface\nv"))
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert rows[:7] == [
        "You won in 3 guesses! The solver needs 4.34 guesses on average. Your choices",
        "cost 0.20, and luck saved you 1.54.",
        "",
        "# guess reply left cost solver luck ruled out",
        "1 A A B B ●··· 256 0.06 good AABC -0.1",
        "2 C C D D ○··· 48 0.14 fair ACCD -0.1 by reply 1",
        "3 F A C E ●●●● 1 0.00 best AECF +1.8 lucky",
    ]
    assert "~" not in text


def test_the_page_says_what_is_estimated_or_missing():
    estimated = page_text(guessing("aabbc\nfaced\nv", Kind(Rules(5, 8)), "FACED"))
    assert "needs about 5." in estimated and "~0." in estimated and "is an estimate" in estimated
    huge = page_text(guessing(f"{'a' * 30}\n{'b' * 30}\nuuv", Kind(Rules(30)), "AB" * 15))
    assert "too many codes" in huge and "15b,0w  by reply 1" in huge


def test_only_a_guess_that_is_proven_best_is_called_so():
    assert "0.00 best" in page_text(guessing("fcfa\nuuv"))
    assert "0.00 good" in page_text(guessing("aabc\nbeff\nuuv", code="DDEA"))
    assert "0.00 good" in page_text(guessing("t\nuuv", Kind(Rules(5)), "FACED"))


def test_a_guess_that_beats_the_solvers_is_credited():
    """Without repeats the solver guesses only among the codes, but the player need not."""
    text = page_text(guessing("aabc\nuuv", Kind(Rules(repeats=False)), "FACE"))
    assert "-0.02 good" in text and "Your choices saved 0.02" in " ".join(text.split())


@pytest.mark.parametrize("length", [1, 4, 6, 20])
def test_the_page_fits_any_width(length):
    app = guessing(f"{'a' * length}\nuuv", Kind(Rules(length, 2)), "B" * length)
    for width in range(max(20, length + 10), 79):
        text = page_text(app, width)
        assert max(map(len, text.splitlines())) <= width
        assert "luck" in text.partition("Left is")[0].rpartition("solver")[2]
