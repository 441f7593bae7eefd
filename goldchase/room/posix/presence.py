"""A sign that a person is in a room, which outlasts the deletion of all the room's files.

systemd deletes a user's shared memory when they log out, even under a running game. So on Linux
each person also holds a read lock on one byte of the folder /dev/shm itself, at an offset that
stands for the user and the room. The kernel drops that lock when the process ends.
"""

import os
import struct
import sys

assert sys.platform != "win32"  # mypy reads no further on Windows.

# ruff: noqa: E402
import fcntl

_FLOCK = struct.Struct("hhqqi4x")  # Linux's struct flock: type, whence, start, length and pid.


def hold(folder: str, key: str) -> int | None:
    """Put up the sign. Returns the descriptor that holds it, or None if that cannot be done."""
    if sys.platform == "linux":
        fd = os.open(folder, os.O_RDONLY)
        try:
            fcntl.fcntl(fd, fcntl.F_OFD_SETLK, _request(fcntl.F_RDLCK, key))
        except OSError:  # Not every sandbox has such locks.
            os.close(fd)
        else:
            return fd
    return None


def is_held(folder: str, key: str) -> bool:
    """Whether any process has the sign up."""
    if sys.platform == "linux":
        fd = os.open(folder, os.O_RDONLY)
        try:
            answer = fcntl.fcntl(fd, fcntl.F_OFD_GETLK, _request(fcntl.F_WRLCK, key))
            return bool(_FLOCK.unpack(answer)[0] != fcntl.F_UNLCK)
        except OSError:
            pass
        finally:
            os.close(fd)
    return False


def _request(kind: int, key: str) -> bytes:
    offset = os.geteuid() % 2**30 << 32 | int(key, 16)
    return _FLOCK.pack(kind, os.SEEK_SET, offset, 1, 0)
