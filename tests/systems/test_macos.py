"""The room on Linux, under the limits of macOS. `make test-like-macos` runs every game test so."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.rooms import ON_LINUX, leftovers, segment_path

ROOT = Path(__file__).parents[2]
LIMITS = {"PYTHONPATH": str(Path(__file__).with_name("like_macos"))}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="is about the POSIX back end")
limited = pytest.mark.skipif(not ON_LINUX, reason="imposes limits on a plain Linux")
unlike_linux = pytest.mark.skipif(ON_LINUX, reason="is run by test_under_the_limits")


UNDER_THE_LIMITS = {
    "game/test_rooms.py": "",
    "game/test_protocol.py": "round or carrier or quitting or lock or spectator",
    "game/test_deaths.py": "(creating and False) or all_die",
    "game/test_bots.py": "leave_with",
    "game/test_screen.py": "two_people or vanishes",
    "game/test_races.py": "twenty or flat_out or go_on or quit_past",
    "systems/test_macos.py": "",
    "systems/test_dying_host.py": "",
}
"""Files of tests, and which of their tests to run, as for pytest's -k. Empty means all."""


@limited
def test_under_the_limits(tmp_path):
    """One run of pytest takes them all, with one plug-in, since starting it takes a second."""
    chosen = " or ".join(
        f"({Path(file).name} and ({names or 'test'}))" for file, names in UNDER_THE_LIMITS.items()
    )
    options = ["-q", "-p", "no:cacheprovider", "-p", "pytest_timeout", "--basetemp", tmp_path]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, "-k", chosen, *UNDER_THE_LIMITS],
        env=os.environ | LIMITS | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        cwd=ROOT / "tests",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and re.search(r"\d+ passed", done.stdout), done.stdout + done.stderr


@limited
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("posix_ipc.Semaphore('/' + 30 * 'x')", "too long"),
        ("posix_ipc.SharedMemory('/' + 30 * 'x')", "too long"),
        ("semaphore.acquire(0.1)", "a timed wait"),
        ("semaphore.value", "a semaphore's value"),
        ("os.ftruncate(fd, 2)", "Invalid argument"),
        ("exit(f'{os.fstat(fd).st_size} bytes')", "16384 bytes"),
        ("fcntl.flock(fd, fcntl.LOCK_SH)", "not supported"),
        ("select.select(os.pipe(), (), (), 0)", "writing end"),
    ],
)
def test_the_limits_bite(room, line, words):
    program = f"""if True:
        import fcntl, os, select, posix_ipc
        semaphore = posix_ipc.Semaphore("/{room}", posix_ipc.O_CREX)
        memory = posix_ipc.SharedMemory("/{room}", posix_ipc.O_CREX, size=1)
        semaphore.unlink(), memory.unlink()
        fd = memory.fd
        {line}
    """
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | LIMITS, capture_output=True, text=True
    )
    assert words in done.stderr.splitlines()[-1]


@unlike_linux
def test_a_file_is_locked_in_the_segments_stead(room, drive):
    player = drive("tiny")
    assert f"object file {segment_path(room)}" in player.events
    assert segment_path(room).startswith("/tmp/") and os.path.isfile(segment_path(room))


@unlike_linux
def test_the_longest_user_id_still_gives_short_names(room, monkeypatch):
    from goldchase.room import backend

    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: 2**32 - 1)
        objects = backend.Connection("01234567").objects
    assert [len(name) for kind, name in objects if kind != "file"] == [28, 28]


@unlike_linux
def test_a_death_wakes_a_player_who_would_sleep_for_ever(puppet):
    survivor, victim = puppet("tiny"), puppet()
    survivor.expect(lambda seen: seen.players == [1, 2])
    victim.kill()
    assert survivor.expect(lambda seen: seen.players == [1]).keys == 0


@unlike_linux
def test_players_whose_fifos_were_cleaned_from_tmp_are_not_taken_for_dead(room, drive):
    one, two = drive("tiny"), drive()
    one.press()
    for path in leftovers(room):
        if path.startswith(segment_path(room) + "."):
            os.unlink(path)
    assert one.press("..") == two.press("..") == (0, 0)
    two.process.kill(), two.wait()
    assert one.press() == (1, 0)
