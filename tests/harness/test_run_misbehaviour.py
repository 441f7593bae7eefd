"""Games that do not play along get a named failure, and leave nothing behind."""

import os
import secrets
from dataclasses import replace

import pytest

from harness import MINE, Settings, Table
from harness.driver import objects
from tests.harness.support import grade, marked, with_traits

pytestmark = pytest.mark.skipif(not objects.SHM.exists(), reason="needs /dev/shm and /proc")


@pytest.mark.parametrize(
    ("trait", "check", "timeout", "complaint"),
    [
        ("start:hang", "start", 600, "hung: it did not make its Map, and is asleep"),
        ("start:flood-events", "start", 0.3, "hung"),
        ("start:exit", "start", 20, "ended with status 0 before making a Map"),
        ("start:absurd", "start", 20, "absurd size, 2000000000 rows"),
        ("start:garbage", "start", 20, "absurd size"),
        ("start:fork", "start", 20, "keeps forking"),
        ("key:hang", "move", 2, "hung: it did not ask for a key"),
        ("key:crash", "move", 20, "crashed (Segmentation fault"),
        ("key:exit", "move", 20, "the game ended"),
        ("key:flood", "move", 20, "floods fd 4"),
        ("key:flood-output", "move", 20, "wrote more than 64 MB"),
        ("key:garbage", "move", 20, "sent garbage"),
        ("start:eat", "start", 20, "ran out of memory (the limit is 256 MB)"),
        ("start:eat-shared", "start", 20, "ran out of memory (the limit is 256 MB)"),
        ("quit:hang", "quit", 2, "hung"),
        ("quit:daemon", "clean-up", 2, "a process that the game started is still running"),
        ("ignores-sigterm", "sigterm", 600, "did not exit after SIGTERM"),
    ],
)
def test_misbehaviour_is_named(reference, trait, check, timeout, complaint):
    mark = secrets.token_hex(8)
    game = replace(reference, environment={"TRAITS": trait, "IPC_NAME": f"/{mark}", "MARK": mark})
    result = grade(game, check, timeout=timeout, megabytes=256)[check]
    assert result.status == "fail" and complaint in result.message, result.details()
    assert not marked(mark)
    assert not [name for name in os.listdir(objects.SHM) if mark in name]


def test_what_a_game_prints_is_shown_as_text(reference):
    result = grade(with_traits(reference, "start:escapes"), "start")["start"]
    assert result.output == "\\x1b[2J[bold]<x>&\\x01\ufffd"


def test_a_signal_to_a_stray_pid_goes_nowhere(reference):
    assert grade(with_traits(reference, "start:stray-signal"), "start")["start"].status == "pass"


def test_a_closed_table_has_removed_queues_too(reference):
    with Table(with_traits(reference, "leaks leaks-queue"), Settings(timeout=20)) as table:
        table.start(MINE).quit()
        left = table.room.objects_of(table.room.links)
    assert {thing.kind for thing in left} == {"shm", "sem", "mq"}
    assert not any(map(objects.exists, left))


def test_a_player_has_only_its_own_descriptors_and_process_group(reference):
    inherited = os.open(os.devnull, os.O_RDONLY)
    os.set_inheritable(inherited, True)
    with os.fdopen(inherited), Table(reference, Settings(timeout=20)) as table:
        table.start(MINE)
        pid = table.join().link.child.pid
        (process,) = [each for each in table.room.processes() if each.pid == pid]
        fds = process.descriptors()
        assert process.session() == pid
    assert sorted(fd for fd in fds if fds[fd].startswith("pipe:")) == [3, 4, 5]
    assert [fd for fd in fds if fds[fd] == os.devnull] == [0]
