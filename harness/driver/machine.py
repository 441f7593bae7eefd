"""What the grader's machine must supply. When it does not, no game is to blame."""

import fcntl
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SHM = Path("/dev/shm")
MEGABYTE = 1 << 20
FILE_MEGABYTES = 64  # the most that a game may write to one file
LEAST_FREE_MEGABYTES = 8
LEAST_DESCRIPTORS = 128
LEAST_PROCESSES = 128
LEAST_CPU_SECONDS = 120
STACK_MEGABYTES = 8  # the usual size


class MachineError(Exception):
    """The machine cannot run the game as it should. The message names the cause."""


class Shortage(MachineError):
    """The machine ran out of something that may be free again once fewer games are running."""


def require_limits(megabytes: int) -> None:
    """Lift this process's own limits as far as allowed, and see that a game can work within them.

    `megabytes` is the memory that each player has been promised.
    """
    needs = [
        ("RLIMIT_NOFILE", "-n", LEAST_DESCRIPTORS, f"{LEAST_DESCRIPTORS} open files"),
        ("RLIMIT_FSIZE", "-f", FILE_MEGABYTES * MEGABYTE, f"files of {FILE_MEGABYTES} MB"),
        ("RLIMIT_DATA", "-d", megabytes * MEGABYTE, f"{megabytes} MB of data"),
        ("RLIMIT_AS", "-v", 2 * megabytes * MEGABYTE, f"{2 * megabytes} MB of address space"),
        ("RLIMIT_NPROC", "-u", LEAST_PROCESSES, f"{LEAST_PROCESSES} processes"),
        ("RLIMIT_CPU", "-t", LEAST_CPU_SECONDS, f"{LEAST_CPU_SECONDS} s of CPU time"),
        ("RLIMIT_MSGQUEUE", "-q", 0, ""),  # Only lifted, since many games have no queues.
    ]
    for name, option, least, what in needs:
        if (which := getattr(resource, name, None)) is None:
            continue
        soft, hard = resource.getrlimit(which)
        # The least comes first, since macOS refuses to allow any number of open files.
        for wanted in [least, hard] if 0 <= soft < least else [hard]:
            with suppress(ValueError, OSError):
                resource.setrlimit(which, (wanted, hard))
        if 0 <= resource.getrlimit(which)[0] < least:
            raise MachineError(f"a game needs {what}, which `ulimit {option}` forbids; raise it")
    # Each game is given the usual stack. This process's own stays as it is.
    if 0 <= resource.getrlimit(resource.RLIMIT_STACK)[1] < STACK_MEGABYTES * MEGABYTE:
        raise MachineError(
            f"a game needs a stack of {STACK_MEGABYTES} MB, which `ulimit -s` forbids; raise it"
        )


def most_workers() -> int:
    """How many workers the limit on open files allows. The harness has a pipe to each."""
    descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if descriptors == resource.RLIM_INFINITY else descriptors // 2


def require_space(folder: Path, megabytes: int = LEAST_FREE_MEGABYTES) -> None:
    """See that a file can be made in this folder, with this much space to spare."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"\0")
        usage = shutil.disk_usage(folder)
    except OSError as error:
        raise Shortage(f"cannot write in {folder}: {error.strerror}; {_way_out(folder)}") from None
    if usage.total and usage.free < megabytes * MEGABYTE:  # A total of 0 means no limit.
        raise Shortage(f"{folder} has less than {megabytes} MB free; {_way_out(folder)}")


def require_space_to_play() -> None:
    """See that a game outside the sandbox has space for its folder and its shared memory."""
    require_space(Path(tempfile.gettempdir()))
    if SHM.is_dir():
        require_space(SHM)


def require_execution(folder: Path) -> None:
    if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise MachineError(f"no program may run from {folder} (noexec); set TMPDIR to another")


def _way_out(folder: Path) -> str:
    return "make room there" + ("" if folder == SHM else ", or set TMPDIR to another folder")


@dataclass
class _Lock:
    descriptor: int
    holders: int = 0


@cache
def _lock_of(pid: int) -> _Lock:
    """Each process opens its own, since a descriptor from its parent would share the lock."""
    return _Lock(os.open(SHM, os.O_RDONLY))


@contextmanager
def taking_turns() -> Iterator[None]:
    """Wait until no other process on this machine is in such a block."""
    lock = _lock_of(os.getpid())
    fcntl.flock(lock.descriptor, fcntl.LOCK_EX)
    lock.holders += 1
    try:
        yield
    finally:
        lock.holders -= 1
        if not lock.holders:
            fcntl.flock(lock.descriptor, fcntl.LOCK_UN)
