"""Matches on the curses screen, in real terminals."""

import re
import signal
import time
from pathlib import Path

import pytest

from goldchase.board import NOWHERE
from tests.support.pty import LEFT
from tests.support.rooms import ON_LINUX, audit, eventually, skip_wait, square_of, status_of, walk
from tests.support.seeded import Script

SHIFT_RIGHT = "\x1b[1;2C"
COUNTDOWN = re.compile(r"[Ss]tarts in \d")
POINTER = re.compile(r"YOU(?! WIN)")


def skip_countdown(room, *ptys):
    """Once these screens show a countdown, cut it short and wait until they show its end."""
    for pty in ptys:
        pty.expect(COUNTDOWN)
    skip_wait(room)
    for pty in ptys:
        pty.until(lambda pty=pty: not COUNTDOWN.search(pty.text), "the countdown to end")


def rest_at(room, pty):
    """Where player 1 stands once they have stood still for the time of three steps."""
    while True:
        square = square_of(room, 1)
        time.sleep(0.3)
        pty.pump(0)
        if square == square_of(room, 1):
            return square


def test_two_people_play_a_whole_match_and_start_a_rematch(room, terminal):
    script = Script("tiny", 3, players=2, wins=2)
    ann = terminal("tiny", "--seed=3", "--wins=2", "--name=ann")
    bob, spectator = terminal("--name=bob"), terminal("--watch")
    ann.expect("MATCH: first to 2 wins")
    ann.send("r")
    bob.expect(re.compile(r"1 ann +READY.*\n.*2 bob \(you\) +not ready"))
    bob.send("r"), script.start_match()
    ann.expect("Round 1 starts in")
    ann.expect(POINTER)
    skip_countdown(room, ann, bob)

    walk(room, ann, 1, script.take_fools_gold(1))
    ann.expect(script.last_notices[0].text)
    walk(room, ann, 1, script.take_gold(1))
    bob.expect("ann has the real gold: catch the @")
    assert "lies" not in bob.text + spectator.text
    walk(room, bob, 2, script.walk(2, script.square(1)))
    ann.expect("bob stole the real gold from you!")
    spectator.expect("bob stole the real gold from ann!")
    walk(room, bob, 2, script.escape(2))
    bob.expect("YOU WIN ROUND 1!")
    ann.expect("You found it, but bob stole it.")
    ann.expect(re.compile(r"You were robbed \d+ steps? from safety"))

    script.wait(99), skip_wait(room)
    bob.expect("Round 2 starts in")
    assert "stole" not in bob.text
    skip_countdown(room, bob)
    walk(room, bob, 2, script.win(2))
    bob.expect("YOU WIN THE MATCH!")
    for other in (ann, spectator):
        other.expect("bob wins the match")
        other.expect(re.compile(r"1\. bob +2 +1 +1 .*\n.*2\. ann.* 0 +1 +0"))
    spectator.send("Q")
    assert spectator.wait() == 0
    assert b"Final standings: bob won the match." in spectator.output

    ann.send("r")  # Bob has gone for tea, so it starts without his key.
    bob.expect("Press r if ready. Starting in")
    skip_wait(room)
    bob.expect("Round 1 starts in")
    assert [seat.wins for seat in status_of(room).seats[:2]] == [0, 0]


@pytest.mark.parametrize(("cols", "env"), [(80, {}), (40, {"LC_ALL": "C", "NO_COLOR": "1"})])
def test_the_first_screen_leads_to_a_match_against_a_bot(room, terminal, cols, env):
    pty = terminal(cols=cols, env=env)
    for words in ("p match", "+/- bots", "t skill", "i invite"):
        pty.expect(words)
    pty.send("i")
    pty.expect(re.compile(rf"goldchase --room\s+{room}"))
    pty.send("++t")
    pty.expect("The bots' skill is now hard.")
    eventually(lambda: status_of(room).bot_seats == [1, 2])
    pty.send("-pn")
    pty.expect("MATCH: first to 7 wins")
    pty.expect(re.compile("2 bot +hard"))
    assert status_of(room).bot_seats == [1]
    pty.send("r")
    pty.expect(POINTER)
    assert pty.output.isascii() == bool(env)


def test_the_carrier_and_the_stunned_can_be_told_without_colour(room, terminal, map_file):
    path = map_file(1, " " * 6)
    script = Script(path, 1, players=2, wins=5)
    one, two = (terminal(path, "--seed=1", "--match", env={"NO_COLOR": "1"}) for _ in range(2))
    one.send("r"), two.send("r"), script.start_match()
    skip_countdown(room, one, two)
    walk(room, one, 1, script.take_gold(1))
    walk(room, two, 2, script.walk(2, script.square(1)))
    walk(room, two, 2, script.walk(2, script.square(2) - 1, script.square(2) + 1))
    one.until(lambda: {"*", "@"} <= set("".join(one.lines[1:19])), "both on the board")
    assert re.search(r"\(you\) \S+ \* .* @", one.lines[0])
    skip_wait(room)
    one.until(lambda: "*" not in one.text, "the stun to end")


def test_a_flood_of_keys_builds_no_backlog_and_a_run_keeps_the_pace(room, terminal, map_file):
    pty = terminal(map_file(1, " " * 30), "--seed=2", "--match")
    pty.send("r")
    pty.expect("starts in")
    start = square_of(room, 1)
    away = "h" if start < status_of(room).gold else "l"
    pty.send("q")
    pty.expect("capital Q")
    pty.send(away * 50)
    pty.expect_gone("capital Q")  # So the keys have been read.
    skip_wait(room, leaving=0.3)
    pty.expect("GO!")
    assert square_of(room, 1) == start
    toward = "l" if away == "h" else "h"
    began = time.monotonic()
    pty.send(toward * 500 + "q")
    pty.expect("capital Q")
    allowed = 2 + 12 * (time.monotonic() - began)
    assert 1 <= abs(rest_at(room, pty) - start) <= allowed
    here, gold, began = square_of(room, 1), status_of(room).gold, time.monotonic()
    pty.send(toward.upper())
    pty.expect("You carry the real gold")
    assert time.monotonic() - began >= (abs(gold - here) - 2) / 12
    assert rest_at(room, pty) == gold


@pytest.mark.parametrize("key", ["L", "D", SHIFT_RIGHT], ids=ascii)
def test_a_run_stops_at_a_side_passage_and_at_a_wall(room, terminal, map_file, key):
    path = map_file(0, "      *", "*** ***", "*** ***")
    script, pty = Script(path, 1), terminal(path, "--seed=1")
    pty.send(script.walk(1, 0) + key)
    pty.until(lambda: square_of(room, 1) == 3)
    assert rest_at(room, pty) == 3
    pty.send(key)
    pty.until(lambda: square_of(room, 1) == 5)


def test_caps_lock_still_moves_and_is_pointed_out(room, terminal, map_file):
    pty = terminal(map_file(0, "    "))
    pty.send(LEFT * 3 + "D")
    pty.expect("Is Caps Lock on?")
    pty.until(lambda: square_of(room, 1) == 3)
    pty.send("BHI\r")
    pty.expect("You to all: HI")


def test_quitting_in_mid_match_asks_first_prints_the_standings_and_keeps_the_wins(
    room, terminal, map_file
):
    path = map_file(1, "   ")
    script = Script(path, 1, players=2, wins=5)
    ann, bob = (terminal(path, "--seed=1", "--match", "--name", name) for name in ("ann", "bob"))
    ann.send("r"), bob.send("r"), script.start_match()
    skip_countdown(room, bob)
    walk(room, bob, 2, script.win(2))
    bob.send("QQQ")
    bob.expect("Quit the match?")
    bob.send("n")
    bob.expect_gone("Quit the match?")
    bob.send("Qy")
    assert (bob.wait(), bob.restored) == (0, True)
    standings = rb"first to 5 wins\.\s+won found stole\s+1\. bob \(you\) +1 +1 +0\s+2\. ann +0"
    assert re.search(standings, bob.output)
    ann.expect("bob left.")
    terminal("--name=bob").expect("2 bob (you) ●○○○○")
    ann.expect("bob joined.")


@pytest.mark.parametrize(("rows", "cols"), [(24, 80), (5, 16)])
def test_help_gives_way_to_a_countdown_and_never_hides_that_a_round_is_on(
    room, terminal, rows, cols
):
    reader, other = terminal("tiny", "--match", rows=rows, cols=cols), terminal()
    reader.send("?")
    reader.expect("Esc goes back")
    other.send("r")
    other.expect("Starting in")
    skip_wait(room)
    reader.expect(re.compile("tarts in \\d *[─]"))
    reader.expect_gone("Esc goes back")
    reader.send("?")
    reader.expect(re.compile("ound (is )?on!"))


def test_a_suspended_player_holds_nobody_up(room, terminal):
    other, sleeper = terminal("tiny", "--match"), terminal()
    sleeper.process.send_signal(signal.SIGSTOP)
    other.send("r")
    other.expect("Starting in")
    skip_wait(room)
    skip_countdown(room, other)
    other.expect("GO!")
    sleeper.process.send_signal(signal.SIGCONT)
    sleeper.expect("Round 1")
    assert square_of(room, 2) != NOWHERE


@pytest.mark.parametrize(("rows", "cols"), [(24, 80), (24, 40)])
def test_a_random_map_fits_the_window_and_is_new_in_a_match(room, terminal, rows, cols):
    pty = terminal("random", rows=rows, cols=cols)
    first = audit(room)[1]
    pty.expect(re.compile(r"\d \$ left ─+\n"))  # Nothing is off the screen.
    pty.send("pr")
    skip_countdown(room, pty)
    pty.expect("GO!")
    board = audit(room)[1]
    assert [bits & 0x20 for bits in board] != [bits & 0x20 for bits in first]
    assert 0.45 * rows * cols < len(board) < rows * cols


@pytest.mark.parametrize("size", [(1, 1), (40, 2), (9, 30)])
def test_every_phase_survives_any_window(room, terminal, map_file, size):
    path = map_file(1, "  ")
    pty = terminal(path, "--seed=1", "--wins=1")
    script = Script(path, 1, wins=1)
    pty.resize(*size)
    pty.send("?i r"), script.start_match()
    pty.until(lambda: status_of(room).round == 1)
    skip_wait(room)
    pty.send("t")  # Such a window shows nothing, so this tells that the game has caught up.
    pty.until(lambda: status_of(room).skill == "hard")
    walk(room, pty, 1, script.win(1))
    pty.resize(24, 80)
    pty.expect("YOU WIN THE MATCH!")


@pytest.mark.skipif(not ON_LINUX, reason="reads /proc; and macOS has a timer")
def test_an_idle_lobby_wakes_neither_people_nor_bots(room, terminal, puppet):
    pty = terminal("--match")
    pids = [pty.process.pid, puppet("--renderer=bot", wait=False).pid]
    pty.expect("2 bot")

    def wakes():
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
        return [
            "(sleeping)" in text and re.findall(r"switches:\s+(\d+)", text) for text in statuses
        ]

    def undisturbed():
        before = wakes()
        time.sleep(1.1)
        return all(before) and wakes() == before

    assert eventually(undisturbed)
