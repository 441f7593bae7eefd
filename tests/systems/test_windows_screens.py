"""Both games in real Windows consoles. The tests make the mouse's and the window's events."""

import subprocess
import time

import pytest

from tests.mastermind.command import MASTERMIND
from tests.support.driver import GOLDCHASE
from tests.support.rooms import eventually, leftovers
from tests.support.seeded import Script
from tests.systems import console as keys
from tests.systems.console import Console

GAME = ("tiny", "--seed", 5)
TOP, LEFT = 4, 34
"""Where the 7x11 map lies at 80x24."""


@pytest.fixture
def console(stack):
    def console(*arguments, command=GOLDCHASE, wait="? help", **options):
        started = stack.enter_context(Console([*command, *arguments], **options))
        started.expect(wait)
        return started

    return console


def shows(console, square, glyph):
    """Returns the square's colours."""
    row, col = TOP + square // 11, LEFT + square % 11
    console.until(lambda: console.lines[row][col] == glyph, f"{glyph!r} on square {square}")
    return console.colours[row][col] & 0xFF


def test_two_people_play_and_talk_while_a_third_watches(console):
    script = Script("tiny", 5, players=2)
    ann, bob = (console(*GAME, "--name", name) for name in ("ann", "bob"))
    spectator = console("--watch")
    ann.expect("1 ann (you) 0 won   2 bob 0 won")
    assert "┌" in ann.text
    assert shows(ann, script.status.gold, "$") == 0x0E  # Bright yellow on black.
    bob.send(script.take_fools_gold(2))
    assert shows(ann, script.square(2), "2") == shows(spectator, script.square(2), "2") == 0x0D
    ann.send("m2héllox\b\r")
    bob.expect("[private] ann to you: héllo")
    assert "héllox" not in bob.text
    ann.send(script.win(1))
    ann.expect("You Won!")
    bob.expect("ann won!")
    for player in (ann, bob):
        player.send("Q")
        assert player.wait() == (0, True)
    assert spectator.wait() == (0, True)
    assert spectator.text.strip() == "The last player has left."


def test_a_killed_player_vanishes_without_a_key(console):
    script = Script("tiny", 5, players=3)
    ann, bob, cat = (console(*GAME, "--name", name) for name in ("ann", "bob", "cat"))
    bob.send(script.take_gold(2))
    bob.expect("You carry")
    bob.ask("kill")
    for other in (ann, cat):
        other.expect("bob left and dropped the real gold")
        shows(other, script.square(2), "$")
        other.until(lambda other=other: "2 bob" not in other.text)


def test_arrows_move_and_repeat_and_other_keys_do_nothing(console, map_file):
    player = console(map_file(0, *[" " * 11] * 7))
    player.press(keys.LEFT, repeats=11), player.press(keys.UP, repeats=7)
    shows(player, 0, "1")
    player.press(keys.F2), player.press(keys.SHIFT)
    player.press(keys.DOWN, repeats=2), player.press(keys.RIGHT)
    shows(player, 23, "1")


def test_shift_and_an_arrow_runs_and_ctrl_s_does_nothing(console, map_file):
    player = console(map_file(0, *[" " * 11] * 7))
    player.press(keys.LEFT, repeats=11), player.press(keys.UP, repeats=7)
    shows(player, 0, "1")
    player.press(keys.RIGHT, shift=True), player.send("\x13")
    shows(player, 10, "1")


def test_a_match_is_called_played_and_summed_up(console):
    player = console(*GAME, "--name", "ann")
    player.send("p")
    player.expect("MATCH: first to 5 wins")
    player.send("+nnn")
    player.expect("MATCH: first to 1 win")
    player.expect("2 bot")
    player.send("r")
    player.expect("Round 1 starts in")
    player.expect("bot takes the match")
    player.send("Q")
    assert player.wait() == (0, True)
    assert "ann (you)" in player.text


def test_wide_characters_take_a_cell_for_each_column(console, drive):
    player, other = console("tiny"), drive()
    player.send("b日e\u0301\U0001f600!\r")
    player.expect("日\u200bé\ud83d\ude00!".encode("utf-16", "surrogatepass").decode("utf-16"))
    eventually(lambda: other.press() and other.notices)
    assert other.notices == ["Player 1 says: 日e\u0301\U0001f600!"]


@pytest.mark.parametrize("command", [GOLDCHASE, MASTERMIND], ids=["goldchase", "mastermind"])
def test_ctrl_c_ends_a_game_that_is_waiting(room, console, command):
    player = console(command=command)
    assert not player.ask("restored")
    player.ask("interrupt")
    assert (player.wait(), player.text.strip(), leftovers(room)) == ((0, True), "", [])


@pytest.mark.parametrize("command", [GOLDCHASE, MASTERMIND], ids=["goldchase", "mastermind"])
def test_a_smaller_window_is_drawn_anew(console, command):
    player = console(command=command)
    player.ask("resize", 15, 44)
    player.until(lambda: len(player.lines) == 15 and "? help" in "".join(player.lines[-2:]))


COUNTING = """
import _winapi
from goldchase.render.curses_map import CursesMap

def wait(handles, every, milliseconds, real=_winapi.WaitForMultipleObjects):
    with open("waits", "a") as log:
        print(milliseconds == _winapi.INFINITE, file=log)
    return real(handles, every, milliseconds)

_winapi.WaitForMultipleObjects = wait
"""


def test_an_idle_game_sleeps_with_no_timer(console, drive, tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING)
    player = console("tiny", "--renderer=counting:CursesMap", cwd=tmp_path)
    drive("--name", "bob")
    player.send("hl")
    player.expect("2 bob")

    def undisturbed():
        before = (tmp_path / "waits").read_text()
        time.sleep(1.1)
        return before.endswith("True\n") and (tmp_path / "waits").read_text() == before

    assert eventually(undisturbed)


def test_nul_is_no_terminal(room):
    nul = dict.fromkeys(["stdin", "stdout"], subprocess.DEVNULL)
    for command in (GOLDCHASE, [*MASTERMIND, "--curses"]):
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **nul)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "redirected" in done.stderr


def test_mastermind_by_keys(console):
    game = console("--code", "FACE", command=MASTERMIND)
    game.send("aabc\r")
    row, col = game.expect("A   A   B   C   ●○··  1b,1w    230 left")
    assert [game.colours[row][col + 4 * peg] >> 4 & 0xF for peg in range(4)] == [12, 12, 2, 14]
    game.press(keys.UP), game.press(keys.RIGHT)
    game.send("1c")
    game.press(keys.DOWN, repeats=5)
    game.send("\r")
    game.expect("You won in 2 guesses!")
    game.send("n")
    assert game.wait() == (0, True)


def test_mastermind_has_ten_colours_and_a_mouse(console):
    game = console("--colours", 10, "--code", "JAGI", command=MASTERMIND)
    assert game.ask("reports the mouse")
    row, _ = game.expect(" I ")
    palette = {letter: game.lines[row].index(f" {letter} ") + 1 for letter in "ABCDEFGHIJ"}
    assert len({game.colours[row][col] >> 4 & 0xF for col in palette.values()}) == 10
    for letter in "JAGI":
        game.mouse(row, palette["B"], 1, keys.MOVED)
        game.click(row, palette[letter])
    row, col = game.expect("I   Enter")
    game.click(row, col + 4)
    game.expect("You won in 1 guess")


def test_mastermind_scrolls_with_the_wheel(console):
    game = console(command=MASTERMIND)
    game.mouse(5, 5, -120 << 16, keys.WHEEL)
    game.expect("There are no more rows that way")


def test_mastermind_by_lines_in_a_console(console):
    game = console("--plain", "--code", "FACE", command=MASTERMIND, wait="Welcome")
    game.send("aabc\r")
    game.expect("1b,1w")
    game.send("face\rn\r")
    assert game.wait() == (0, True)
    assert "You won in 2 guesses!" in game.text
