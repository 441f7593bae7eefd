"""Looking at a room from outside, and cutting its waits short."""

import os
import sys
import time
from contextlib import closing

from goldchase.board import FOOL, GOLD, NOWHERE, ONLY_WALLS, PLAYERS, WALL
from goldchase.room import backend, names, segment
from goldchase.room.room import Room, attempts
from goldchase.rules import Outcome
from goldchase.state import NOBODY

DEADLINE = 20
ON_LINUX = backend.Notifier.__module__ == "goldchase.room.posix.notifier"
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
    from goldchase.room.posix import notifier

    return f"{notifier.FOLDER}/{notifier.stem(names.key_of(room))}"


def leftovers(room):
    """The paths of a room's objects. On macOS only files have one; Windows has only the room."""
    if sys.platform == "win32":
        return [room] * (names.key_of(room) in backend.running())
    folder, stem = os.path.split(segment_path(room))
    folders = filter(os.path.isdir, {folder, "/dev/shm"})
    return sorted(f"{at}/{name}" for at in folders for name in os.listdir(at) if stem in name)


def check_invariants(setup, state, board):
    layout, status, match = setup.layout, state.status, state.status.match
    assert bytes(board).translate(ONLY_WALLS) == layout.walls or setup.options.random_maps
    real = [square for square, bits in enumerate(board) if bits & GOLD]
    assert real == [status.gold] * (status.gold != NOWHERE)
    in_play = match.phase == "round" if match else layout.gold > 0 and not status.winner
    assert len(real) + (status.carrier != NOBODY) == in_play
    assert status.carrier == NOBODY or state.squares[status.carrier] != NOWHERE
    assert sum(bool(bits & FOOL) for bits in board) == status.fools
    assert not any(bits & FOOL and bits & (PLAYERS | GOLD) for bits in board)
    for seat, square in enumerate(state.squares):
        marked = [at for at, bits in enumerate(board) if bits >> seat & 1]
        assert marked == [square] * (square != NOWHERE)
        if marked:
            assert status.seats[seat] and not board[square] & WALL
            assert square in layout.region or setup.options.random_maps
        elif status.seats[seat] and not match:
            assert status.who(seat) == status.winner
    if match:
        check_match(layout, state)


def check_match(layout, state):
    status, match = state.status, state.status.match
    seated = [(seat, occupant) for seat, occupant in enumerate(status.seats) if occupant]
    assert bool(status.winner) == (match.phase in ("result", "over"))
    if match.is_under_way:
        assert all(occupant.wins < match.wins_needed for _, occupant in seated)
    if status.gold != NOWHERE:
        clues = [occupant.clue for _, occupant in seated if occupant.clue]
        assert all(clue.holds(status.gold, layout.cols) for clue in clues)
    waiting = {
        "round": any(state.squares[seat] == NOWHERE for seat, _ in seated),
        "result": True,
    }.get(match.phase, any(person.ready for person in status.people))
    assert match.deadline is not None or not (waiting and seated), "somebody would wait for ever"


def _attach(connection):
    return segment.attach(next(filter(None, (connection.attach() for _ in attempts(DEADLINE)))))


def audit(room):
    """Check the shared bytes of a running room, and return its state and board."""
    with closing(backend.Connection(names.key_of(room))) as connection:
        shared = _attach(connection)
        assert any(connection.try_lock() for _ in attempts(DEADLINE)), "the lock is stuck"
        try:
            if connection.holder_died:
                shared.repair()
            state = shared.read()
            board = shared.board(state)
        finally:
            connection.unlock()
    check_invariants(shared.setup, state, board)
    return state, board


def status_of(room):
    """The audited status of a running room."""
    return audit(room)[0].status


def square_of(room, number):
    return audit(room)[0].squares[number - 1]


def skip_wait(room, leaving=0.05):
    """Cut short the countdown, the stun, the result or the wait for ready that a match is in.

    A moment of it is left, so that it is still the players' own timers that end it.
    """
    key = names.key_of(room)
    with closing(backend.Connection(key)) as connection, closing(backend.Notifier(key, 0)) as waker:
        visitor = Room(connection, waker, _attach(connection), 0)
        assert visitor.lock(DEADLINE), "the lock is stuck"
        try:
            end = max(visitor.state.status.match.deadline or 0, *visitor.state.next_steps)
            seconds = max(end - time.monotonic() - leaving, 0)
            visitor.apply(lambda game: Outcome(_earlier(game.state, seconds)))
        finally:
            visitor.unlock()


def _earlier(state, seconds):
    """The same match, with every time in it so many seconds earlier."""
    for seat, occupant in enumerate(state.status.seats):
        if occupant:
            state = state.with_occupant(seat, stunned_until=occupant.stunned_until - seconds)
            state = state.with_next_step(seat, state.next_steps[seat] - seconds)
    match = state.status.match
    deadline = match.deadline and match.deadline - seconds
    match = match._replace(deadline=deadline, starts_at=match.starts_at - seconds)
    return state.with_status(match=match)


def walk(room, terminal, number, keys):
    """Steer a player in a match: press each key once its step is due, and wait for the step."""
    for key in keys:
        state = audit(room)[0]
        time.sleep(max(state.next_steps[number - 1] - time.monotonic(), 0))
        terminal.send(key)
        terminal.until(lambda state=state: square_of(room, number) != state.squares[number - 1])
