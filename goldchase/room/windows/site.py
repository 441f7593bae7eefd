"""A room's segment and its lock.

- One mutex, the *gate*, guards all that has the room's name: starting it, finding it and playing.
- A dead room's bots may keep its segment in being, so each game has a segment with a new name. A
  few shared bytes, the *sign*, say which segment is current and how long it is.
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

from goldchase.room.segment import Damaged
from goldchase.room.windows import bells, objects

_SIGN = struct.Struct("=8sI")


class Site:
    """Where one room lives. It starts closed, and may be closed and used again."""

    _gate: objects.Mutex
    _sign: mmap
    _memory: mmap

    def __init__(self, key: str) -> None:
        self._key = key
        self._segment_name = ""
        self._open = ExitStack()
        self._claim = ExitStack()
        self.abandoned = False
        """Whether the lock that we hold was taken over from a dead holder."""

    @property
    def objects(self) -> list[tuple[str, str]]:
        """The kind and the name of each thing that the room is made of."""
        parts = ("shm", self._segment_name), ("shm", self._key), ("mutex", f"{self._key}.gate")
        return [(kind, objects.full_name(name)) for kind, name in parts]

    def attach(self) -> mmap | None:
        """Open the room, if a person is playing in it and it can be had right now."""
        if not self._pass_gate():
            return None
        try:
            if not bells.occupied(self._key):
                return None
            game, size = _SIGN.unpack(self._sign)
            if not size:
                raise Damaged
            # Should the last person have died just now, this is a new and empty segment.
            memory = self._map(game, size)
            return memory if bells.occupied(self._key) else None
        finally:
            self._gate.release()

    def claim(self) -> bool:
        """Get the sole right to `create` the room, if nobody is in it. It lasts until `publish`."""
        if not self._pass_gate():
            return False
        self._claim.callback(self._gate.release)
        if bells.occupied(self._key):
            self.publish()
            return False
        return True

    def create(self, size: int) -> mmap:
        """Make the room's segment, all zeros and unlocked."""
        sign = os.urandom(8), size + 1
        self._sign[:] = _SIGN.pack(*sign)
        return self._map(*sign)

    def publish(self) -> None:
        """Let others into the room that we have made."""
        self._claim.close()

    def try_lock(self) -> bool:
        """Take the lock, if no living process has it."""
        if not self._gate.take():
            return False
        self.abandoned, self._memory[-1] = bool(self._memory[-1]), 1
        return True

    def is_whole(self) -> bool:
        """Windows lets nobody cut a segment short."""
        return True

    def make_whole(self) -> None:
        """It always is."""

    def unlock(self) -> None:
        self.abandoned, self._memory[-1] = False, 0
        self._gate.release()

    def try_tidy(self) -> bool:
        """Windows removes the room when the last process closes it."""
        return True

    def close(self) -> None:
        """Let go of everything."""
        self._claim.close()
        self._open.close()

    def _pass_gate(self) -> bool:
        self.close()
        self._gate = self._open.enter_context(objects.Mutex(f"{self._key}.gate"))
        self._sign = self._open.enter_context(objects.memory(self._key, _SIGN.size))
        return self._gate.take()

    def _map(self, game: bytes, size: int) -> mmap:
        self._segment_name = f"{self._key}.{game.hex()}"
        self._memory = self._open.enter_context(objects.memory(self._segment_name, size))
        return self._memory
