"""The store's file, which several games may use at once.

It is only ever replaced whole, by renaming a new file over it, so a kill at any moment leaves the
old contents or the new. A game that changes it reads, changes and writes under one lock, so none
undoes what another has done. Each write also leaves a backup, in case something else damages the
file.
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
        self._backup = f"{self.path}.backup"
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
            return encoding.decode(_bytes_of(self.path))
        except FileNotFoundError:
            return Contents()

    def read_backup(self) -> Contents | None:
        """None if there is no backup that can be used."""
        try:
            return encoding.decode(_bytes_of(self._backup))
        except (OSError, encoding.Damaged, encoding.Newer):
            return None

    def write(self, contents: Contents) -> None:
        data = encoding.encode(contents)
        path = os.path.realpath(self.path)  # If it is a link, it stays one.
        with open(f"{path}.new", "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(f"{path}.new", path)
        with suppress(OSError), open(self._backup, "wb") as file:  # The game is saved already.
            file.write(data)

    def keep_damaged(self) -> str:
        """Copy the file to a name of its own, unless that has been done, and return the name."""
        data = _bytes_of(self.path)
        names = (f"{self.path}.damaged-{number}" for number in count(1))
        name = next(name for name in names if not os.path.exists(name) or _bytes_of(name) == data)
        with open(name, "wb") as file:
            file.write(data)
        return name


def _bytes_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
