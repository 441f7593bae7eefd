"""A room's segment and semaphore, and the lock that is made of them.

A dead process keeps a semaphore but loses a `flock`. So the semaphore is only ever held
under a shared `flock` on the room's lock file. On Linux that is the segment itself.

- Whoever gets the exclusive `flock` knows that nobody alive holds the semaphore. If it is taken
  all the same, its holder died.
- Objects are made and removed only under the exclusive `flock`, and the lock file goes last. So
  under either `flock`, on a lock file that is still linked, the room's names mean its own objects.
- Nothing here waits. A caller that is turned away holds nothing, and tries again.
"""

import sys

# ruff: noqa: E402
assert sys.platform != "win32"  # mypy reads no further on other systems.

import os
import stat
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from fcntl import LOCK_EX, LOCK_NB, LOCK_SH, LOCK_UN, flock
from mmap import mmap

import posix_ipc

from goldchase.errors import Refused
from goldchase.room import interface
from goldchase.room.posix import notifier, presence
from goldchase.room.segment import Damaged

_LINUX = sys.platform == "linux"
_YOUNG_SECONDS = 60


def remove_abandoned() -> None:
    """Remove this user's rooms whose players were all killed, and so could not clean up.

    A young room is left alone, so as not to get in the way of whoever is starting it.
    """
    for key in notifier.all_rooms():
        with closing(Connection(key)) as connection, suppress(Refused, OSError):
            if time.time() - os.lstat(connection.lock_path).st_mtime > _YOUNG_SECONDS:
                connection.unlink_if_abandoned()


class Connection(interface.Connection):
    """A `posix_ipc` segment and semaphore."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self._name = "/" + notifier.stem(key)
        self.lock_path = notifier.FOLDER + self._name
        self._lock_file = self._segment = -1
        self._semaphore: posix_ipc.Semaphore = None
        self._memory: mmap | None = None
        self._size = 0

    @property
    def objects(self) -> list[tuple[str, str]]:
        lock_file = [] if _LINUX else [("file", self.lock_path)]
        return [("shm", self._name), ("sem", self._name), *lock_file]

    def attach(self) -> mmap | None:
        with self._explaining():
            if not (notifier.has_person(self._key) and self._open_and_flock(LOCK_SH, create=False)):
                return None
            try:
                if not notifier.has_person(self._key):
                    return None
                self._segment = os.dup(self._lock_file) if _LINUX else self._open_segment(0)
                if _LINUX:
                    self._check_private(os.stat(f"{notifier.FOLDER}/sem.{self._name[1:]}"))
                self._semaphore = posix_ipc.Semaphore(self._name)
                self._size = os.fstat(self._segment).st_size
                self._memory = mmap(self._segment, self._size)
            except (posix_ipc.ExistentialError, FileNotFoundError, ValueError):
                raise Damaged from None
            finally:
                flock(self._lock_file, LOCK_UN)
            return self._memory

    def claim(self) -> bool:
        with self._explaining():
            if not self._open_and_flock(LOCK_EX, create=True):
                return False
            if notifier.has_person(self._key):
                flock(self._lock_file, LOCK_UN)
                return False
            if os.fstat(self._lock_file).st_size:  # A dead room, which its bots may have mapped.
                self._remove()
                return False
            return True

    def create(self, size: int) -> mmap:
        with self._explaining():
            self._remove_contents()
            self._semaphore = posix_ipc.Semaphore(self._name, posix_ipc.O_CREX, 0o600, 1)
            if _LINUX:
                self._segment = os.dup(self._lock_file)
            else:
                os.write(self._lock_file, b"\n")
                self._segment = self._open_segment(posix_ipc.O_CREX)
            self._resize(size)
            self._size, self._memory = size, mmap(self._segment, size)
            return self._memory

    def publish(self) -> None:
        flock(self._lock_file, LOCK_UN)

    def try_lock(self) -> bool:
        for mode in (LOCK_SH, LOCK_EX):
            if not self._try_flock(mode):
                return False
            try:
                self._semaphore.acquire(0)
            except posix_ipc.BusyError:
                if mode == LOCK_SH:
                    flock(self._lock_file, LOCK_UN)
                    continue
                self.holder_died = True
            break
        return True

    def is_truncated(self) -> bool:
        return _LINUX and os.lseek(self._segment, 0, os.SEEK_END) < self._size

    def restore_size(self) -> None:
        with self._explaining():
            self._resize(self._size)

    def was_deleted(self) -> bool:
        return presence.is_held(notifier.FOLDER, self._key) and not notifier.has_person(self._key)

    def unlock(self) -> None:
        self.holder_died = False
        self._semaphore.release()
        flock(self._lock_file, LOCK_UN)

    def try_unlink(self) -> bool:
        if self._lock_file < 0 or not self._is_linked() or notifier.has_person(self._key):
            return True
        if not self._try_flock(LOCK_EX):
            return False
        if self._is_linked() and not notifier.has_person(self._key):
            self._remove()
        flock(self._lock_file, LOCK_UN)
        return True

    def unlink_if_abandoned(self) -> None:
        """Like `try_unlink`, for a room that we have not entered."""
        if notifier.has_person(self._key) or self.was_deleted():
            return
        with self._explaining():
            if self._open_and_flock(LOCK_EX, create=False):
                self.try_unlink()

    def close(self) -> None:
        for handle in (self._memory, self._semaphore):
            if handle is not None:
                handle.close()
        for fd in (self._segment, self._lock_file):
            if fd >= 0:
                os.close(fd)
        self._memory = self._semaphore = None
        self._lock_file = self._segment = -1

    def _open_and_flock(self, mode: int, create: bool) -> bool:
        """Open the lock file afresh and flock it. It may be unlinked between the two."""
        self.close()
        flags = os.O_CREAT if create else 0
        try:
            if _LINUX:
                self._lock_file = self._open_segment(flags)
            else:
                fd = os.open(self.lock_path, flags | os.O_RDWR | os.O_NOFOLLOW, 0o600)
                self._lock_file = self._private(fd)
        except (posix_ipc.ExistentialError, FileNotFoundError):
            if create:
                raise
            return False
        if self._try_flock(mode) and self._is_linked():
            return True
        flock(self._lock_file, LOCK_UN)
        return False

    def _try_flock(self, mode: int) -> bool:
        try:
            flock(self._lock_file, mode | LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _is_linked(self) -> bool:
        return os.fstat(self._lock_file).st_nlink > 0

    def _open_segment(self, flags: int) -> int:
        return self._private(posix_ipc.SharedMemory(self._name, flags, 0o600).fd)

    def _private(self, fd: int) -> int:
        try:
            self._check_private(os.fstat(fd))
        except Refused:
            os.close(fd)
            raise
        return fd

    def _check_private(self, found: os.stat_result) -> None:
        if found.st_uid != os.geteuid() or found.st_mode & 0o077 or stat.S_ISFIFO(found.st_mode):
            raise self._not_ours()

    def _not_ours(self) -> Refused:
        return Refused(
            f"something named {self._name[1:]} in {notifier.FOLDER} is another user's, or is not "
            "private; have it removed, or choose another room with --room NAME"
        )

    def _resize(self, size: int) -> None:
        if sys.platform == "linux" and _LINUX:  # mypy understands only the first of these.
            os.posix_fallocate(self._segment, 0, size)  # Or a full disk would be a SIGBUS later.
        else:
            os.ftruncate(self._segment, size)

    def _remove_contents(self) -> None:
        with suppress(posix_ipc.ExistentialError):
            posix_ipc.unlink_semaphore(self._name)
        if not _LINUX:
            with suppress(posix_ipc.ExistentialError):
                posix_ipc.unlink_shared_memory(self._name)
        notifier.unlink_all(self._key)

    def _remove(self) -> None:
        # Another user's semaphore is not ours to remove.
        with suppress(posix_ipc.PermissionsError):
            self._remove_contents()
        with suppress(FileNotFoundError):
            os.unlink(self.lock_path)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (posix_ipc.PermissionsError, PermissionError):
            raise self._not_ours() from None
        except (posix_ipc.Error, OSError, ValueError, MemoryError) as error:
            cause = getattr(error, "strerror", None) or error
            raise Refused(
                f"cannot set up the room's shared memory, {self._name[1:]} ({cause}); see that "
                f"{notifier.FOLDER} has free space, or choose another room with --room NAME"
            ) from None
