"""--show, on a terminal and without one."""

import re

from harness.grading.results import Outcome
from harness.play.film import Frame
from harness.report.show import Reel
from tests.harness.support import HARNESS, run
from tests.support.pty import Pty


def test_without_a_terminal_every_step_of_a_map_is_printed(tmp_path):
    (tmp_path / "map.txt").write_text("1\n*****\n*    \n*****\n")
    done = run(tmp_path / "map.txt", "--show", "--timeout", 30)
    numbers = re.findall(r"play-map, step (\d+) of (\d+)", done.stdout)
    assert [int(step) for step, _ in numbers] == list(range(1, int(numbers[0][1]) + 1))
    assert re.search(r"Player 1 starts a game.\n\*{5}\n\*[1G.]{4}\n\*{5}\n", done.stdout)
    assert "off the edge with the real gold" in done.stdout and "is told: " in done.stdout
    assert done.returncode == 0 and "PASS won in" in done.stdout


def test_a_reel_goes_back_and_forth_and_shows_text_as_text():
    frames = [
        Frame("one", [], (1, 3), {0: 1}),
        Frame("two", ["\x1b[2J"], (1, 3), {0: 0, 1: 1}),
        Frame("three", [], (2, 1), {1: 2}),
    ]
    reel = Reel("move", Outcome("fail", "Wrong.", frames=frames))
    reel.seek(99)
    assert (reel.board, reel.text()) == (b"\0\2", ["three", "FAIL Wrong."])
    reel.seek(1)
    assert (reel.board, reel.text()) == (b"\0\1\0", ["two", "\\x1b[2J"])


def test_on_a_terminal_it_steps_pauses_and_ends_with_the_report():
    with Pty([*HARNESS, "--checks", "walls", "--show", "--timeout", 30]) as terminal:
        terminal.expect("walls, step")
        terminal.send("gl")
        terminal.expect("walls, step 2 of")
        terminal.expect("(paused)")
        terminal.expect("Player 1 at row")
        terminal.expect("*******")
        terminal.send("G")
        terminal.expect("PASS")
        terminal.send("q")
        terminal.expect("Score 1 of 1")
        assert terminal.wait() == 0 and terminal.restored
