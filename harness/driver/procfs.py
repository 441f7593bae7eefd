"""What /proc tells of a process. Where there is none, as on macOS, each answer is "unknown"."""

import mmap
import os
import platform
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from harness.driver.rights import User, acting_as

T = TypeVar("T")
EXISTS = os.path.exists("/proc/self")

# The system calls in which a thread can sleep until another wakes it, by their numbers on x86-64
# and on AArch64. Last comes the place of the argument that holds a time limit, if there is one.
WAITS = {
    "read": (0, 63, None),
    "write": (1, 64, None),
    "readv": (19, 65, None),
    "writev": (20, 66, None),
    "openat": (257, 56, None),
    "flock": (73, 32, None),
    "fcntl": (72, 25, None),
    "pause": (34, None, None),
    "rt_sigsuspend": (130, 133, None),
    "wait4": (61, 260, None),
    "waitid": (247, 95, None),
    "accept": (43, 202, None),
    "accept4": (288, 242, None),
    "recvfrom": (45, 207, None),
    "recvmsg": (47, 212, None),
    "semop": (65, 193, None),
    "msgrcv": (70, 188, None),
    "msgsnd": (69, 189, None),
    "futex": (202, 98, 3),
    "poll": (7, None, 2),
    "ppoll": (271, 73, 2),
    "select": (23, None, 4),
    "pselect6": (270, 72, 4),
    "semtimedop": (220, 192, 3),
    "mq_timedsend": (242, 182, 4),
    "mq_timedreceive": (243, 183, 4),
}
COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine())
WAIT_NAMES = {} if COLUMN is None else {row[COLUMN]: name for name, row in WAITS.items()}
ALARM_BIT = 1 << (signal.SIGALRM - 1)
PAGE = 4096
MINUS_ONE = 0xFFFFFFFF


class Thread(NamedTuple):
    id: int
    state: str  # R wants a CPU, D waits for a disk, S sleeps, T is stopped
    naps: int  # how many times it has gone to sleep
    takes_alarms: bool

    @property
    def is_busy(self) -> bool:
        return self.state in "RD"


class Process(NamedTuple):
    pid: int
    proc: str = "/proc"  # A sandbox has its own, and its own pids.
    owner: User | None = None  # if that is not the harness's own user

    def read(self, name: str) -> bytes:
        """One of its files; empty if it has gone, or is not ours to see."""
        return self._get(_read_file, name) or b""

    def _list(self, name: str) -> list[str]:
        return self._get(os.listdir, name) or []

    def _get(self, function: Callable[[str], T], name: str) -> T | None:
        path = f"{self.proc}/{self.pid}/{name}"
        try:
            return function(path)
        except (FileNotFoundError, ProcessLookupError):
            return None
        except PermissionError:
            # In a container even root may not look into another user's process, but its owner may.
            if self.owner:
                with acting_as(self.owner), suppress(OSError):
                    return function(path)
            return None

    def _statistic(self, *columns: int) -> int:
        """The sum of these columns of `stat`, numbered as in proc(5)."""
        fields = self.read("stat").rpartition(b")")[2].split()
        return sum(int(fields[column - 3]) for column in columns) if fields else 0

    def parent(self) -> int:
        return self._statistic(4)

    def session(self) -> int:
        return self._statistic(6)

    def cpu_seconds(self) -> float:
        """Its own, and those of the children that it has waited for."""
        return self._statistic(14, 15, 16, 17) / os.sysconf("SC_CLK_TCK")

    def resident_megabytes(self) -> float:
        """Shared memory included, which no limit on a process covers."""
        pages = self.read("statm").split()[1:2]
        return int(pages[0]) * mmap.PAGESIZE / (1 << 20) if pages else 0

    def user(self) -> int | None:
        uids = _field(self.read("status"), b"\nUid:\t").split()
        return int(uids[0]) if uids else None

    def inherited(self, variable: str, value: str) -> bool:
        return f"{variable}={value}".encode() in self.read("environ").split(b"\0")

    def mapped(self, prefix: str) -> set[int]:
        """The inodes of the mapped files whose paths begin so."""
        lines = self.read("maps").splitlines()
        return {int(line.split()[4]) for line in lines if f" {prefix}".encode() in line}

    def descriptors(self) -> dict[int, str]:
        """What each of its descriptors leads to, by number."""
        targets = {number: self._get(os.readlink, f"fd/{number}") for number in self._list("fd")}
        return {int(number): target for number, target in targets.items() if target}

    def inode_of(self, descriptor: int) -> int | None:
        status = self._get(os.stat, f"fd/{descriptor}")
        return status.st_ino if status else None

    def thread(self, thread_id: int) -> "Process":
        """One of its threads, which has the same files."""
        return Process(thread_id, f"{self.proc}/{self.pid}/task")

    def threads(self) -> list[Thread]:
        """Those that have not ended."""
        status = self.read("status")
        if b"\nThreads:\t1\n" in status:
            threads = [_thread(self.pid, status)]
        else:
            threads = [_thread(int(n), self.read(f"task/{n}/status")) for n in self._list("task")]
        return [thread for thread in threads if thread.state not in ("", "Z", "X")]

    def waits_without_limit(self, thread: Thread) -> bool:
        """Whether this sleeping thread's system call is sure to have no time limit."""
        number, *arguments = self.read(f"task/{thread.id}/syscall").split() or [b""]
        name = WAIT_NAMES.get(int(number)) if number.isdigit() else None
        if name is None:
            return False
        if (place := WAITS[name][2]) is None:
            return True
        limit = int(arguments[place], 16)
        return limit & MINUS_ONE == MINUS_ONE if name == "poll" else limit == 0


def _read_file(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        content = os.read(file, PAGE)
        # Linux gives out a long file in parts, each more than half a page.
        while len(content) > PAGE // 2 and (more := os.read(file, 16 * PAGE)):
            content += more
        return content
    finally:
        os.close(file)


def _thread(thread_id: int, status: bytes) -> Thread:
    return Thread(
        thread_id,
        _field(status, b"\nState:\t")[:1].decode(),
        int(_field(status, b"\nvoluntary_ctxt_switches:\t") or 0),
        bool(int(_field(status, b"\nSigCgt:\t") or "0", 16) & ALARM_BIT),
    )


def _field(status: bytes, heading: bytes) -> bytes:
    return status.partition(heading)[2].partition(b"\n")[0]


def pids(proc: str = "/proc") -> set[int]:
    try:
        return set(map(int, filter(str.isdigit, os.listdir(proc))))
    except FileNotFoundError:
        return set()


def seconds_starved() -> float:
    """How long this process has waited for a CPU in all."""
    fields = Process(os.getpid()).read("schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0
