"""What the Windows back end does in its own way. The portable room tests run there too."""

import ctypes
import mmap
import os
import struct
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from goldchase.board import GOLD
from goldchase.room import backend, names
from goldchase.room.windows import objects
from goldchase.terminal.kernel32 import declare
from tests.support.driver import GOLDCHASE
from tests.support.rooms import DEADLINE, audit, eventually, status_of
from tests.support.seeded import Script

GAME = ("tiny", "--seed", 5)
DYING = ("--renderer", "tests.systems.dying:TestMap")
ROOT = Path(__file__).parents[2]


def kill(player):
    player.process.kill()
    player.wait()


def exists(kind, name):
    opener = {"shm": "OpenFileMappingW", "mutex": "OpenMutexW", "event": "OpenEventW"}[kind]
    types = ctypes.c_ulong, ctypes.c_int, ctypes.c_wchar_p
    if handle := declare("kernel32", opener, ctypes.c_void_p, *types)(0x20000, False, name):
        declare("kernel32", "CloseHandle", None, ctypes.c_void_p)(handle)
    return bool(handle)


@pytest.mark.parametrize("how", ["Q", "kill"])
def test_the_last_one_out_leaves_no_object(drive, how):
    players = drive(*GAME), drive()
    made = {tuple(e.split()[1:]) for p in players for e in p.events if e.startswith("object ")}
    assert [exists(*thing) for thing in made] == [True] * 7
    for player in players:
        player.process.kill() if how == "kill" else player.press("Q")
        player.wait()
    eventually(lambda: not any(exists(*thing) for thing in made), "the objects to go")


@pytest.mark.parametrize(
    ("at", "committed"),
    [("commit", False), ("update_board", True), ("unlock", True), ("notify", True)],
)
@pytest.mark.parametrize("first_to_come", ["survivor", "newcomer"])
def test_a_death_inside_the_lock_is_repaired(room, drive, at, committed, first_to_come):
    script = Script("tiny", 5, players=2)
    gold, keys = script.status.gold, script.take_gold(2)
    survivor, victim = drive(*GAME), drive(*DYING, cwd=ROOT, env={"DIE_AT": f"+{at}"})
    victim.press(keys[:-1] + "\x01")
    os.write(victim.keys, keys[-1].encode())
    assert victim.wait()[0] == 9
    if first_to_come == "newcomer":
        assert sum(bits & 2 for bits in drive().first_board) == 2
    survivor.press()
    assert survivor.last.board == audit(room)[1]
    assert survivor.last.board[gold] & GOLD
    assert survivor.notices == ["Player 2 left and dropped the real gold!"] * committed


@pytest.mark.parametrize("at", ["create", "rewrite", "_register", "commit", "publish"])
def test_a_death_while_starting_leaves_the_way_clear(launch, drive, at):
    assert launch(*GAME, *DYING, cwd=ROOT, env={"DIE_AT": at}).wait()[0] == 9
    assert drive("arena").cols == 62


@pytest.mark.parametrize("at", ["announce_join", "_register", "join"])
def test_a_death_while_joining_costs_no_seat(room, launch, drive, at):
    survivor = drive(*GAME)
    assert launch(*DYING, cwd=ROOT, env={"DIE_AT": at}).wait()[0] == 9
    assert survivor.press() == (0, 0)
    drive()
    assert [bool(seat) for seat in status_of(room).seats] == [True, True, *[False] * 3]


def test_a_new_game_starts_while_the_old_segment_is_still_open(room, drive):
    person, spectator = drive("caverns"), drive("--watch")
    kill(person)
    newcomer = drive("tiny")
    assert (newcomer.cols, drive().cols) == (11, 11)
    spectator.press()
    assert spectator.wait() == (0, "")
    assert len(status_of(room).tokens) == 2


def test_eight_at_once_give_five_players_and_three_refusals(room, launch):
    started = [launch("tiny") for _ in range(8)]
    refused = [player.wait() for player in started if not player.handshake()]
    assert [(status, "is full" in errors) for status, errors in refused] == [(1, True)] * 3
    assert all(status_of(room).seats)


def test_players_flat_out_keep_the_board_sound(room, drive):
    players = [drive("tiny", "--steal") for _ in range(3)]
    keys = b"hhjjllkkrllljjhkkhjr" * 10
    for player in players:
        os.write(player.keys, keys)
    for player in players:
        assert all(player.record() for _ in keys)
    for player in players:
        player.press()
    assert {player.last.board for player in players} == {audit(room)[1]}


def test_bots_play_outlive_their_starter_and_leave_with_the_last_person(room, drive, map_file):
    first = drive(map_file(1, "     "), "--bots", 2)
    eventually(lambda: len(status_of(room).bot_seats) == 2, "the bots to join")
    second = drive()
    kill(first)
    eventually(lambda: sum(seat.wins for seat in status_of(room).seats if seat), "a win")
    assert len(status_of(room).bot_seats) == 2
    segment = next(event.split()[1:] for event in second.events if event.startswith("object shm"))
    kill(second)
    eventually(lambda: not exists(*segment), "the bots to leave")


def test_a_room_is_made_for_its_user_alone(room):
    with objects.Mutex(room) as mutex:
        descriptor, text = ctypes.create_string_buffer(1024), ctypes.c_wchar_p()
        security = ctypes.WinDLL("advapi32")
        handle, size = ctypes.c_void_p(mutex.handle), ctypes.byref(ctypes.c_ulong())
        assert security.GetKernelObjectSecurity(handle, 4, descriptor, 1024, size)
    spell = security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert spell(descriptor, 1, 4, ctypes.byref(text), None)
    (entry,) = text.value.split("(")[1:]
    assert entry.startswith("A;") and f"-{entry.strip(')').split(';')[-1]}-" in objects.full_name(
        ""
    )


@pytest.mark.parametrize("planted", ["of another kind", "another user's"])
def test_a_strangers_object_under_our_name_is_refused(room, refusal, monkeypatch, planted):
    name = f"{names.key_of(room)}.gate"
    if planted == "of another kind":
        stranger = mmap.mmap(-1, 1, tagname=objects.full_name(name))
    else:
        theirs = objects._only_for("BA")  # The administrators, whom only one of them can act for.
        monkeypatch.setattr(objects, "_PRIVATE", ctypes.byref(theirs))
        if not ctypes.WinDLL("shell32").IsUserAnAdmin():
            pytest.skip("only an administrator can make another user's object")
        stranger = objects.Mutex(name)
        monkeypatch.undo()
    with stranger:
        assert "another user's" in refusal("--room", room)
    assert names.key_of(room) not in backend.running()


DRIVER = """
import os, subprocess, sys
opened = os.open(sys.argv[1], os.O_RDONLY), os.open(sys.argv[2], os.O_WRONLY | os.O_CREAT)
for target, fd in enumerate([os.dup(fd) for fd in opened], 3):
    os.dup2(fd, target)
sys.exit(os.spawnv(os.P_WAIT, sys.argv[3], [subprocess.list2cmdline(sys.argv[3:])]))
"""


def test_fds_3_and_4_are_inherited_and_binary(room, map_file, tmp_path):
    """As text, Ctrl-Z would end the keys, CR LF would be one key, and a 10 would gain a 13."""
    keys, records = tmp_path / "keys", tmp_path / "records"
    keys.write_bytes(b"\x1a\r\n.")
    game = [*GOLDCHASE, "--renderer=test", map_file(0, *[" "] * 10)]
    subprocess.run(
        [sys.executable, "-c", DRIVER, keys, records, *game], check=True, timeout=DEADLINE
    )
    written = records.read_bytes()
    assert written.startswith(struct.pack("=II", 10, 1))
    assert len(written) == (8 + 10) * 7  # The constructor, four keys, the end of them, the last.


def test_the_harness_points_to_wsl():
    command = Path(sysconfig.get_path("scripts"), "goldchase-harness")
    done = subprocess.run([command], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "WSL" in done.stderr
