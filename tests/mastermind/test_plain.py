"""The line game and the command line."""

import io
import subprocess
import sys
from contextlib import redirect_stdout
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mastermind import Mastermind, plain
from mastermind.game import Kind
from mastermind.rules import Rules
from tests.mastermind.command import ROOT, run, start

WELCOME = "Welcome to Mastermind! Please enter your first guess:\n"
AGAIN = "Would you like to play again? (Y/N):\n"
LOST_GAME = f"""{WELCOME}1b,0w
2 guesses left. Enter guess:
0b,3w
1 guesses left. Enter guess:
2b,0w
You lost! The password was: ADEB
{AGAIN}"""


def printed(action, typed):
    with mock.patch("sys.stdin", io.StringIO(typed)), redirect_stdout(io.StringIO()) as out:
        action()
    return out.getvalue()


def game_of(code, limit, **options):
    game = Mastermind(len(code), limit, **options)
    game.code = code
    return game


@pytest.mark.parametrize(
    "typed",
    [
        b"AAAA\nBCDE\nADDA\nN\n",
        b"aa\r\naab c-d,e adda",
        b"\xff\xe2A\x00AA\xc3A" + "\ufb00\u00c0".encode() + b"BCDE\x1b ADDA abc? no",
    ],
)
def test_the_transcript_is_exact(typed):
    assert run("4 3 --plain --code ADEB", typed) == (0, LOST_GAME, "")


@given(
    st.lists(st.text(st.characters(exclude_characters="ABCDEFabcdef")), min_size=12, max_size=12)
)
def test_anything_between_the_letters_is_skipped(fillers):
    typed = "".join(map(str.__add__, fillers, "AAaaBcDeADDA"))
    assert printed(game_of("ADEB", 3).playGame, typed) + AGAIN == LOST_GAME


def test_a_win_on_the_last_guess_is_a_win_and_never_singular():
    assert printed(game_of("F", 1).playGame, "f") == f"{WELCOME}1b,0w\nYou won in 1 guesses!\n"


@pytest.mark.parametrize(
    ("answer", "first_guess"),
    [("Y\n", "A"), ("yes\n", "A"), ("YES", "A"), ("y", "A"), ("ye", "E"), ("y\nes", "E")],
)
def test_yes_is_one_answer(answer, first_guess):
    with mock.patch("mastermind.plain.score", wraps=plain.score) as scored:
        out = printed(lambda: plain.play(Kind(Rules(1), 1), "B"), f"B cab {answer}A n")
    assert out.count(WELCOME) == out.count(AGAIN) == 2
    assert [call.args[0] for call in scored.call_args_list] == ["B", first_guess]


def test_each_line_comes_before_more_input_is_needed():
    with start("2 1 --code AB") as game:
        for typed, lines in [("", 1), ("AB", 3), ("Y", 1), ("es AB", 3)]:
            game.stdin.write(typed)
            game.stdin.flush()
            last = [game.stdout.readline() for _ in range(lines)][-1]
            assert last == (WELCOME if lines == 1 else AGAIN)
        assert game.communicate("n") == ("", "")


def test_the_class():
    game = Mastermind(30, 1)
    assert (game.codeLength, game.guessLimit) == (30, 1)
    first = game.code
    assert "You won" in printed(game.playGame, first)
    assert game.code == first
    assert "You lost" in printed(game.playGame, first)
    game.code = first.lower()
    assert "You won" in printed(game.playGame, first)
    game.codeLength = 2
    assert len(game.code) == 2
    with pytest.raises(ValueError, match="needs 2 letters"):
        game.code = "ABC"
    with pytest.raises(EOFError):
        printed(game.playGame, "A")
    for arguments in [(0, 1), (1, 0)]:
        with pytest.raises(ValueError, match="1 or more"):
            Mastermind(*arguments)


def test_the_class_takes_hard_mode(capsys):
    game = game_of("AB", 2, hard=True)
    assert "You won in 2" in printed(game.playGame, "CC CA AB")
    assert "breaks reply 1" in capsys.readouterr().err


def test_a_long_code():
    code = Mastermind(100_000, seed=5).code
    status, out, _ = run("100000 2 --seed 5", f"{'A' * 100_000}\n{code}")
    assert (status, out.splitlines()[1]) == (0, f"{code.count('A')}b,0w")
    assert out.endswith(f"100000b,0w\nYou won in 2 guesses!\n{AGAIN}")


def test_colours_and_no_repeats():
    _, out, _ = run("10 1 --colours 10 --no-repeats", "JJJJJ\u0131K jjjjj y" * 3 + "JJJJJJJJJJ")
    codes = [line[-10:] for line in out.splitlines() if "lost" in line]
    assert out.count("1b,0w") == len(set(codes)) == 4
    assert {"".join(sorted(code)) for code in codes} == {"ABCDEFGHIJ"}
    assert "You won in 1 " in run("2 --colours 2 --code BA", "CDEF BA")[1]


@pytest.mark.parametrize("arguments", ["", "9" * 30, "--solve"])
def test_input_that_ends_in_mid_game_is_an_error(arguments):
    status, _, err = run(arguments, "AB")
    assert (status, err.count("\n")) == (1, 1)
    assert "input ended" in err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("0", 2, "LENGTH: give a whole number from 1 up"),
        ("4 x", 2, "GUESSES: give a whole number from 1 up"),
        ("--colours 11", 2, "2 to 10 colours"),
        ("--colours 1", 2, "2 to 10 colours"),
        ("7 --no-repeats", 2, "7 pegs cannot all differ"),
        ("--code ABC", 2, "needs 4 letters, not 3"),
        ("--code=", 2, "needs 4 letters, not 0"),
        ("--code ABCG", 2, "'G' is not a colour"),
        ("--code AB\ufb00", 2, "is not a colour"),
        ("--code AABC --no-repeats", 2, "repeats a colour"),
        ("--plain --curses", 2, "not allowed"),
        ("--\x1b[2J", 2, "--?[2J"),
        ("--curses", 1, "needs a terminal"),
        ("9 --solve", 1, "at most 1,679,616 codes"),
    ],
)
def test_refusals_are_one_line(arguments, status, cause):
    actual, out, err = run(arguments)
    assert (actual, out, err.count("\n")) == (status, "", 1)
    assert cause in err


def test_no_game_needs_numpy_to_start():
    script = (
        "import sys, mastermind.cli, mastermind.screen.loop\n"
        "mastermind.screen.app.App(mastermind.game.Kind(), mastermind.store.Store(None)).board()\n"
        "mastermind.cli.main(['--code', 'ABCD'])\n"
        "print('numpy' in sys.modules)"
    )
    out = subprocess.check_output([sys.executable, "-c", script], input="ABCD", text=True, cwd=ROOT)
    assert out.endswith(f"{AGAIN}False\n")
