"""Waiting for input on file descriptors, on POSIX systems."""

import errno
import os
import select
import sys
from collections.abc import Sequence

assert sys.platform != "win32"  # mypy reads no further on Windows.


def readable(fds: Sequence[int], timeout: float | None) -> list[int]:
    """Sleep until any of `fds` has input or has lost its other end, and return those that have."""
    try:
        return select.select(fds, (), (), timeout)[0]
    except ValueError:  # `select` takes no descriptor from 1024 up.
        if sys.platform != "linux":  # On macOS, `poll` does not work on a terminal.
            raise OSError(errno.EMFILE, os.strerror(errno.EMFILE)) from None
    poller = select.poll()
    for fd in fds:
        poller.register(fd, select.POLLIN)
    return [fd for fd, _ in poller.poll(None if timeout is None else 1000 * timeout)]
