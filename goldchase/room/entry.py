"""Getting into a room: joining it if it is running, and starting it if it is not."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from goldchase import rules
from goldchase.board import SEATS, Layout
from goldchase.errors import Refused
from goldchase.records import Record
from goldchase.room import backend, names, segment
from goldchase.room.interface import Connection, Notifier
from goldchase.room.room import PATIENCE, Room, attempts, disconnect
from goldchase.state import MAX_SPECTATORS, Occupant, Options, Setup, Status
from goldchase.terminal import signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

WAIT = 5.0
"""Seconds that a newcomer waits for a room that is locked, or is being started."""

_DESCRIPTORS = SEATS + MAX_SPECTATORS + 12
"""One for each process in a full room, and those for the room, the terminal and starting a bot."""
_ELSEWHERE = "start another game with --room NAME"
_ANOTHER_MAP = "on another map; leave out the map"
_DIFFERENCES = {"steal": "without stealing; leave out --steal", "random_maps": _ANOTHER_MAP}


class Request(Record):
    """Who wants to enter which room, and what they ask of it. A default asks for nothing."""

    room: str
    role: "Literal['person', 'bot', 'spectator']" = "person"
    name: str = ""
    seed: int | None = None
    options: Options = Options()
    match: bool = False
    wins: int | None = None
    skill: str | None = None
    bot_limit: int = SEATS
    """A bot stays out of a room that has this many."""


MapSource = Callable[[bool], Layout | None]
"""Given True, the map to start on; given False, the one to expect of a running room, if any."""


def enter(request: Request, source: MapSource) -> Room:
    """Take a place in a room, or raise `Refused`. Signals are held, except while it waits."""
    _check_descriptors()
    key = names.key_of(request.room)
    connection = backend.Connection(key)
    token = names.new_token(request.role == "person")
    notifier = backend.Notifier(key, token)
    try:
        with _explaining(request.room):
            for _ in attempts(WAIT):
                if (memory := connection.attach()) is not None:
                    room = Room(connection, notifier, segment.attach(memory), token)
                    _check_setup(request, room.setup, source)
                    if _join(room, request):
                        return room
                elif all(connection.was_deleted() for _ in attempts(PATIENCE)):
                    raise _deleted(request.room)  # For a moment, a dying room looks the same.
                elif request.role != "person":
                    if key not in backend.running():
                        raise Refused(
                            f"nobody is playing in room {request.room!r}; "
                            "--list shows the rooms that are running"
                        )
                elif connection.claim():
                    return _start(connection, notifier, token, request, source)
                signals.act_on_pending()
        raise _held_up(request.room)
    except BaseException:
        notifier.close()
        disconnect(connection)
        raise


def look(key: str) -> tuple[Setup, Status] | None:
    """How a running room was set up and how it stands, without entering."""
    connection, notifier = backend.Connection(key), backend.Notifier(key, 0)
    try:
        for _ in attempts(PATIENCE):
            if (memory := connection.attach()) is not None:
                room = Room(connection, notifier, segment.attach(memory), 0)
                if not room.lock():
                    break
                room.unlock()
                return room.setup, room.state.status
            if key not in backend.running():
                return None
        raise Refused("held up by a stopped player")
    except (segment.Damaged, segment.OtherVersion):
        raise Refused("damaged, or run by another version") from None
    finally:
        notifier.close()
        connection.close()


def _check_descriptors() -> None:
    """Fail now, with nothing to undo, if the game could run out of file descriptors later."""
    with ExitStack() as opened:
        for _ in range(_DESCRIPTORS):
            opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))


def _start(
    connection: Connection, notifier: Notifier, token: int, request: Request, source: MapSource
) -> Room:
    with signals.allowed():  # The map may be a pipe that nobody writes to.
        layout = source(True)
    assert layout
    seed = int.from_bytes(os.urandom(8)) if request.seed is None else request.seed
    setup = Setup(request.room, layout, seed, request.options)
    _check_match(request, setup, Status())
    room = Room(connection, notifier, segment.create(connection.create, setup), token)
    notifier.open()
    room.apply(partial(rules.join, Occupant(token, request.name)))
    _make_choices(room, request)
    connection.publish()
    return room


def _join(room: Room, request: Request) -> bool:
    """False if the room's last person has just gone."""
    join = partial(rules.join, Occupant(room.token, request.name, request.role == "bot"))
    _lock(room)
    room.unlock()
    room.rehearse(lambda game: join(game._replace(state=rules.make_way(game).state)))
    _lock(room)
    try:
        room.notifier.poll()  # If its last person has just died, the room may be replaced already.
        room.remove_dead()
        status = room.state.status
        if not status.people:
            return False
        if request.role == "bot" and len(status.bot_seats) >= request.bot_limit:
            raise Refused(f"room {request.room!r} has its bots already")
        _check_match(request, room.setup, status)
        room.announce_join()
        room.notifier.open()
        if request.role == "spectator":
            room.apply(partial(rules.watch, room.token))
            return True
        if request.role == "person":
            room.apply(rules.make_way)
        room.apply(join)
        _make_choices(room, request)
        return True
    finally:
        room.unlock()


def _make_choices(room: Room, request: Request) -> None:
    """Do what the command line asked for and a key could do as well."""
    if request.match:
        room.apply_own(rules.match.open_lobby)
    if request.wins:
        room.apply_own(partial(rules.match.set_wins, request.wins))
    if request.skill:
        room.apply_own(partial(rules.set_skill, request.skill))


def _check_setup(request: Request, setup: Setup, source: MapSource) -> None:
    """Refuse to join a game other than the one that was asked for."""
    if setup.name != request.room:
        raise Refused(f"the name {request.room!r} clashes with room {setup.name!r}; {_ELSEWHERE}")
    asked, actual = source(False), setup.layout
    if asked and (asked.cols, asked.walls, asked.gold) != (actual.cols, actual.walls, actual.gold):
        raise _another_game(setup, _ANOTHER_MAP)
    if request.seed not in (None, setup.seed):
        raise _another_game(setup, "with another seed; leave out --seed")
    for option, default in Options._field_defaults.items():
        if getattr(request.options, option) not in (default, getattr(setup.options, option)):
            usual = f"with another choice; leave out --{option.replace('_', '-')}"
            raise _another_game(setup, _DIFFERENCES.get(option, usual))


def _check_match(request: Request, setup: Setup, status: Status) -> None:
    if request.match and not setup.layout.can_be_won:
        raise Refused("a match needs a map with gold and an exit; leave out --match, or choose one")
    match = status.match
    if match and match.is_under_way and request.wins not in (None, match.wins_needed):
        raise _another_game(setup, f"a match to {match.wins_needed}; leave out --wins")


def _lock(room: Room) -> None:
    for _ in attempts(WAIT):
        room.notifier.poll()
        if room.lock(patience=0.05):
            return
        signals.act_on_pending()
    raise _held_up(room.setup.name)


def _another_game(setup: Setup, difference: str) -> Refused:
    return Refused(f"room {setup.name!r} is running {difference} to join it, or {_ELSEWHERE}")


def _held_up(room: str) -> Refused:
    return Refused(
        f"room {room!r} is waiting for a player who is stopped, or is still reading its map; "
        f"resume or end that process, or {_ELSEWHERE}"
    )


def _deleted(room: str) -> Refused:
    return Refused(
        f"room {room!r} is still being played, but its shared memory was deleted (systemd does so "
        f"at logout), so nobody can join; have its players quit and start again, or {_ELSEWHERE}"
    )


@contextmanager
def _explaining(room: str) -> Iterator[None]:
    try:
        yield
    except segment.OtherVersion:
        raise Refused(
            f"room {room!r} is run by another version of goldchase; use that one, or {_ELSEWHERE}"
        ) from None
    except segment.Damaged:
        raise Refused(
            f"room {room!r} is damaged, but people are still playing in it; "
            f"try again once they have moved or left, or {_ELSEWHERE}"
        ) from None
