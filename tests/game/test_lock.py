"""The POSIX lock by itself. Two connections in one process behave as two processes do."""

import fcntl
import os

import posix_ipc
import pytest

from goldchase.room import backend, names
from tests.support.rooms import leftovers, segment_path


@pytest.fixture
def attach(room, stack, puppet):
    """Opens the room of a player who is idle."""
    puppet("tiny")

    def attach():
        connection = backend.Connection(names.key_of(room))
        stack.callback(connection.close)
        assert connection.attach()
        return connection

    return attach


def is_free(room):
    semaphore = posix_ipc.Semaphore("/" + os.path.basename(segment_path(room)))
    try:
        semaphore.acquire(0)
        semaphore.release()
    except posix_ipc.BusyError:
        return False
    finally:
        semaphore.close()
    return True


def test_the_lock_is_the_semaphore(room, attach):
    one, two = attach(), attach()
    assert one.try_lock()
    assert not is_free(room) and not two.try_lock()
    one.unlock()
    assert is_free(room)
    assert two.try_lock() and not two.holder_died
    two.unlock()


def test_a_lock_whose_holder_is_gone_is_taken_over(room, attach):
    one, two = attach(), attach()
    assert one.try_lock()
    one.close()
    assert two.try_lock() and two.holder_died
    two.unlock()
    assert is_free(room) and not two.holder_died


def test_somebody_who_is_only_looking_holds_nobody_up(room, attach):
    connection = attach()
    with open(segment_path(room)) as gate:
        fcntl.flock(gate, fcntl.LOCK_SH)
        assert connection.try_lock()
        connection.unlock()


def test_a_dead_players_fifo_is_removed_while_the_game_goes_on(room, puppet):
    survivor = puppet("tiny")
    before = leftovers(room)
    victim = puppet()
    survivor.expect(lambda seen: seen.players == [1, 2])
    victim.kill()
    survivor.expect(lambda seen: seen.players == [1])
    assert leftovers(room) == before
