"""A notifier for systems other than Linux, where `select` cannot be trusted to report a death.

POSIX does not say when a FIFO's writing end is ready for reading: it may be never, or whenever the
owner has a byte to read. It does say that a FIFO without a reader cannot be opened or written to.
"""

import sys

assert sys.platform != "win32"  # mypy reads no further on other systems.

# ruff: noqa: E402
import os
import time
from collections.abc import Collection, Sequence
from math import inf

from goldchase.room.posix import notifier
from goldchase.terminal.waiting import readable

_LOOK_SECONDS = 0.2


class Notifier(notifier.Notifier):
    """Looks for deaths whenever it wakes, and wakes five times a second if it follows anyone."""

    def close(self) -> None:
        self.notify()
        super().close()

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        end = time.monotonic() + (inf if timeout is None else timeout)
        fds = [*sources] if self._own is None else [*sources, self._own]
        while True:
            nap = min(max(end - time.monotonic(), 0), _LOOK_SECONDS if self._tokens else inf)
            ready = readable(fds, None if nap == inf else nap)
            if self._own in ready:
                os.read(self._own, 65536)
            gone = [fd for fd in self._tokens if self._is_gone(fd)]
            for fd in gone:
                self._mark_dead(fd)
            if ready or gone or time.monotonic() >= end:
                return ready

    def _is_gone(self, fd: int) -> bool:
        if notifier.is_alive(self._key, self._tokens[fd]):
            return False
        try:
            os.write(fd, b"!")  # It may only have lost its name, to whatever cleans /tmp.
        except OSError as error:
            return isinstance(error, BrokenPipeError)
        return False
