"""A room's segment and its lock.

- One mutex is the lock. It guards starting the room and finding it, as well as playing.
- A dead room's bots may keep its segment open, so each game has a segment with a new name. A
  few shared bytes, the pointer, say which segment is current and how long it is.
- Windows tells only the next holder that a mutex was abandoned, and that may be a newcomer, or a
  bot of an earlier game. So the lock's holder also marks the segment's last byte. Whoever takes
  the lock and finds the mark knows that a holder died.
- Nothing here waits. A caller that is turned away holds nothing, and tries again.
"""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import os
import struct
from contextlib import ExitStack
from mmap import mmap

from goldchase.room import interface
from goldchase.room.segment import Damaged
from goldchase.room.windows import notifier, objects

_POINTER = struct.Struct("=8sI")


class Connection(interface.Connection):
    """Windows lets nobody truncate or delete these objects, and removes them by itself."""

    _mutex: objects.Mutex
    _pointer: mmap
    _memory: mmap

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self._segment_name = ""
        self._open = ExitStack()
        self._claim = ExitStack()

    @property
    def objects(self) -> list[tuple[str, str]]:
        parts = ("shm", self._segment_name), ("shm", self._key), ("mutex", f"{self._key}.gate")
        return [(kind, objects.full_name(name)) for kind, name in parts]

    def attach(self) -> mmap | None:
        if not self._open_and_lock():
            return None
        try:
            if not notifier.has_person(self._key):
                return None
            game, size = _POINTER.unpack(self._pointer)
            if not size:
                raise Damaged
            # Should the last person have died just now, this is a new and empty segment.
            memory = self._map(game, size)
            return memory if notifier.has_person(self._key) else None
        finally:
            self._mutex.release()

    def claim(self) -> bool:
        if not self._open_and_lock():
            return False
        self._claim.callback(self._mutex.release)
        if notifier.has_person(self._key):
            self.publish()
            return False
        return True

    def create(self, size: int) -> mmap:
        pointer = os.urandom(8), size + 1
        self._pointer[:] = _POINTER.pack(*pointer)
        return self._map(*pointer)

    def publish(self) -> None:
        self._claim.close()

    def try_lock(self) -> bool:
        if not self._mutex.take():
            return False
        self.holder_died, self._memory[-1] = bool(self._memory[-1]), 1
        return True

    def unlock(self) -> None:
        self.holder_died, self._memory[-1] = False, 0
        self._mutex.release()

    def close(self) -> None:
        self._claim.close()
        self._open.close()

    def _open_and_lock(self) -> bool:
        self.close()
        self._mutex = self._open.enter_context(objects.Mutex(f"{self._key}.gate"))
        self._pointer = self._open.enter_context(objects.memory(self._key, _POINTER.size))
        return self._mutex.take()

    def _map(self, game: bytes, size: int) -> mmap:
        self._segment_name = f"{self._key}.{game.hex()}"
        self._memory = self._open.enter_context(objects.memory(self._segment_name, size))
        return self._memory
