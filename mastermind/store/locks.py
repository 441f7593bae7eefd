"""Numbered locks between processes. Each is one byte of a lock file, which stays empty.

The system frees a process's locks however it ends, so a killed game leaves none behind.
"""

import os
import sys

if sys.platform == "win32":
    import msvcrt

    _TAKEN = OSError  # Windows says EACCES, but Wine leaves errno as it was.

    def _set(fd: int, number: int, locked: bool) -> None:
        os.lseek(fd, number, os.SEEK_SET)
        msvcrt.locking(fd, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)

    def _is_at(fd: int, path: str) -> bool:
        return True  # Windows neither deletes nor moves a file that is open.

else:
    import fcntl

    _TAKEN = (BlockingIOError, PermissionError)

    def _set(fd: int, number: int, locked: bool) -> None:
        fcntl.lockf(fd, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN, 1, number)

    def _is_at(fd: int, path: str) -> bool:
        return os.path.exists(path) and os.path.samestat(os.fstat(fd), os.stat(path))


class Locks:
    """The locks of one file, which is made when the first is wanted."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._fd: int | None = None
        self.held: set[int] = set()

    def acquire(self, number: int) -> bool:
        """Take a lock, unless another process has it. Raises OSError if there can be no locks."""
        return self._take(self._open(), number)

    def _take(self, fd: int, number: int) -> bool:
        if number not in self.held:
            try:
                _set(fd, number, True)
            except _TAKEN:
                return False
            self.held.add(number)
        return True

    def _open(self) -> int:
        """If the user has deleted or moved the file, the locks pass to a new one in its place."""
        if self._fd is not None and _is_at(self._fd, self._path):
            return self._fd
        held = self.held
        self.close()
        os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
        self._fd = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        for number in held:
            self._take(self._fd, number)
        return self._fd

    def release(self, number: int) -> None:
        if self._fd is not None:
            self.held.remove(number)
            _set(self._fd, number, False)

    def close(self) -> None:
        """Release them all."""
        if self._fd is not None:
            os.close(self._fd)
            self._fd, self.held = None, set()
