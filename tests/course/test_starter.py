"""The starter kit, built by its own Makefile and played on real terminals."""

import re
import secrets
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness.course.assignment import STARTER
from tests.course.support import needs_compiler, reference, write
from tests.support.pty import Pty

pytestmark = needs_compiler
CORRIDOR = "1\n********\n*       \n********\n"


def make(folder, *options):
    done = subprocess.run(["make", *options], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """The skeleton, and the reference game in the skeleton's place."""
    if not Path("/usr/include/ncurses.h").exists():
        pytest.skip("needs the ncurses headers")
    skeleton, top = tmp_path_factory.mktemp("skeleton"), tmp_path_factory.mktemp("reference")
    for path in STARTER:
        shutil.copy(path, skeleton)
    assert make(skeleton) == ""  # not a warning
    whole = shutil.copytree(skeleton, top / "game", ignore=lambda *_: ["game", "game.o"])
    files = {name: content for name, content in reference().items() if name != "Makefile"}
    write(whole, files | {"corridor.txt": CORRIDOR})
    make(whole, "--old-file=Map.o", "CXXFLAGS=-std=c++17")  # Both of these only save time.
    return skeleton, whole


@pytest.fixture
def player(games):
    name = f"/starter-{secrets.token_hex(6)}"
    yield lambda *arguments: Pty(["./game", *arguments], cwd=games[1], env={"IPC_NAME": name})
    assert not list(Path("/dev/shm").glob(f"*{name[1:]}*"))


def test_the_skeleton_shows_the_map_and_gives_the_terminal_back(games):
    with Pty(["./game", "mymap.txt"], cwd=games[0]) as terminal:
        rows = (games[0] / "mymap.txt").read_text().splitlines()[1:]
        terminal.until(lambda: re.sub(r"\S", "*", terminal.text).strip() == "\n".join(rows))
        terminal.resize(8, 30)
        terminal.expect("Enlarge the window to 38x11")
        terminal.send("Q")
        assert terminal.wait() == 0 and terminal.restored


def test_two_terminals_play_the_reference_game_to_a_win(player):
    with player("corridor.txt") as one:
        one.expect("1")
        with player() as two:
            one.expect("2")
            two.expect("1")

            one.send("m")
            one.expect("Which player? 2")
            one.send("32")
            one.expect("Type a message")
            one.send("100%s surf\x7fe\r")
            two.expect("Player 1 says: 100%s sure")
            two.send(" ")
            two.expect_gone("says")

            # A notice takes the keys up to a space, so each step is followed by one.
            two.send("h " * 7 + "l " * 6)
            one.until(lambda: one.lines[1][7] in "12" and "G" not in one.lines[1])
            two.send("l")
            two.expect("You Won!")
            two.send(" ")
            one.expect("Player 2 won!")
            assert two.wait() == 0 and two.restored
        one.send(" ")
        one.until(lambda: "1" in one.text and "2" not in one.text)
        one.send("Q")
        assert one.wait() == 0 and one.restored


def test_a_notice_may_come_on_top_of_a_question_and_a_signal_on_top_of_both(player):
    with player("mymap.txt") as one:
        one.expect("1")
        with player() as two:
            two.expect("2")
            two.send("bhalf")
            two.expect("half")
            one.send("bhello\r")
            two.expect("hello")
            two.send(" ")
            two.expect("half")
            two.process.send_signal(signal.SIGTERM)
            assert two.wait() == 0 and two.restored
        one.expect_gone("2")


def test_a_closed_terminal_reads_as_q(games):
    with Pty(["sh", "-c", "trap '' HUP; exec ./game mymap.txt"], cwd=games[0]) as terminal:
        terminal.until(lambda: terminal.text.strip())
        terminal.hang_up()
        assert terminal.process.wait(20) == 0
