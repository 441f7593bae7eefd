"""The interface to a place where programs run. `direct` and `sandbox` each supply one."""

import ctypes
import os
import re
import resource
import signal
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from harness.driver.machine import FILE_MEGABYTES, MEGABYTE, STACK_MEGABYTES
from harness.driver.procfs import Process
from harness.driver.rights import LIBC, User
from harness.spec.protocol import Object
from harness.spec.text import printable

FIRST_PASSED_FD = 3
MOST_DESCRIPTORS = 1024  # A daemon closes every one that it might have, so more would be slow.
MOST_PROCESSES = 64
SPARE_TASKS = 1000
KEPT_OUTPUT = 20_000  # bytes, which is enough for a traceback
PLAIN_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm"}


def limits(megabytes: int) -> dict[int, int]:
    """The resource limits for a program with this much memory, or with any amount for 0."""
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: FILE_MEGABYTES * MEGABYTE,
        resource.RLIMIT_NOFILE: MOST_DESCRIPTORS,
        # Each thread gets a stack of this size, which counts against the limit on memory.
        resource.RLIMIT_STACK: STACK_MEGABYTES * MEGABYTE,
    }
    if megabytes:
        wanted[resource.RLIMIT_DATA] = megabytes * MEGABYTE
    with suppress(FileNotFoundError):
        # This limit counts all of the user's threads, so it allows for those that exist.
        tasks = Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2]
        wanted[resource.RLIMIT_NPROC] = int(tasks) * 2 + SPARE_TASKS
    return wanted


def standard_input(typed: str) -> BinaryIO:
    """A file that gives this short text, and then ends."""
    if not typed:
        return open(os.devnull, "rb", buffering=0)
    reader, writer = os.pipe()
    with open(writer, "w") as pipe:
        pipe.write(typed)
    return open(reader, "rb", buffering=0)


def _memory_file() -> int:
    """`os.memfd_create`, which conda's Python lacks. The descriptor closes on exec."""
    close_on_exec = 1
    descriptor: int = LIBC.memfd_create(b"output", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class Child(ABC):
    """A program in a session of its own, so that signals to its group reach nobody else."""

    pid: int  # as its host numbers it

    def __init__(self, megabytes: int) -> None:
        self.status: int | None = None  # negative for a signal
        self._megabytes = megabytes
        self._peak_megabytes = 0.0
        self._last_output: bytes | None = None
        if sys.platform == "linux":  # In memory, so that a full disk makes no game fail.
            self.log = _memory_file()
        else:
            self.log, path = tempfile.mkstemp()
            os.unlink(path)

    @abstractmethod
    def ended(self) -> bool: ...

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """Whether it ends within this time."""

    @abstractmethod
    def signal_group(self, number: int) -> None:
        """Signal it and the children that stayed in its group, as a terminal would."""

    @property
    def closed(self) -> bool:
        return self._last_output is not None

    def close(self) -> None:
        """Close its log, and keep only the end of it."""
        if not self.closed:
            self._last_output = self._read(KEPT_OUTPUT, first=False)
            os.close(self.log)

    def _read(self, size: int, first: bool) -> bytes:
        if self._last_output is not None:
            return self._last_output[-size:]
        return os.pread(self.log, size, 0 if first else max(0, os.fstat(self.log).st_size - size))

    def output(self, size: int = 1000, *, first: bool = False) -> str:
        """The last, or the first, of what it printed."""
        return printable(self._read(size, first).decode(errors="replace")).strip()

    def excess(self) -> str | None:
        """The limit that it died of, if any."""
        if not self.status:
            return None
        if self.status == -signal.SIGXFSZ or "File too large" in self.output():
            return f"wrote more than {FILE_MEGABYTES} MB to its output or to a file"
        # A growing array is refused memory when it doubles, so its peak may be half the limit.
        grew_large = self.status < 0 and 0 < self._megabytes < self._peak_megabytes * 2
        if grew_large or re.search("bad_alloc|MemoryError", self.output()):
            return f"ran out of memory (the limit is {self._megabytes} MB)"
        return None

    def crash(self) -> str | None:
        """How it died, if it has ended and that was no ordinary exit."""
        if self.status and self.status < 0:
            return f"crashed ({signal.strsignal(-self.status)}, signal {-self.status})"
        if self.status and "Traceback (most recent call last)" in self.output(KEPT_OUTPUT):
            return "crashed with an uncaught exception"
        return None


class Host(ABC):
    """Some programs, a folder for them, and whatever they make. Closing it ends them all.

    Whoever opens or closes one, or starts a program on it, must do so `uninterrupted`.
    """

    folder: Path  # where the programs start, by the path that they use for it
    user: User | None  # whom they run as, if that is not the harness's own user
    sealed: bool  # whether nothing outside can have a part in what they do

    @abstractmethod
    def start(
        self,
        argv: Sequence[str],
        environment: Mapping[str, str],
        passed: Sequence[int] = (),
        typed: str = "",
    ) -> Child:
        """Start a program, with `passed` as its descriptors from 3 up, and `typed` as its input."""

    @abstractmethod
    def reach(self, path: str | Path) -> str:
        """The harness's path to a folder that the programs know by this one."""

    @abstractmethod
    def process(self, pid: int) -> Process: ...

    @abstractmethod
    def processes(self) -> list[Process]:
        """The programs and all that they have started. Some may have just ended."""

    @abstractmethod
    def exists(self, thing: Object) -> bool: ...

    @abstractmethod
    def made(self, used: set[Object]) -> set[Object]:
        """Those of these objects that exist, and did not before the host was opened."""

    @abstractmethod
    def listed(self) -> set[Object]:
        """The objects that are known to be the programs', though none of them may have said so."""

    @abstractmethod
    def close(self, used: set[Object]) -> None:
        """Kill every process and remove what they made, given the objects that they used."""


def put_file(host: Host, name: str, content: bytes | None, mode: int = 0o644) -> None:
    """Write a file in the host's folder, or remove it if there is no content.

    It follows no link, since the game may have made one that leads to the grader's own files.
    """
    with ExitStack() as opened:

        def enter(path: str, flags: int, within: int | None) -> int:
            descriptor = os.open(path, flags | os.O_NOFOLLOW, mode, dir_fd=within)
            opened.callback(os.close, descriptor)
            return descriptor

        above, own = os.path.split(host.folder)  # The game may change both of these.
        folder = enter(own, os.O_DIRECTORY, enter(host.reach(above), os.O_DIRECTORY, None))
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=folder)
        if content is not None:
            made = enter(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, folder)
            if host.user:
                os.fchown(made, *host.user)
            with open(made, "wb", closefd=False) as file:
                file.write(content)
