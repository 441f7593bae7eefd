"""With this folder on PYTHONPATH, each Python process on Linux has the limits of macOS.

The room's back end is told that it is on macOS, and the system calls refuse what macOS refuses.
What would hang there, or is not known to work, raises `Forbidden`, which the game does not catch.
"""

import errno
import fcntl
import os
import select
import stat
import sys
from importlib.machinery import SourceFileLoader

import posix_ipc

PAGE, LONGEST_NAME = 16384, 30


class Forbidden(BaseException):
    pass


def is_segment(fd):
    return isinstance(fd, int) and os.readlink(f"/proc/self/fd/{fd}").startswith("/dev/shm/")


def fail(number):
    raise OSError(number, os.strerror(number))


def not_on_segments(function, number):
    def limited(fd, *arguments):
        return fail(number) if is_segment(fd) else function(fd, *arguments)

    return limited


def short(name):
    if len(name) > LONGEST_NAME:
        raise ValueError("The name is too long")
    return name


def ftruncate(fd, size, real=os.ftruncate):
    if not is_segment(fd):
        return real(fd, size)
    return fail(errno.EINVAL) if os.fstat(fd).st_size else real(fd, size + -size % PAGE)


@staticmethod  # Like the built-in, it must not bind when a class takes it up.
def no_writing_ends(readers, *others, real=select.select):
    for fd in readers:
        is_fifo = isinstance(fd, int) and stat.S_ISFIFO(os.fstat(fd).st_mode)
        if is_fifo and fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY:
            raise Forbidden("a FIFO's writing end in the read set")
    return real(readers, *others)


class Semaphore(posix_ipc.Semaphore):
    def __init__(self, name, *arguments):
        super().__init__(short(name), *arguments)

    def acquire(self, timeout=None):
        if timeout:
            raise Forbidden("a timed wait")
        super().acquire(timeout)

    @property
    def value(self):
        raise Forbidden("a semaphore's value")


class SharedMemory(posix_ipc.SharedMemory):
    def __init__(self, name, flags=0, mode=0o600, size=0):
        super().__init__(short(name), flags, mode)
        if size:
            ftruncate(self.fd, size)


def exec_module(loader, module, real=SourceFileLoader.exec_module):
    """Only the back end sees the other name: the standard library would trip over it."""
    if not module.__name__.startswith("goldchase.room.posix"):
        return real(loader, module)
    before, sys.platform = sys.platform, "darwin"
    try:
        return real(loader, module)
    finally:
        sys.platform = before


fcntl.flock = not_on_segments(fcntl.flock, errno.ENOTSUP)
os.lseek = not_on_segments(os.lseek, errno.ESPIPE)
os.read = not_on_segments(os.read, errno.ENXIO)
os.write = not_on_segments(os.write, errno.ENXIO)
os.ftruncate, select.select = ftruncate, no_writing_ends
posix_ipc.Semaphore, posix_ipc.SharedMemory = Semaphore, SharedMemory
SourceFileLoader.exec_module = exec_module
del posix_ipc.MessageQueue, os.posix_fallocate, select.poll, select.epoll
vars(os).pop("pidfd_open", None)
