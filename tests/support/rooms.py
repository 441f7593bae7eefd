"""Looking at a room from outside."""

import os
import sys
import time

from goldchase.board import FOOL, GOLD, NOWHERE, ONLY_WALLS, PLAYERS
from goldchase.room import backend, names, segment
from goldchase.room.room import attempts
from goldchase.state import NOBODY

DEADLINE = 20
ON_LINUX = backend.Bells.__module__ == "goldchase.room.posix.bells"
"""False also on a Linux that has been given the limits of macOS."""


def eventually(condition, what="a condition"):
    """Wait for something that announces itself on no descriptor."""
    end = time.monotonic() + DEADLINE
    while not (result := condition()):
        assert time.monotonic() < end, f"waited in vain for {what}"
        time.sleep(0.005)
    return result


def segment_path(room):
    """On Linux the segment, on macOS the file that is locked in its stead."""
    from goldchase.room.posix import bells

    return f"{bells.FOLDER}/{bells.stem(names.key_of(room))}"


def leftovers(room):
    """The paths of a room's objects. On macOS only files have one; Windows has only the room."""
    if sys.platform == "win32":
        return [room] * (names.key_of(room) in backend.running())
    folder, stem = os.path.split(segment_path(room))
    folders = filter(os.path.isdir, {folder, "/dev/shm"})
    return sorted(f"{at}/{name}" for at in folders for name in os.listdir(at) if stem in name)


def check_invariants(setup, state, board):
    layout, seats = setup.layout, state.company.seats
    assert bytes(board).translate(ONLY_WALLS) == layout.walls
    real = [square for square, bits in enumerate(board) if bits & GOLD]
    assert real == [state.gold] * (state.gold != NOWHERE)
    in_play = layout.gold > 0 and state.winner == NOBODY
    assert len(real) + (state.carrier != NOBODY) == in_play
    assert state.carrier == NOBODY or seats[state.carrier]
    assert sum(bool(bits & FOOL) for bits in board) == state.fools
    assert not any(bits & FOOL and bits & (PLAYERS | GOLD) for bits in board)
    for seat, square in enumerate(state.squares):
        marked = [at for at, bits in enumerate(board) if bits >> seat & 1]
        assert marked == [square] * (square != NOWHERE)
        assert square in layout.region if marked else not seats[seat] or seat == state.winner
        assert seats[seat] or not marked


def audit(room):
    """Check the shared bytes of a running room, and return its state and board."""
    site = backend.Site(names.key_of(room))
    try:
        memory = next(filter(None, (site.attach() for _ in attempts(DEADLINE))))
        setup = segment.read_setup(memory)
        shared = segment.Segment(memory, setup)
        assert any(site.try_lock() for _ in attempts(DEADLINE)), "the lock is stuck"
        try:
            if site.abandoned:
                shared.repair()
            state = shared.read()
            board = shared.board(state)
        finally:
            site.unlock()
    finally:
        site.close()
    check_invariants(setup, state, board)
    return state, board
