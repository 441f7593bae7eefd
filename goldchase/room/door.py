"""Getting into a room: joining it if it is running, and starting it if it is not."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from mmap import mmap
from typing import Literal, NamedTuple

from goldchase import rules
from goldchase.board import SEATS, Layout
from goldchase.deal import deal
from goldchase.errors import Refused
from goldchase.room import backend, names, segment
from goldchase.room.room import PATIENCE, Room, attempts, tidy
from goldchase.state import Occupant, Setup, State
from goldchase.terminal import signals

WAIT = 5.0
"""Seconds that a newcomer waits for a room that is locked, or is being started."""

_ELSEWHERE = "start another game with --room NAME"


class Request(NamedTuple):
    """Who wants to enter which room, and what they expect of it."""

    room: str
    role: Literal["person", "bot", "spectator"] = "person"
    name: str = ""
    seed: int | None = None
    steal: bool = False
    bot_limit: int = SEATS
    """A bot stays out of a room that has this many."""


MapSource = Callable[[bool], Layout | None]
"""Given True, the map to start on; given False, the one to expect of a running room, if any."""


def enter(request: Request, source: MapSource) -> Room:
    """Take a place in a room, or raise `Refused`. Signals are held, except while it waits."""
    key = names.key_of(request.room)
    site = backend.Site(key)
    token = names.new_token(request.role == "person")
    bells = backend.Bells(key, token)
    try:
        with _explaining(request.room):
            for _ in attempts(WAIT):
                if (memory := site.attach()) is not None:
                    room = _open(site, bells, memory, token)
                    _check(request, room.setup, source)
                    if _join(room, request):
                        return room
                elif request.role != "person":
                    if key not in backend.running():
                        raise Refused(
                            f"nobody is playing in room {request.room!r}; "
                            "--list shows the rooms that are running"
                        )
                elif site.claim():
                    return _start(site, bells, token, request, source)
                signals.allow()
        raise _held_up(request.room)
    except BaseException:
        bells.close()
        tidy(site)
        raise


def look(key: str) -> tuple[Setup, list[Occupant | None]] | None:
    """How a running room was set up and who sits in it, without entering."""
    site, bells = backend.Site(key), backend.Bells(key, 0)
    try:
        for _ in attempts(PATIENCE):
            if (memory := site.attach()) is not None:
                room = _open(site, bells, memory, 0)
                if not room.lock(PATIENCE):
                    break
                room.unlock()
                return room.setup, list(room.state.company.seats)
            if key not in backend.running():
                return None
        raise Refused("held up by a stopped player")
    except (segment.Damaged, segment.OtherVersion):
        raise Refused("damaged, or run by another version") from None
    finally:
        bells.close()
        site.close()


def _open(site: backend.Site, bells: backend.Bells, memory: mmap, token: int) -> Room:
    setup = segment.read_setup(memory)
    return Room(site, bells, segment.Segment(memory, setup), setup, token)


def _start(
    site: backend.Site, bells: backend.Bells, token: int, request: Request, source: MapSource
) -> Room:
    with signals.allowed():  # The map may be a pipe that nobody writes to.
        layout = source(True)
    assert layout
    seed = int.from_bytes(os.urandom(8)) if request.seed is None else request.seed
    setup = Setup(request.room, layout, seed, request.steal)
    deal(setup, 1)
    shared = segment.Segment(site.create(segment.size(layout)), setup)
    shared.format(State(), layout.walls)
    room = Room(site, bells, shared, setup, token)
    bells.open()
    room.enact(partial(rules.join, Occupant(token, request.name)))
    site.publish()
    return room


def _check(request: Request, setup: Setup, source: MapSource) -> None:
    """Refuse to join a game other than the one that was asked for."""
    if setup.name != request.room:
        raise Refused(f"the name {request.room!r} clashes with room {setup.name!r}; {_ELSEWHERE}")
    layout = source(False)
    if layout and layout[:4] != setup.layout[:4]:
        difference = "on another map; leave out the map"
    elif request.seed not in (None, setup.seed):
        difference = "with another seed; leave out --seed"
    elif request.steal and not setup.steal:
        difference = "without stealing; leave out --steal"
    else:
        return
    raise Refused(f"room {setup.name!r} is running {difference} to join it, or {_ELSEWHERE}")


def _join(room: Room, request: Request) -> bool:
    """False if the room's last person has just gone."""
    _lock(room)
    room.unlock()
    room.prepare_round()
    _lock(room)
    try:
        room.bells.listen()  # Had its last person died since we listened, it might be replaced.
        room.clear_dead()
        company = room.state.company
        if not company.has_person:
            return False
        if request.role == "bot" and len(company.bots) >= request.bot_limit:
            raise Refused(f"room {request.room!r} has its bots already")
        room.knock()
        room.bells.open()
        if request.role == "spectator":
            room.enact(partial(rules.watch, room.token))
            return True
        if request.role == "person":
            room.enact(rules.make_way)
        room.enact(partial(rules.join, Occupant(room.token, request.name, request.role == "bot")))
        return True
    finally:
        room.unlock()


def _lock(room: Room) -> None:
    for _ in attempts(WAIT):
        room.bells.listen()
        if room.lock(0.05):
            return
        signals.allow()
    raise _held_up(room.setup.name)


def _held_up(room: str) -> Refused:
    return Refused(
        f"room {room!r} is waiting for a player who is stopped, or is still reading its map; "
        f"resume or end that process, or {_ELSEWHERE}"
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
