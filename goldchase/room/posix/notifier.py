"""A FIFO for each process in a room, which both wakes its owner and shows that it is alive.

The owner holds the only reading end. The others hold writing ends: a byte wakes the owner, and
on Linux such an end shows in `select`'s read set only once the owner is gone, however it went.

A FIFO is named for its room and its owner's token. Every release must keep those names, since they
are how a newcomer tells a live room, whatever its layout, from the remains of a dead one.
"""

import sys

# ruff: noqa: E402
assert sys.platform != "win32"  # mypy reads no further on other systems.

import os
import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from errno import ENOENT, ENXIO

from goldchase.room import interface
from goldchase.room.names import is_person
from goldchase.room.posix import presence
from goldchase.terminal import signals
from goldchase.terminal.waiting import readable

FOLDER = "/dev/shm" if sys.platform == "linux" else "/tmp"
"""Never from the environment, which may differ between one user's terminals."""


def stem(key: str) -> str:
    """How the names of a room's objects begin: at most 27 characters."""
    return f"goldchase-{os.geteuid():x}-{key}"


def _path(key: str, token: int) -> str:
    return f"{FOLDER}/{stem(key)}.{token:016x}"


def _existing() -> list[tuple[str, int]]:
    """The key and the token of each of this user's FIFOs."""
    parts = (name.partition(".") for name in _names())
    return [(key, int(end, 16)) for key, _, end in parts if _is_hex(key, 8) and _is_hex(end, 16)]


def all_rooms() -> list[str]:
    """The keys of this user's rooms, live or dead."""
    return [name for name in _names() if _is_hex(name, 8)]


def _names() -> list[str]:
    """The names of this user's files, from the room's key onwards."""
    prefix = stem("")
    return [name.removeprefix(prefix) for name in os.listdir(FOLDER) if name.startswith(prefix)]


def _is_hex(text: str, digits: int) -> bool:
    return len(text) == digits and not text.strip("0123456789abcdef")


def _connect(key: str, token: int) -> int | None:
    """A writing end of a FIFO; None if its owner is gone, or it is not our user's FIFO."""
    try:
        found = os.lstat(_path(key, token))
        if stat.S_ISFIFO(found.st_mode) and found.st_uid == os.geteuid():
            return os.open(_path(key, token), os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError as error:
        if error.errno not in (ENOENT, ENXIO):
            raise
    return None


def is_alive(key: str, token: int) -> bool:
    """Whether the process with this token still has its FIFO open."""
    if (fd := _connect(key, token)) is not None:
        os.close(fd)
    return fd is not None


def _is_live_person(key: str, token: int) -> bool:
    return is_person(token) and is_alive(key, token)


def has_person(key: str) -> bool:
    """Whether a person is alive in the room."""
    return any(_is_live_person(key, token) for room, token in _existing() if room == key)


def running() -> set[str]:
    """The keys of the rooms in which a person is alive."""
    return {key for key, token in _existing() if _is_live_person(key, token)}


def unlink_all(key: str) -> None:
    """Remove all of a room's FIFOs."""
    for room, token in _existing():
        if room == key:
            _remove(key, token)


def _remove(key: str, token: int) -> None:
    with suppress(FileNotFoundError, PermissionError, IsADirectoryError):
        os.unlink(_path(key, token))


class Notifier(interface.Notifier):
    """One process's own FIFO, and its writing ends of everyone else's."""

    def __init__(self, key: str, token: int) -> None:
        super().__init__(key, token)
        self._presence: int | None = None
        self._own: int | None = None
        self._tokens: dict[int, int] = {}  # By file descriptor.

    @property
    def objects(self) -> list[tuple[str, str]]:
        return [("file", _path(self._key, self._token))]

    def open(self) -> None:
        path = _path(self._key, self._token)
        os.mkfifo(path, 0o600)
        try:
            self._own = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        except OSError:
            _remove(self._key, self._token)
            raise
        signals.wake(self._own)
        if is_person(self._token):
            self._presence = presence.hold(FOLDER, self._key)

    def close(self) -> None:
        self.follow(())
        if self._presence is not None:
            os.close(self._presence)
            self._presence = None
        if self._own is not None:
            _remove(self._key, self._token)
            signals.wake(-1)
            os.close(self._own)
            self._own = None

    def follow(self, tokens: Collection[int]) -> None:
        self.dead.intersection_update(tokens)
        for fd, token in list(self._tokens.items()):
            if token not in tokens:
                self._drop(fd)
        for token in set(tokens) - {self._token, *self.dead, *self._tokens.values()}:
            if (end := _connect(self._key, token)) is None:
                self.dead.add(token)
            else:
                self._tokens[end] = token

    def notify(self) -> None:
        for fd in self._tokens:
            try:
                os.write(fd, b"!")
            except (BlockingIOError, BrokenPipeError):
                continue  # A full FIFO will wake its owner anyway, and `wait` reports a dead one.

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        own = () if self._own is None else (self._own,)
        ready = readable([*sources, *own, *self._tokens], timeout)
        for fd in ready:
            if fd == self._own:
                os.read(fd, 256)  # Asking for more would cost a slow allocation.
            elif fd in self._tokens:
                self._mark_dead(fd)
            else:  # A key. Waking takes the others about as long as our move will, so start now.
                self.notify()
        return ready

    def clean_up_after(self, token: int) -> None:
        _remove(self._key, token)

    def _mark_dead(self, fd: int) -> None:
        self.dead.add(self._tokens[fd])
        self._drop(fd)

    def _drop(self, fd: int) -> None:
        """Stop following. A signal may raise between any two lines, so closing comes last."""
        del self._tokens[fd]
        os.close(fd)
