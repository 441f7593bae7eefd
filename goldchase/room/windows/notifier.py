"""Two objects for each process in a room: an event that wakes it, and a mutex that shows it alive.

A process holds its liveness mutex for as long as it is in the room, and the others wait for that.
Whoever gets it knows that the process is gone, however it went, and releases it for the next.

Windows cannot list named objects, so each person also has an entry in a register that all of the
user's rooms share. An entry counts only while its owner is alive. Every release must keep the
register and these names, since they are how a newcomer tells a live room from a dead one.
"""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import _winapi
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack

from goldchase.errors import Refused
from goldchase.room import interface
from goldchase.room.names import is_person
from goldchase.room.windows import objects
from goldchase.room.windows.objects import Event, Mutex
from goldchase.terminal import kernel32

_ENTRY = struct.Struct("=8sQ")
_LINES = 1024
_REGISTER = "register", _LINES * _ENTRY.size


def _name(key: str, token: int, part: str) -> str:
    return f"{key}.{token:016x}.{part}"


def _is_held(mutex: Mutex) -> bool:
    if free := mutex.take():
        mutex.release()
    return not free


def _is_alive(key: str, token: int) -> bool:
    with Mutex(_name(key, token, "life")) as mutex:
        return _is_held(mutex)


def _entries() -> Iterator[tuple[str, int]]:
    with objects.memory(*_REGISTER) as register:
        lines = register[:]
    return ((key.decode("latin-1"), token) for key, token in _ENTRY.iter_unpack(lines) if token)


def has_person(key: str) -> bool:
    """Whether a person is alive in the room."""
    return any(_is_alive(key, token) for room, token in _entries() if room == key)


def running() -> set[str]:
    """The keys of the rooms in which a person is alive."""
    return {key for key, token in _entries() if _is_alive(key, token)}


class Notifier(interface.Notifier):
    """One process's own event and liveness mutex, and its handles on everyone else's."""

    def __init__(self, key: str, token: int) -> None:
        super().__init__(key, token)
        self._held = ExitStack()
        self._own: list[int] = []
        self._others: dict[int, tuple[Event, Mutex]] = {}

    @property
    def objects(self) -> list[tuple[str, str]]:
        parts = ("event", "bell"), ("mutex", "life")
        return [(kind, objects.full_name(_name(self._key, self._token, p))) for kind, p in parts]

    def open(self) -> None:
        event, mutex = self._open(self._token)
        self._own = [self._held.enter_context(event).handle]
        self._held.enter_context(mutex).take(_winapi.INFINITE)  # Nobody knows of it yet.
        self._held.callback(mutex.release)
        if is_person(self._token):
            self._register()

    def close(self) -> None:
        self.follow(())
        self._own = []
        self._held.close()

    def follow(self, tokens: Collection[int]) -> None:
        self.dead.intersection_update(tokens)
        for token in self._others.keys() - tokens:
            self._drop(token)
        for token in set(tokens) - {self._token, *self.dead, *self._others}:
            _, mutex = self._others[token] = self._open(token)
            if not _is_held(mutex):
                self._mark_dead(token)

    def notify(self) -> None:
        for event, _ in self._others.values():
            event.set()

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        mutexes = {mutex.handle: token for token, (_, mutex) in self._others.items()}
        ready = kernel32.wait([*sources, *self._own, *mutexes], timeout)
        for handle in mutexes.keys() & ready:
            self._others[mutexes[handle]][1].release()
            self._mark_dead(mutexes[handle])
        return ready

    def _open(self, token: int) -> tuple[Event, Mutex]:
        return Event(_name(self._key, token, "bell")), Mutex(_name(self._key, token, "life"))

    def _register(self) -> None:
        """Write our entry. A line belongs to whoever made the event that has its number."""
        register = self._held.enter_context(objects.memory(*_REGISTER))
        for line in range(_LINES):
            if (claim := Event(f"register.{line}")).is_new:
                self._held.enter_context(claim)
                entry = _ENTRY.pack(self._key.encode(), self._token)
                register[line * len(entry) : (line + 1) * len(entry)] = entry
                return
            claim.close()
        raise Refused(f"you have {_LINES} players in your rooms already; end some of them")

    def _mark_dead(self, token: int) -> None:
        self.dead.add(token)
        self._drop(token)

    def _drop(self, token: int) -> None:
        for handle in self._others.pop(token):
            handle.close()
