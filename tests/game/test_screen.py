"""The curses game, in real terminals."""

import os
import re
import signal
from pathlib import Path

import pytest

from tests.support import pty as keys
from tests.support.driver import GOLDCHASE
from tests.support.pty import Pty
from tests.support.puppet import ARM, Trap
from tests.support.rooms import ON_LINUX, eventually, leftovers, status_of
from tests.support.seeded import Script

GAME = ("tiny", "--seed", "5")
TOP, LEFT = 4, 34
"""Where the 7x11 map lies at 80x24."""


def own_marker(pty):
    roster = next((row for row, line in enumerate(pty.lines) if line.strip()), 0)
    rows, cols = range(roster + 1, pty.screen.lines), range(pty.screen.columns)
    cells = [(r, c) for r in rows for c in cols if pty.cell(r, c).reverse]
    lone = [(r, c) for r, c in cells if (r, c - 1) not in cells and (r, c + 1) not in cells]
    return lone[0] if len(lone) == 1 and pty.cell(*lone[0]).data.isdigit() else None


def place(square):
    return TOP + square // 11, LEFT + square % 11


def shows(pty, square, glyph):
    pty.until(lambda: pty.cell(*place(square)).data == glyph, f"{glyph!r} on square {square}")
    return pty.cell(*place(square))


def test_two_people_play_rounds_against_each_other(terminal):
    script = Script("tiny", 5, players=2)
    ann, bob = (terminal(*GAME, "--name", name) for name in ("ann", "bob"))
    ann.expect("1 ann (you) 0 won   2 bob 0 won")
    bob.send(script.take_fools_gold(2))
    bob.expect("Fool's gold")
    shows(ann, script.square(2), "2")
    ann.send(script.take_gold(1))
    ann.expect("You carry the real gold")
    shows(bob, script.square(1), "1")
    assert "$" not in bob.lines[TOP - 1] and "has the real gold" not in bob.text
    ann.send(script.escape(1))
    ann.expect("You Won!")
    bob.expect("ann won!")
    bob.send(script.ready(2) + script.win(2))
    ann.expect("bob won round 2")
    assert "You Won!" not in ann.text and "bob started round 2." in ann.text
    ann.expect("1 ann (you) 1 won   2 bob 1 won")
    for player in (ann, bob):
        player.send("Q")
        assert (player.wait(), player.restored) == (0, True)


def test_joins_and_quits_show_and_those_of_one_name_are_told_apart(terminal):
    first, second = terminal("tiny", "--name=ann"), terminal("--name=ann")
    first.expect("ann 2 joined.")
    second.send("Q")
    first.expect("ann 2 left.")


def test_the_panels_stay_by_the_map_in_a_large_window(terminal):
    pty = terminal("caverns", "--name=ann", rows=60, cols=200)
    roster, status = (
        next(n for n, line in enumerate(pty.lines) if w in line) for w in ("ann", "Round")
    )
    assert (status - roster, pty.lines[roster].index("1 ann")) == (19, 60)


def test_walls_are_joined_and_exits_marked(terminal, map_file):
    pty = terminal(map_file(0, "*** ****", "*      *", "* *    *", "*      *", "********", "*" * 8))
    board = [line.strip().replace("1", " ") for line in pty.lines[TOP : TOP + 6]]
    board[0] = board[0].replace(" ", "↑")
    assert board == ["┌─┘↑└──┐", "│      │", "│ □    │", "│      │", "└──────┘", "░░░░░░░░"]


def test_all_gold_looks_alike_and_every_player_differs(terminal):
    script = Script("tiny", 5, players=5)
    first, *_ = (terminal(*GAME) for _ in range(5))
    markers = [shows(first, script.square(number), str(number)) for number in range(1, 6)]
    assert len({marker.fg for marker in markers}) == 5
    assert [marker.reverse for marker in markers] == [True, False, False, False, False]
    gold = [square for square, bits in enumerate(script.board) if bits & 0xC0]
    assert len(gold) == 2 and len({shows(first, square, "$") for square in gold}) == 1


def test_arrows_move_and_unknown_sequences_do_nothing(terminal, map_file):
    pty = terminal(map_file(0, "   ", "   ", "   "))
    pty.send("hhkkq")
    pty.expect("capital Q")
    row, col = own_marker(pty)
    pty.send("\x1bOQ\x1b[1;5Q\x1b[200~Qlll\x1b[201~")
    for key, step in (
        (keys.DOWN, (1, 0)),
        ("\x1bOC", (1, 1)),
        (keys.UP, (0, 1)),
        (keys.LEFT, (0, 0)),
    ):
        pty.send(key)
        pty.until(lambda step=step: own_marker(pty) == (row + step[0], col + step[1]))


@pytest.mark.parametrize(("size", "window"), [((26, 80), (24, 80)), ((60, 200), (12, 40))])
def test_a_large_map_scrolls_with_the_player(terminal, tmp_path, size, window):
    from random import Random

    from goldchase import mapfile
    from goldchase.generate import random_map

    (path := tmp_path / "map.txt").write_text(mapfile.text(random_map(*size, Random(1), 1, "mine")))
    script = Script(path, 1)
    pty = terminal(path, "--seed", "1", rows=window[0], cols=window[1])
    for corner in (min(script.layout.region), max(script.layout.region)):
        pty.send(script.walk(1, corner) + "q")
        pty.expect("capital Q")
        row, col = own_marker(pty)
        assert (row == 1) if corner < size[1] else (row > window[0] // 2)
        assert "░" in pty.lines[row][col:] or "─" in pty.lines[row][col:]
        pty.send(".")
        pty.expect_gone("capital Q")


def test_gold_out_of_view_is_pointed_to(terminal, map_file):
    path = map_file(1, *[" "] * 200)
    script = Script(path, 2)
    assert abs(script.status.gold - script.square(1)) > 20
    arrow = "↑" if script.status.gold < script.square(1) else "↓"
    pty = terminal(path, "--seed", "2")
    pty.expect(f"$ off screen: {arrow}1")
    pty.send(script.take_gold(1))
    pty.expect("exits off screen")


def test_resizing_to_any_size(terminal):
    pty = terminal("deeps")
    for rows, cols in ((1, 1), (3, 200), (40, 2), (7, 20), (60, 210)):
        pty.resize(rows, cols)
        pty.send("hl?bhello\x15x\n")
    pty.resize(15, 44)
    pty.until(lambda: pty.lines[14].startswith("? help") and own_marker(pty))


@pytest.mark.parametrize("env", [{"NO_COLOR": "1"}, {"TERM": "vt100"}, {"LC_ALL": "C"}], ids=str)
def test_plain_terminals(terminal, env):
    script = Script("tiny", 5, players=2)
    pty = terminal(*GAME, env=env)
    terminal("--name", "é日").send("bé日\n")
    pty.expect("?? to all: ??" if "LC_ALL" in env else "é日 to all: é日")
    assert own_marker(pty) == place(script.square(1))
    if "LC_ALL" in env:
        assert pty.output.isascii() and "+---+" in pty.text
    else:
        assert not re.search(rb"\x1b\[(3[0-8]|4[0-8])[;m]", pty.output)


@pytest.mark.parametrize(
    ("rows", "words"), [((" * ",), "hides no gold"), (("***", "* *", "***"), "no exit")]
)
def test_a_map_that_cannot_be_won_says_so(terminal, map_file, rows, words):
    assert terminal(map_file(0, *rows)).expect(words)


def test_chat_while_the_board_stays_live(terminal):
    script = Script("tiny", 5, players=2)
    ann, bob = (terminal(*GAME, "--name", name) for name in ("ann", "bob"))
    ann.send("m2日本 %s")
    ann.expect("To bob, privately: 日本 %s")
    bob.send(script.take_gold(2))
    shows(ann, script.square(2), "2")
    ann.until(lambda: (ann.screen.cursor.y, ann.screen.cursor.x) == (20, 26), "the cursor")
    ann.send("\x1b[200~ \x1b]0;x\x07\nend\x1b[201~!\x7f\r")
    bob.expect("[private] ann to you: 日本 %s ]0;x end")
    ann.expect("[private] You to bob: 日本")
    assert not bob.screen.title
    ann.send("m4hello\r")
    ann.expect("Not sent: there is no player 4")


def test_messages_that_a_stopped_player_holds_up_are_sent_afterwards(terminal, puppet):
    pty, holder = terminal(*GAME), puppet(trap=Trap("commit", signal.SIGSTOP))
    holder.send(ARM + "bx\n")
    holder.wait_until_stopped()
    pty.send("bhello\rbagain\r")
    pty.expect("Waiting for a stopped player")
    pty.expect("You to all: again")
    holder.signal(signal.SIGCONT)
    holder.expect(lambda seen: seen.notices == ["Player 1 says: hello", "Player 1 says: again"])


def test_long_messages_wrap_and_old_ones_can_be_paged_back(terminal):
    ann, bob = terminal("caverns"), terminal()
    ann.send("bfirst\rb" + "word " * 39 + "last\r")
    bob.expect("last")
    assert bob.text.count("word") == 39 and "first" not in bob.text
    bob.send("\x1b[5~")
    bob.expect("to all: first")


def test_help(terminal):
    pty = terminal("tiny", "--steal")
    pty.send("?")
    pty.expect("steal it")
    pty.send("\x1b")
    pty.until(lambda: own_marker(pty) and "steal it" not in pty.text)


@pytest.mark.parametrize(("rows", "cols"), [(5, 16), (9, 30), (14, 50)])
def test_help_in_a_small_window_still_reaches_its_last_key(terminal, rows, cols):
    pty = terminal("tiny", rows=rows, cols=cols)
    pty.send("?")
    pty.expect("Esc goes back")
    assert re.search("Q:? quit", pty.text)


def test_a_spectator_follows_and_pans(terminal, map_file):
    path = map_file(0, *[" "] * 300)
    script = Script(path, 2, players=2)
    assert abs(script.square(1) - script.square(2)) > 40
    players = [terminal(path, "--seed", "2") for _ in range(2)]
    spectator = terminal("--watch")

    def in_view():
        return {line[39] for line in spectator.lines[1:19]} & {"1", "2"}

    assert in_view() == {"1"}
    spectator.send("2")
    spectator.until(lambda: in_view() == {"2"})
    spectator.send(("k" if script.square(2) > 150 else "j") * 8)
    spectator.until(lambda: not in_view())
    for player in players:
        player.send("Q")
    assert (spectator.wait(), spectator.restored) == (0, True)
    assert "The last player has left" in spectator.text


def test_a_killed_player_vanishes_without_a_key(terminal):
    script = Script("tiny", 5, players=2)
    ann, bob = terminal(*GAME), terminal("--name", "bob")
    bob.send(script.take_gold(2))
    bob.expect("You carry")
    bob.process.kill()
    ann.expect("bob left and dropped the real gold")
    shows(ann, script.square(2), "$")
    assert "2 bob" not in ann.text and "bob left." not in ann.text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signals_restore_the_terminal(room, terminal, number):
    pty = terminal()
    assert not pty.restored
    pty.process.send_signal(number)
    assert (pty.wait(), pty.restored, leftovers(room)) == (0, True, [])


@pytest.mark.parametrize("ignoring", ["", "trap '' HUP;"])
def test_a_closed_terminal_leaves(room, stack, ignoring):
    """Under a shell that ignores the hang-up, the game gets no signal at all."""
    pty = stack.enter_context(Pty(["sh", "-c", f'{ignoring} "$@"; exit', "sh", *GOLDCHASE]))
    pty.expect("? help")
    pty.hang_up()
    eventually(lambda: not leftovers(room))


def test_ctrl_z_holds_nobody_up_and_fg_redraws(room, stack, terminal):
    script = Script("tiny", 5, players=2)
    shell = stack.enter_context(
        Pty(["bash", "--norc", "-i"], env={"PS1": "ready> ", "HISTFILE": ""})
    )
    shell.send(" ".join([*GOLDCHASE, *GAME]) + "\r")
    shell.expect("? help")
    other = terminal()
    shell.send("\x1a")
    shell.expect("Stopped")
    assert not shell.screen.cursor.hidden
    other.send(script.take_gold(2) + "bwhere are you?\r")
    other.expect("You to all")
    shell.send("fg\r")
    shell.expect("to all: where are you?")
    shows(shell, script.square(2), "2")
    shell.expect_gone("ready>")
    shell.send(script.walk(1, script.square(2)))
    other.until(lambda: other.cell(*place(script.square(2))).underscore, "a shared square")
    shell.send("\x1a")
    shell.expect("Stopped")
    shell.send("kill %1\r")
    eventually(lambda: len(status_of(room).tokens) == 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"env": {"TERM": "dumb"}}, "TERM='dumb'"),
        ({"env": {"TERM": None}}, "TERM=''"),
        ({"rows": 1, "cols": 1}, "the window is 1x1"),
    ],
)
def test_a_newcomer_who_cannot_draw_starts_no_round(room, drive, terminal, options, words):
    player = drive(*GAME)
    player.press(Script("tiny", 5).win(1))
    pty = terminal(wait=None, **options)
    assert pty.wait() == 1
    assert words in pty.output.decode()
    assert player.press() == (0, 0)


def test_a_flood_of_keys_is_played_but_not_all_drawn(terminal, map_file):
    pty = terminal(map_file(0, " " * 50))
    pty.send("hl" * 10_000 + "l" * 50 + "hhq")
    pty.expect("capital Q")
    assert own_marker(pty)[1] == 15 + 47
    assert len(pty.output) < 100_000  # Each step that is drawn takes some 30 bytes.


def test_a_terminal_that_stops_reading_blocks_only_its_own_player(terminal, drive, map_file):
    frozen = terminal(map_file(0, "   "))
    frozen.send("\x13")  # Ctrl-S
    other = drive()
    other.press("hh")
    assert other.press("lh" * 500)[0] == 1000
    other.press("bthaw\n")
    frozen.send("\x11")
    frozen.expect("to all: thaw")


@pytest.mark.skipif(not ON_LINUX, reason="reads /proc; and macOS has a timer")
def test_an_idle_game_sleeps_with_no_timer(terminal):
    def wakes(pty):
        status = Path(f"/proc/{pty.process.pid}/status").read_text()
        return "(sleeping)" in status and re.findall(r"ctxt_switches:\s+(\d+)", status)

    one, _ = terminal(), terminal()
    one.expect(re.compile(r"2 \S+ 0 won"))

    def undisturbed():
        before = wakes(one)
        one.pump(1.1)
        return before and wakes(one) == before

    assert eventually(undisturbed)
    assert len(os.listdir(f"/proc/{one.process.pid}/task")) == 1
