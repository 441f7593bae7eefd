"""The store's file, which several games may use at once.

It is only ever replaced whole, by renaming a new file over it, so a kill at any moment leaves the
old contents or the new. A game that changes it reads, changes and writes under one lock, so none
undoes what another has done.
"""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from mastermind.store import encoding
from mastermind.store.contents import Contents
from mastermind.store.locks import Locks

_FILE_LOCK = 0
"""The other numbers are the games' own."""
_PATIENCE = 2.0
"""The seconds to wait for that lock, whose holder may have been stopped."""


class File:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "games.json")
        self.locks = Locks(os.path.join(folder, "games.lock"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        deadline = time.monotonic() + _PATIENCE
        while not self.locks.acquire(_FILE_LOCK):
            if time.monotonic() > deadline:
                raise TimeoutError(errno.ETIMEDOUT, "Another Mastermind is holding the file")
            time.sleep(0.002)
        try:
            yield
        finally:
            self.locks.release(_FILE_LOCK)

    def peek(self) -> Contents:
        """`read`, for a caller that holds no lock. It makes no folder, nor writes to one."""
        with ExitStack() as stack:
            if os.path.exists(self.path):
                with suppress(OSError):  # The lock is for Windows, which replaces no open file.
                    stack.enter_context(self.locked())
            return self.read()

    def read(self) -> Contents:
        """Raises OSError, `encoding.Damaged` or `encoding.Newer`."""
        try:
            with open(self.path, "rb") as file:
                return encoding.decode(file.read())
        except FileNotFoundError:
            return Contents()

    def write(self, contents: Contents) -> None:
        path = os.path.realpath(self.path)  # If it is a link, it stays one.
        with open(f"{path}.new", "wb") as file:
            file.write(encoding.encode(contents))
            file.flush()
            os.fsync(file.fileno())
        os.replace(f"{path}.new", path)

    def set_aside(self) -> str:
        """Move the file to a name that is not in use, and return that."""
        names = (f"{self.path}.damaged-{number}" for number in count(1))
        name = next(name for name in names if not os.path.lexists(name))
        os.replace(self.path, name)
        return name
