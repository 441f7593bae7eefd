"""Child processes: starting them within limits, waiting with a deadline, and ending them."""

import ctypes
import fcntl
import mmap
import os
import platform
import re
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from harness.driver.signals import INTERRUPTS, uninterrupted
from harness.spec.text import printable

FILE_MEGABYTES = 64
SPARE_TASKS = 1000
FIRST_PASSED_FD = 3
PR_SET_CHILD_SUBREAPER = 36


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition comes true in time."""
    deadline = time.monotonic() + seconds
    pause = 0.0001
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.01)
    return True


def _processes(file: str) -> Iterator[tuple[int, bytes]]:
    """Each process with the content of this file of its own. Nothing where there is no /proc."""
    with suppress(FileNotFoundError):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError), open(f"/proc/{pid}/{file}", "rb", buffering=0) as opened:
                yield int(pid), opened.read()


def marked(variable: str, value: str) -> list[int]:
    """The processes that inherited this setting, wherever they have gone since."""
    mark = f"{variable}={value}".encode()
    return [pid for pid, environment in _processes("environ") if mark in environment.split(b"\0")]


def resident_megabytes(pid: int) -> float:
    """Shared memory included, which no limit on a process covers."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_bytes().split()[1])
        return pages * mmap.PAGESIZE / (1 << 20)
    return 0


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """On Linux, inherit what this process's children abandon; at the end, kill and reap it all."""
    if platform.system() != "Linux":
        yield
        return
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        with uninterrupted(), suppress(ChildProcessError):
            wait_until(_kill_children, 10)


def _kill_children() -> None:
    """Raises ChildProcessError once there are none."""
    while os.waitpid(-1, os.WNOHANG)[0]:
        pass
    for pid, status in _processes("stat"):
        if int(status.rpartition(b")")[2].split()[1]) == os.getpid():
            os.kill(pid, signal.SIGKILL)


class Child:
    """A program in a session of its own, so that signals to its group reach nobody else.

    The descriptors in `passed` become its 3, 4 and so on; its stdout and stderr go to `log`.
    """

    def __init__(
        self,
        argv: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        log: Path,
        megabytes: int,
        passed: Sequence[int] = (),
    ) -> None:
        self.status: int | None = None  # negative for a signal
        self._grew_large = False
        self._log = log
        self._megabytes = megabytes
        self._group_lives = True
        self.pid: int = os.fork()
        if self.pid == 0:
            self._become(argv, folder, environment, passed)

    def _become(
        self, argv: Sequence[str], folder: Path, env: Mapping[str, str], passed: Sequence[int]
    ) -> NoReturn:
        try:
            os.setsid()
            log = os.open(self._log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            wanted = [os.open(os.devnull, os.O_RDONLY), log, log, *passed]
            # A source may sit on another's target, so all are lifted out of the way first.
            for target, fd in enumerate(
                [fcntl.fcntl(f, fcntl.F_DUPFD, len(wanted)) for f in wanted]
            ):
                os.dup2(fd, target)
            os.closerange(len(wanted), max(map(int, os.listdir("/dev/fd"))) + 1)
            os.chdir(folder)
            for number in {*INTERRUPTS, signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT}:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            self._set_limits()
            os.execvpe(argv[0], list(argv), env)
        except OSError as error:
            os.write(2, os.fsencode(f"cannot run {argv[0]}: {error.strerror}\n"))
        finally:
            os._exit(127)
        raise AssertionError("unreachable")

    def _set_limits(self) -> None:
        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: FILE_MEGABYTES << 20}
        if self._megabytes:
            limits[resource.RLIMIT_DATA] = self._megabytes << 20
        with suppress(OSError):
            tasks = Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2]
            limits[resource.RLIMIT_NPROC] = int(tasks) * 2 + SPARE_TASKS
        for which, limit in limits.items():
            with suppress(ValueError, OSError):  # a lower limit is already in force
                resource.setrlimit(which, (limit, limit))

    def ended(self) -> bool:
        if self.status is None:
            with uninterrupted():
                pid, status, usage = os.wait4(self.pid, os.WNOHANG)
                if pid:
                    self.status = os.waitstatus_to_exitcode(status)
                    # A child's peak includes what this process held when it forked.
                    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
                    self._grew_large = usage.ru_maxrss > max(own * 1.1, self._megabytes * unit / 2)
                    self.signal_group(0)
        return self.status is not None

    def signal(self, number: int) -> None:
        if not self.ended():
            os.kill(self.pid, number)

    def signal_group(self, number: int) -> None:
        # Once the group has been seen empty, its number may be anybody's.
        if self._group_lives:
            try:
                os.killpg(self.pid, number)
            except (ProcessLookupError, PermissionError):
                self._group_lives = self.status is None

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.signal_group(signal.SIGKILL)
        wait_until(self.ended, 10)

    def output(self, size: int = 1000, *, first: bool = False) -> str:
        """The last, or the first, of what it printed."""
        with suppress(OSError), self._log.open("rb") as file:
            file.seek(0 if first else max(0, file.seek(0, os.SEEK_END) - size))
            return printable(file.read(size).decode(errors="replace")).strip()
        return ""

    def crash(self) -> str | None:
        """How it died, if it has ended and that was no ordinary exit."""
        if not self.status:
            return None
        if self.status == -signal.SIGXFSZ or "File too large" in self.output():
            return f"wrote more than {FILE_MEGABYTES} MB to its output or to a file"
        if re.search("bad_alloc|MemoryError", self.output()) or (
            self.status < 0 and self._megabytes and self._grew_large
        ):
            return f"ran out of memory (the limit is {self._megabytes} MB)"
        if self.status < 0:
            return f"crashed ({signal.strsignal(-self.status)}, signal {-self.status})"
        if "Traceback (most recent call last)" in self.output(20_000):
            return "crashed with an uncaught exception"
        return None
