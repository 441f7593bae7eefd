"""Two objects for each occupant of a room: an event that wakes it, and a mutex that is its life.

An occupant holds its life for as long as it is in the room, and the others wait for it. Whoever
gets it knows that the occupant is gone, however it went, and hands it on to the next who waits.

Windows cannot list named objects, so each person also signs a register that all of the user's
rooms share. A signature counts only while its life is held. Every release must keep the register
and these names, since they are how a newcomer tells a live room from a dead one.
"""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import _winapi
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack

from goldchase.errors import Refused
from goldchase.room.names import is_person
from goldchase.room.windows import objects
from goldchase.room.windows.objects import Event, Mutex
from goldchase.terminal import kernel32

_SIGNATURE = struct.Struct("=8sQ")
_LINES = 1024
_REGISTER = "register", _LINES * _SIGNATURE.size


def _name(key: str, token: int, part: str) -> str:
    return f"{key}.{token:016x}.{part}"


def _is_held(life: Mutex) -> bool:
    if free := life.take():
        life.release()
    return not free


def _is_alive(key: str, token: int) -> bool:
    with Mutex(_name(key, token, "life")) as life:
        return _is_held(life)


def _signatures() -> Iterator[tuple[str, int]]:
    with objects.memory(*_REGISTER) as register:
        lines = register[:]
    return ((key.decode("latin-1"), token) for key, token in _SIGNATURE.iter_unpack(lines) if token)


def occupied(key: str) -> bool:
    """Whether a person is alive in the room."""
    return any(_is_alive(key, token) for room, token in _signatures() if room == key)


def running() -> set[str]:
    """The keys of the rooms in which a person is alive."""
    return {key for key, token in _signatures() if _is_alive(key, token)}


class Bells:
    """One process's own bell and life, and its handles on everyone else's."""

    def __init__(self, key: str, token: int) -> None:
        self._key, self._token = key, token
        self._held = ExitStack()
        self._own: list[int] = []
        self._others: dict[int, tuple[Event, Mutex]] = {}
        self.dead: set[int] = set()
        """Those whom we follow and know to be gone."""

    @property
    def objects(self) -> list[tuple[str, str]]:
        parts = ("event", "bell"), ("mutex", "life")
        return [(kind, objects.full_name(_name(self._key, self._token, p))) for kind, p in parts]

    def open(self) -> None:
        """Be alive, and wakeable, from now on."""
        bell, life = self._open(self._token)
        self._own = [self._held.enter_context(bell).handle]
        self._held.enter_context(life).take(_winapi.INFINITE)  # Nobody knows of it yet.
        self._held.callback(life.release)
        if is_person(self._token):
            self._sign()

    def close(self) -> None:
        """Be gone. This wakes everyone who follows us."""
        self.follow(())
        self._own = []
        self._held.close()

    def follow(self, tokens: Collection[int]) -> None:
        """From now on ring these others, and notice their deaths."""
        self.dead.intersection_update(tokens)
        for token in self._others.keys() - tokens:
            self._drop(token)
        for token in set(tokens) - {self._token, *self.dead, *self._others}:
            _, life = self._others[token] = self._open(token)
            if not _is_held(life):
                self._mourn(token)

    def ring(self) -> None:
        """Wake the others. Never blocks."""
        for bell, _ in self._others.values():
            bell.set()

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Sleep until a source has input, our bell rings or somebody dies. Says what is ready."""
        lives = {life.handle: token for token, (_, life) in self._others.items()}
        ready = kernel32.wait([*sources, *self._own, *lives], timeout)
        for handle in lives.keys() & ready:
            self._others[lives[handle]][1].release()
            self._mourn(lives[handle])
        return ready

    def listen(self) -> None:
        """Hear of rings and deaths up to now."""
        self.wait((), 0)

    def bury(self, token: int) -> None:
        """A dead occupant leaves nothing to remove."""

    def _open(self, token: int) -> tuple[Event, Mutex]:
        return Event(_name(self._key, token, "bell")), Mutex(_name(self._key, token, "life"))

    def _sign(self) -> None:
        """A line of the register is theirs who made the event of its number, while that lasts."""
        register = self._held.enter_context(objects.memory(*_REGISTER))
        for line in range(_LINES):
            if (pen := Event(f"register.{line}")).is_new:
                self._held.enter_context(pen)
                signature = _SIGNATURE.pack(self._key.encode(), self._token)
                register[line * len(signature) : (line + 1) * len(signature)] = signature
                return
            pen.close()
        raise Refused(f"you have {_LINES} players in your rooms already; end some of them")

    def _mourn(self, token: int) -> None:
        self.dead.add(token)
        self._drop(token)

    def _drop(self, token: int) -> None:
        for handle in self._others.pop(token):
            handle.close()
