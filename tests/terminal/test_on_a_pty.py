"""Both games, and `Terminal` alone, on real pseudo-terminals."""

import os
import subprocess
import sys

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

import resource
import select

from tests.support.pty import Pty

GOLD_CHASE, MASTERMIND = ["-m", "goldchase", "tiny"], ["-m", "mastermind", "--curses"]
both_games = pytest.mark.parametrize("game", [GOLD_CHASE, MASTERMIND], ids=lambda game: game[1])


@pytest.fixture
def play(tmp_path):
    def play(game, env=None, before=()):
        own = {"GOLDCHASE_ROOM": f"pty-{os.getpid()}", "XDG_DATA_HOME": str(tmp_path)}
        return Pty([*before, sys.executable, *game], env=own | (env or {}))

    return play


def on_a_terminal(statements, **options):
    """Runs these statements with `terminal` open, and then waits for a key."""
    program = (
        "from goldchase.terminal import keys, screen, text\n"
        "assert not screen.unfit()\n"
        "with screen.Terminal() as terminal:\n"
        f"    {statements}\n"
        "    terminal.put(5, 0, 'drawn'), terminal.flush(), terminal.read()"
    )
    return Pty([sys.executable, "-c", program], **options)


def opens_help(pty):
    pty.send("?")
    pty.until(lambda: "quit" not in pty.lines[-1] and pty.text.strip(), "the help")


@both_games
def test_ctrl_s_an_old_mouse_and_replies_neither_freeze_nor_quit(play, game):
    with play(game) as pty:
        pty.expect("quit")
        pty.send(b"\x13\x1b[M Q!\x1b[M#Q!\x1b[M q!\x1b[M#q!\x1b]l Qqy\x1b\\\x1bQ\x1bq")
        opens_help(pty)
        pty.send("\x03")
        pty.wait()
        assert pty.restored


@both_games
def test_a_terminal_that_terminfo_lacks_plays_in_full_colour(play, game):
    with play(game, {"TERM": "xterm-of-tomorrow"}) as pty:
        pty.expect("quit")
        assert b"8;5;" in pty.output
        opens_help(pty)


@pytest.mark.parametrize(
    ("term", "text", "badge"),
    [
        ("xterm-256color", ("af8700", "default"), ("080808", "ffd700")),
        ("xterm-direct", ("af8700", "default"), ("080808", "ffd700")),
        ("xterm-16color", ("brightbrown", "black"), ("black", "brightbrown")),
        ("xterm", ("brown", "black"), ("black", "brown")),
    ],
)
def test_gold_is_gold_with_any_number_of_colours(term, text, badge):
    if subprocess.run(
        [sys.executable, "-c", f"import curses; curses.setupterm({term!r})"]
    ).returncode:
        pytest.skip(f"terminfo lacks {term}")
    draw = "terminal.put(0, 0, '$', terminal.style('gold'))"
    draw += ", terminal.put(0, 1, '$', terminal.badge('gold'))"
    with on_a_terminal(draw, env={"TERM": term}) as pty:
        pty.expect("drawn")
        assert [(pty.cell(0, col).fg, pty.cell(0, col).bg) for col in (0, 1)] == [text, badge]
        assert pty.cell(0, 40).bg == pty.cell(2, 0).bg == text[1], "blanks have the same background"


def test_text_is_measured_as_curses_draws_it():
    blocks = "*range(32, 0x3100), *range(0xFE00, 0xFFF0), *range(0x1F1E6, 0x1FB00)"
    statements = (
        "window = terminal.window; "
        f"samples = ['a' + text.harmless(chr(code)) for code in ({blocks})]; "
        "drawn = lambda sample: window.addstr(0, 0, sample) or window.getyx()[1]; "
        "wrong = [sample for sample in samples if drawn(sample) != text.width(sample)]; "
        "terminal.put(1, 0, f'wrong: {wrong[:9]!a}, wide: {text.width(chr(0x65E5))}')"
    )
    with on_a_terminal(statements) as pty:
        pty.expect("drawn")
        assert "wrong: [], wide: 2" in pty.text


@pytest.mark.skipif(
    sys.platform != "linux"
    or not hasattr(select, "poll")
    or resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048,
    reason="needs poll, and many descriptors",
)
@both_games
def test_descriptors_above_1024(play, game):
    crowd = (
        "import os, resource, sys\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))\n"
        "for fd in range(3, 1100): os.dup2(2, fd)\n"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    with play(game, before=[sys.executable, "-c", crowd]) as pty:
        pty.expect("quit")
        opens_help(pty)


@both_games
def test_too_few_descriptors_is_one_line_and_a_restored_terminal(play, game):
    _, package, *arguments = game
    program = (
        f"import resource, sys, {package}.cli\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (4, 4))\n"
        f"sys.exit({package}.cli.main())"
    )
    with play(["-c", program, *arguments]) as pty:
        assert (pty.wait(), pty.restored) == (1, True)
        assert "too many" in pty.text.lower()
        assert b"Traceback" not in pty.output
