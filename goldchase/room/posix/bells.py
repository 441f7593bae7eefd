"""A FIFO for each occupant of a room, which both wakes its owner and shows that it lives.

The owner holds the only reading end. The others hold writing ends: a byte wakes the owner, and
on Linux such an end shows in `select`'s read set only once the owner is gone, however it went.

A FIFO is named for its room and its owner's token. Every release must keep those names, since they
are how a newcomer tells a live room, whatever its layout, from the remains of a dead one.
"""

import os
import re
import select
import stat
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from errno import ENOENT, ENXIO

from goldchase.room.names import is_person
from goldchase.terminal import signals

assert sys.platform != "win32"

FOLDER = "/dev/shm" if sys.platform == "linux" else "/tmp"
"""Never from the environment, which may differ between one user's terminals."""


def stem(key: str) -> str:
    """How the names of a room's objects begin: at most 27 characters."""
    return f"goldchase-{os.geteuid():x}-{key}"


def _path(key: str, token: int) -> str:
    return f"{FOLDER}/{stem(key)}.{token:016x}"


def _existing() -> list[tuple[str, int]]:
    """The key and the token of each of this user's bells."""
    pattern = re.compile(stem("") + r"([0-9a-f]{8})\.([0-9a-f]{16})")
    matches = filter(None, map(pattern.fullmatch, os.listdir(FOLDER)))
    return [(match[1], int(match[2], 16)) for match in matches]


def _connect(key: str, token: int) -> int | None:
    """A writing end of a bell; None if its owner is gone, or it is not our user's FIFO."""
    try:
        found = os.lstat(_path(key, token))
        if stat.S_ISFIFO(found.st_mode) and found.st_uid == os.geteuid():
            return os.open(_path(key, token), os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError as error:
        if error.errno not in (ENOENT, ENXIO):
            raise
    return None


def is_alive(key: str, token: int) -> bool:
    """Whether there is a bell of this name that has its owner."""
    if (fd := _connect(key, token)) is not None:
        os.close(fd)
    return fd is not None


def _is_live_person(key: str, token: int) -> bool:
    return is_person(token) and is_alive(key, token)


def occupied(key: str) -> bool:
    """Whether a person is alive in the room."""
    return any(_is_live_person(key, token) for room, token in _existing() if room == key)


def running() -> set[str]:
    """The keys of the rooms in which a person is alive."""
    return {key for key, token in _existing() if _is_live_person(key, token)}


def sweep(key: str) -> None:
    """Remove all of a room's bells."""
    for room, token in _existing():
        if room == key:
            _remove(key, token)


def _remove(key: str, token: int) -> None:
    with suppress(FileNotFoundError, PermissionError, IsADirectoryError):
        os.unlink(_path(key, token))


class Bells:
    """One process's own bell, and its ends of everyone else's."""

    def __init__(self, key: str, token: int) -> None:
        self._key, self._token = key, token
        self._own: int | None = None
        self._tokens: dict[int, int] = {}  # By file descriptor.
        self._fds: list[int] = []
        self._fresh = False
        self.dead: set[int] = set()
        """Those whom we follow and know to be gone."""

    @property
    def objects(self) -> list[tuple[str, str]]:
        return [("file", _path(self._key, self._token))]

    def open(self) -> None:
        """Be alive, and wakeable by others and by signals, from now on."""
        path = _path(self._key, self._token)
        os.mkfifo(path, 0o600)
        self._own = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        signals.wake(self._own)
        self._list_fds()

    def close(self) -> None:
        """Be gone. This wakes everyone who follows us."""
        self.follow(())
        if self._own is not None:
            _remove(self._key, self._token)
            signals.wake(-1)
            os.close(self._own)
            self._own = None
            self._list_fds()

    def follow(self, tokens: Collection[int]) -> None:
        """From now on ring these others, and notice their deaths."""
        self.dead.intersection_update(tokens)
        for fd, token in list(self._tokens.items()):
            if token not in tokens:
                self._drop(fd)
        for token in set(tokens) - {self._token, *self.dead, *self._tokens.values()}:
            if (end := _connect(self._key, token)) is None:
                self.dead.add(token)
            else:
                self._tokens[end] = token
        self._list_fds()

    def ring(self) -> None:
        """Wake the others. Never blocks."""
        for fd in self._tokens:
            try:  # noqa: SIM105 (this is on the path of every move)
                os.write(fd, b"!")
            except (BlockingIOError, BrokenPipeError):
                pass  # It has rings enough to wake to, or is dead, as `dead` will say.

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Sleep until a source has input, our bell rings or somebody dies. Says what is ready."""
        ready = select.select([*sources, *self._fds], (), (), timeout)[0]
        for fd in ready:
            if fd == self._own:
                os.read(fd, 65536)
            elif fd in self._tokens:
                self._mourn(fd)
            else:  # A key. Waking takes the others about as long as our move will, so start now.
                self.ring()
        self._fresh = True
        return ready

    def listen(self) -> None:
        """Hear of rings and deaths up to now, unless `wait` has only just done so."""
        if not self._fresh:
            self.wait((), 0)
        self._fresh = False

    def bury(self, token: int) -> None:
        """Remove what a dead occupant left."""
        _remove(self._key, token)

    def _mourn(self, fd: int) -> None:
        self.dead.add(self._tokens[fd])
        self._drop(fd)

    def _drop(self, fd: int) -> None:
        """A signal may end `wait` between any two of these lines, so closing comes last."""
        del self._tokens[fd]
        self._list_fds()
        os.close(fd)

    def _list_fds(self) -> None:
        self._fds = [*self._tokens] if self._own is None else [self._own, *self._tokens]
