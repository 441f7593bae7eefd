"""Linux's settings for one process: whom it acts as, and what happens when its parent ends."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from harness.driver.signals import uninterrupted

PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 2, 36
LIBC = ctypes.CDLL(None, use_errno=True)


class User(NamedTuple):
    uid: int
    gid: int


def when_orphaned(number: int) -> None:
    """On Linux, have this signal sent to this process when its parent ends, however it does."""
    if sys.platform == "linux":
        LIBC.prctl(PR_SET_PDEATHSIG, number, 0, 0, 0)


def adopt_orphans() -> None:
    """On Linux, become the parent of whatever this process's children abandon."""
    if sys.platform == "linux":
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


@contextmanager
def acting_as(user: User) -> Iterator[None]:
    """Have another user's rights for a moment. Only root can."""
    orphan_signal, own = ctypes.c_int(), User(os.geteuid(), os.getegid())
    with uninterrupted():
        LIBC.prctl(PR_GET_PDEATHSIG, ctypes.byref(orphan_signal), 0, 0, 0)
        try:
            os.setegid(user.gid)
            os.seteuid(user.uid)
            yield
        finally:
            os.seteuid(own.uid)
            os.setegid(own.gid)
            when_orphaned(orphan_signal.value)  # Linux forgets it at each change of user.
