"""The curses mode, and the ways a game is cut short, on a real POSIX terminal."""

import re
import signal
import subprocess
from random import Random

import pytest

from mastermind.rules import score
from tests.mastermind.command import MASTERMIND, ROOT, start
from tests.support.pty import DOWN, LEFT, RIGHT, UP, Pty

PAGE_UP = "\x1b[5~"


def play(arguments="--code FACE", ready="? help", **options):
    game = Pty(MASTERMIND + arguments.split(), cwd=ROOT, **options)
    try:
        game.expect(ready)
    except BaseException:
        game.__exit__()
        raise
    return game


def find(game, pattern):
    """The row and column at which the pattern's group starts, once it is on the screen."""
    match = game.expect(re.compile(pattern))
    before = match.string[: match.start(1)]
    return before.count("\n"), len(before.rpartition("\n")[2])


def test_a_game_in_colour():
    with play() as game:
        game.expect("1,296 codes possible")
        game.send("aabc\r")
        y, x = find(game, "1  (A)   A   B   C   ●○··  1b,1w    230 left")
        red, green, yellow = "d70000", "00d700", "ffff00"
        assert [game.cell(y, x + 4 * i).bg for i in range(4)] == [red, red, green, yellow]
        game.expect("230 codes possible")
        game.send(f"{UP}{RIGHT}1c{DOWN * 5}\r")
        game.expect("You won in 2 guesses!")
        game.expect("You won 1 of 1, average 2.0")
        game.send("yuu")
        game.expect("You gave up. The code was")
        game.expect("You won 1 of 2")
        game.send("n")
        assert game.wait() == 0
        assert game.restored


@pytest.mark.parametrize(
    ("env", "pegs"),
    [({"NO_COLOR": "1"}, "Xo··"), ({"TERM": "vt100", "LC_ALL": "C"}, "Xo..")],
)
def test_without_colour(env, pegs):
    with play(env=env) as game:
        game.send("aabc\r")
        y, _ = find(game, f"1  (A)   A   B   C   {re.escape(pegs)}  1b,1w")
        assert {(game.cell(y, x).fg, game.cell(y, x).bg) for x in range(80)} == {("default",) * 2}


def test_a_game_by_mouse_alone():
    with play() as game:
        y, x = find(game, "(A)   B   C   D   E   F")
        for colour in (5, 0, 1, 1):
            game.click(y, x + 4 * colour)
        game.click(*find(game, "F   A   B   B   (Enter)"))
        top, left = find(game, "1  (F)   A   B   B   ●●··")
        game.click(top, left + 4, button=2)
        game.expect(re.compile(r"2  · +\[A\]\*"))
        game.click(top, left)
        game.click(y, x + 4 * 2)
        game.click(y, x + 4 * 4)
        game.click(*find(game, "Enter (guess)"))
        game.expect("You won in 2 guesses!")
        game.click(*find(game, "q (quit)"))
        assert game.wait() == 0


def test_a_black_peg_is_dark_on_light_whatever_the_terminals_own_colours():
    with play() as game:
        game.send("aabc\r")
        for pattern in ("(●)○··", "(●)  right place"):
            peg = game.cell(*find(game, pattern))
            assert int(peg.fg[:2], 16) < 0x20 and int(peg.bg[:2], 16) > 0xC0


def test_a_dragged_colour_lands_where_it_is_dropped():
    with play() as game:
        y, x = find(game, "A   B   C   D   (E)   F")
        top, left = find(game, r"1 \[(·)\]")
        game.send(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{left + 9};{top + 1}m")
        game.expect("1 [·]  ·   E   ·")
        game.click(y, x, button=2)
        game.expect("D  -E-  F")


def test_the_menu_by_arrows_and_by_mouse():
    with play() as game:
        game.click(*find(game, "m (other) games"))
        game.click(*find(game, "(Super)"))
        game.expect("32,768 codes possible")
        game.send(f"m{DOWN * 2}{UP}")
        game.expect("►2  Quick")
        game.send("\r")
        game.expect("216 codes possible")


def test_a_friends_code_never_reaches_the_terminal():
    with play() as game:
        game.send("mf")
        game.expect("look away")
        seen = len(game.output)
        game.send("dddd")
        game.expect("1  ?   ?   ?   ?   Enter")
        game.send("\r")
        game.expect("Your friend has set the code")
        assert b"D" not in re.sub(rb"\x1b\[[0-9;]*.", b"", game.output[seen:])
        game.send("dddd\r")
        game.expect("You won in 1 guess")


def test_the_review_scrolls_on_a_small_screen():
    with play(rows=8, cols=30) as game:
        game.send("aaaa\rbbbb\rface\rv")
        game.expect("solver needs 4.34")
        game.send(DOWN * 4)
        game.expect("cost 0.53 poor")
        game.send("\x1b[F")
        game.expect("The end")
        game.send("w")
        game.expect("? help")


def test_hint_help_and_refusal():
    with play() as game:
        game.send("w")
        game.expect("W is not a colour")
        game.send("t")
        game.expect("Hint: AABC. It could be the code")
        game.send("?")
        game.expect("give up and see the code")
        game.send("a\r")
        game.expect("1  A   A   B   C   ●○··")


def test_many_guesses_scroll():
    with play("4 100 --code FACE") as game:
        game.send("abcd\r" + "aaaa\r" + "aaaa\r\r" * 38)
        game.expect("►41")
        game.expect("59 below")
        game.send(PAGE_UP * 9)
        game.expect("no more rows")
        game.expect(" 1  A   B   C   D")
        game.send("b")
        game.expect("►41  B")


def test_a_long_code_scrolls():
    with play(f"1000 --code {'A' * 999}B") as game:
        game.expect("no hints and no count")
        game.send("a" * 999 + "c")
        game.expect("-1,000 of 1,000")
        game.send("\r")
        game.expect("999b,0w")
        game.expect("pegs 1-")


@pytest.mark.parametrize("arguments", ["4 99 --code FACE", "40 99 --colours 10", "--solve"])
def test_any_size_at_all(arguments):
    random = Random(1)
    sizes = [(1, 1), (1, 200), (60, 1), (3, 15), (4, 16), (60, 200)]
    sizes += [(random.randint(1, 30), random.randint(1, 90)) for _ in range(14)]
    with play(arguments) as game:
        for size in sizes:
            game.resize(*size)
            for keys in (f"{LEFT}ab\r", f"{PAGE_UP}?", "wm", f"{DOWN}ws", "w"):
                seen = len(game.output)
                game.send("\f" + keys)
                game.until(lambda seen=seen: len(game.output) > seen, "a redraw")
            game.click(random.randrange(4), random.randrange(4))
        game.resize(24, 80)
        game.send("ll")
        game.expect("L is no")
        game.expect("? help  q quit")
        game.send("Q")
        assert game.wait() == 0


def test_a_small_screen_is_playable():
    with play(rows=6, cols=20) as game:
        game.send("aabc\r")
        game.send(PAGE_UP)
        game.expect("1 A A B C  1b,1w")
        game.send("face\r")
        game.expect("You won in 2")


def test_on_a_small_screen_a_long_note_leaves_room_for_the_replies():
    with play(rows=6, cols=20) as game:
        game.send("aabc\rt")
        game.expect("Hint: ADAE.")
        game.expect("1 A A B C  1b,1w")
        assert "It c" not in game.text
        game.send("xaabc\r")
        game.expect("repeat it.")


def test_a_refusal_that_cannot_fit_ends_with_a_whole_sentence():
    with play("--hard --code FACE", rows=6, cols=20) as game:
        game.send("aabc\raabc\r")
        game.expect(re.compile(r"breaks reply 1\.\s+\? help"))


def test_the_tally_never_covers_the_title():
    with play(rows=14, cols=40) as game:
        game.send("txface\r")
        game.expect("You won in 1")
        assert game.lines[0].split() == ["Mastermind", "4", "pegs,", "A", "to", "F"]


def test_a_new_game_on_a_low_screen_shows_its_rows_from_the_first():
    with play(rows=12, cols=40) as game:
        game.send("aaaa\rbbbb\rcccc\rdddd\reeee\r")
        game.expect("► 6")
        game.send("mc0\r")
        game.expect("► 2  D")
        game.expect("1  A   A   B   C")


def test_the_computer_breaks_a_given_code():
    with play("3 --solve --code DEF --colours 8 --no-repeats") as game:
        game.expect("I found DEF in 2 guesses")


def test_a_conflict_is_shown_and_corrected():
    with play("--solve") as game:
        game.send("0\r0\r")
        game.expect("Replies 1 and 2 cannot both be right.")
        game.expect("2! D   D   E   F")
        game.click(*find(game, "1! (A)   A   B   C"))
        game.send("bbw\r")
        for number in range(3, 10):
            guess = "".join(game.expect(re.compile(rf"► {number}((  . ){{4}})  _"))[1].split())
            game.send(score(guess, "CABB").reply + "\r")
            if guess == "CABB":
                break
        game.expect("I found CABB")


@pytest.mark.parametrize(
    ("arguments", "ready", "status"),
    [("", "? help", 0), ("--plain", "Welcome", 130), ("--plain --solve", "Guess 1", 130)],
)
def test_ctrl_c(arguments, ready, status):
    with play(arguments, ready) as game:
        game.send("\x03")
        assert game.wait() == status
        assert game.restored
        assert b"Traceback" not in game.output


def test_termination_restores_the_terminal():
    with play() as game:
        game.process.send_signal(signal.SIGTERM)
        assert game.wait() == 0
        assert game.restored


def test_a_terminal_without_curses_gets_the_line_game():
    with play(ready="Welcome", env={"TERM": "dumb"}) as game:
        game.send("fa\r\x04")
        assert game.wait() == 1
        game.expect("input ended")


def test_a_code_too_long_for_the_screen():
    with play("1000001", "at most 1,000,000 pegs") as game:
        assert game.wait() == 1


def test_a_broken_numpy_is_reported_in_one_line(tmp_path):
    """The hint is asked for while the background import is under way, and about to fail."""
    (tmp_path / "numpy.py").write_text(
        "import os, time\n"
        "os.makedirs(__file__ + '.begun', exist_ok=True)\n"
        "time.sleep(0.3)\n"
        "raise ImportError(name='numpy')"
    )
    with play(env={"PYTHONPATH": str(tmp_path)}) as game:
        game.until((tmp_path / "numpy.py.begun").exists)
        game.send("t")
        assert game.wait() == 1
        game.expect("mastermind: cannot load numpy")
        assert game.restored
        assert b"Traceback" not in game.output


def test_a_closed_pipe_ends_the_game_quietly():
    with start("--code FACE") as game:
        game.stdout.readline()
        game.stdout.close()
        assert game.communicate("AAAA")[1] == ""
        assert game.returncode == 1


def test_closed_input_is_the_end_of_input():
    command = ["sh", "-c", '"$@" <&-', "sh", *MASTERMIND]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
