"""`--solve` by lines, and the replies that both of its modes read."""

import pytest

from mastermind.breaker import Breaker, read_reply
from mastermind.game import Kind
from mastermind.rules import Rules, score
from tests.mastermind.command import run, start


@pytest.mark.parametrize(
    ("text", "pegs"),
    [
        *((text, (1, 2)) for text in ["1b,2w", "1B 2W", "2w1b", "1 2", "1,2", "12", "wbw", "b ww"]),
        *[("2b", (2, 0)), ("2w", (0, 2)), ("0", (0, 0)), ("00", (0, 0))],
    ],
)
def test_ways_to_write_a_reply(text, pegs):
    assert read_reply(Rules(), text) == pegs


@pytest.mark.parametrize("text", ["", "2", "1b1b", "1 2 3", "-1 2", "x", "1b2", "12"])
def test_a_doubtful_reply_is_not_guessed_at(text):
    with pytest.raises(ValueError, match="give black pegs, then white"):
        read_reply(Rules(12, 2), text)


def test_breaking_a_given_code():
    status, out, err = run("--solve --code face")
    *lines, verdict = out.splitlines()
    assert (status, err, verdict) == (0, "", f"I found FACE in {len(lines)} guesses.")
    for number, line in enumerate(lines, 1):
        guess = line.split()[2]
        assert line == f"Guess {number}: {guess} {score(guess, 'FACE').reply}"


def test_colours_and_no_repeats():
    *lines, verdict = run("3 --solve --colours 9 --no-repeats --code IHG")[1].splitlines()
    assert verdict.startswith("I found IHG")
    assert {len(set(line.split()[2])) for line in lines} == {3}


def test_running_out_of_guesses():
    assert run("4 1 --solve --code FACE")[1].endswith("codes still possible.\n")


def test_a_conflict_is_named_and_corrected():
    with start("--solve") as game:

        def answer(text, lines=1):
            game.stdin.write(text + "\n")
            game.stdin.flush()
            return "".join(game.stdout.readline() for _ in range(lines))

        assert answer("", 3).endswith("Guess 1: AABC (1,296 codes possible)\n")
        assert "impossible" in answer("3b1w")
        assert "Try again" in answer("b" * 1000)
        assert "no guess 7" in answer("7: 0")
        assert answer("0").startswith("Guess 2: DDEF (81 ")
        assert answer("0", 4).splitlines()[:3] == [
            "Replies 1 and 2 cannot both be right.",
            "  1: AABC 0b,0w",
            "  2: DDEF 0b,0w",
        ]
        assert "start with the number" in answer("1 1")
        line = answer(f"1: {score('AABC', 'CABB').reply}")
        while line.startswith("Guess"):
            line = answer(score(line.split()[2], "CABB").reply)
        assert line.startswith("I found CABB")
        assert game.wait() == 0


def test_a_correction_to_a_win_drops_the_later_turns():
    game = Breaker(Kind())
    for index, black in [(0, 1), (1, 1), (0, 4)]:
        game.reply(index, black, 0)
    assert (game.over, game.verdict) == (True, "I found AABC in 1 guess.")


def test_a_conflict_on_the_last_guess_can_still_be_corrected():
    game = Breaker(Kind(Rules(1, 2), 2))
    game.reply(0, 0, 0)
    game.reply(1, 0, 0)
    assert (game.over, game.conflict.replies) == (False, [1, 2])
    game.reply(1, 1, 0)
    assert game.won
