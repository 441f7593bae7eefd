"""What the grader's machine must supply. When it does not, no game is to blame."""

import fcntl
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

SHM = Path("/dev/shm")
MEGABYTE = 1 << 20
FILE_MEGABYTES = 64  # the most that a game may write to one file
LEAST_FREE_MEGABYTES = 8
LEAST_DESCRIPTORS = 128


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
        ("RLIMIT_MSGQUEUE", "-q", 0, ""),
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


def most_workers() -> int:
    """The harness keeps a descriptor open for each."""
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


def require_room_to_play() -> None:
    """See that a game outside the sandbox has space for its folder and its shared memory."""
    require_space(Path(tempfile.gettempdir()))
    if SHM.is_dir():
        require_space(SHM)


def require_execution(folder: Path) -> None:
    if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise MachineError(f"no program may run from {folder} (noexec); set TMPDIR to another")


def _way_out(folder: Path) -> str:
    return "make room there" + ("" if folder == SHM else ", or set TMPDIR to another folder")


@cache
def _turnstile(pid: int) -> tuple[int, list[object]]:
    """The descriptor that this process locks, and one item for each turn that it is taking."""
    return os.open(SHM, os.O_RDONLY), []


@contextmanager
def taking_turns() -> Iterator[None]:
    """Wait until no other process on this machine is in such a block."""
    descriptor, turns = _turnstile(os.getpid())
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    turns.append(None)
    try:
        yield
    finally:
        turns.pop()
        if not turns:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
