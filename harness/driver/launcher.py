"""An open sandbox. The harness has programs started in it by its first process, launcher.cpp.

Each message on the socket between the two is four integers: its kind, a pid, a number, and a size.

    START   to the launcher; `number` arguments and the environment follow, with the descriptors
    SIGNAL  to the launcher; it calls kill(pid, number)
    CLEAR   to the launcher; it kills every other process, and counts the System V objects
    SKIP    to the launcher; it uses up `number` pids
    ANSWER  to each of those; for a START it has the new pid, and an errno as its number
    ENDED   whenever a process has; the number is its wait status, and the size its peak in KB

The launcher begins with an ANSWER that brings a descriptor for the sandbox's root folder. Through
that the harness sees the sandbox's own /proc, /dev/shm and /dev/mqueue.
"""

import errno
import os
import select
import signal
import socket
import struct
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harness.driver import objects, procfs
from harness.driver.host import PLAIN_ENVIRONMENT, Child, Host, limits, standard_input
from harness.driver.machine import SHM, MachineError, Shortage
from harness.driver.procfs import Process
from harness.driver.rights import User
from harness.driver.signals import uninterrupted
from harness.spec.protocol import Object

SOURCE = Path(__file__).with_suffix(".cpp")
QUEUES = Path("/dev/mqueue")
PLACES = {"shm": f"{SHM}/", "sem": f"{SHM}/sem.", "mq": f"{QUEUES}/"}
MESSAGE = struct.Struct("=4i")
START, SIGNAL, CLEAR, SKIP, ANSWER, ENDED = range(6)
LAUNCHER_PID = 1


class Sandboxed(Host):
    """`command` is the bwrap command that runs the launcher, less the launcher's arguments.

    `scratch` has the folders in memory that it mounts. `close` hands a sandbox that is as good as
    new to `keep`, and destroys any other.
    """

    sealed = True

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        scratch: Sequence[Path],
        user: User | None,
        megabytes: int,
        keep: Callable[["Sandboxed"], None],
    ) -> None:
        self.folder, self.user, self._megabytes, self._keep = folder, user, megabytes, keep
        self._children: list[SandboxedChild] = []
        numbers = [*(user or (0, 0)), *(n for pair in limits(megabytes).items() for n in pair)]
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._bwrap = subprocess.Popen(
                [*command, *map(str, numbers)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={},
                start_new_session=True,
            )
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)
        received = socket.recv_fds(self._socket, MESSAGE.size, 1)[1]
        if not received:
            self._socket.close()
            complaint = self._bwrap.communicate()[1].decode(errors="replace").strip()
            raise Shortage(complaint or f"bwrap ended with status {self._bwrap.returncode}")
        self._root = received[0]
        self._root_path = f"/proc/self/fd/{self._root}"
        os.set_inheritable(self._root, False)
        self._proc = self.reach("/proc")
        self._scratch = [self.reach(path) for path in [QUEUES, *scratch]]
        self._as_new = self._tidy()

    def start(
        self,
        argv: Sequence[str],
        environment: Mapping[str, str],
        passed: Sequence[int] = (),
        typed: str = "",
    ) -> Child:
        environment = {**PLAIN_ENVIRONMENT, "HOME": str(self.folder), **environment}
        words = [*argv, *(f"{name}={value}" for name, value in environment.items())]
        request = MESSAGE.pack(START, 0, len(argv), 0) + os.fsencode("\0".join(words)) + b"\0"
        self._children.append(child := SandboxedChild(self, self._megabytes))
        with standard_input(typed) as stdin:
            child.pid, error = self._ask(request, [stdin.fileno(), child.log, child.log, *passed])
        if error:
            kind = Shortage if error in (errno.EAGAIN, errno.ENOMEM) else MachineError
            raise kind(f"cannot run {argv[0]}: {os.strerror(error)}")
        return child

    def kill(self, pid: int, number: int) -> None:
        with uninterrupted():
            self._ask(MESSAGE.pack(SIGNAL, pid, number, 0))

    def skip_pids(self, count: int) -> None:
        self._ask(MESSAGE.pack(SKIP, 0, count, 0))

    def _ask(self, request: bytes, descriptors: Sequence[int] = ()) -> tuple[int, int]:
        """The caller must be uninterrupted, or the answer might be taken for the next one's."""
        socket.send_fds(self._socket, [request], descriptors)
        while not (answer := self._receive()):
            pass
        return answer

    def listen(self, seconds: float = 0) -> None:
        """Take note of the programs that have ended, waiting this long for one that does."""
        while self._poll.poll(seconds * 1000):
            self._receive()
            seconds = 0

    def _receive(self) -> tuple[int, int] | None:
        """Take one message. Returns its pid and number if it is an answer."""
        if not (message := self._socket.recv(MESSAGE.size)):
            raise Shortage("something outside has killed the sandbox")
        kind, pid, number, kilobytes = MESSAGE.unpack(message)
        if kind == ANSWER:
            return pid, number
        for child in self._children:
            if child.pid == pid and child.status is None:
                child.note_end(os.waitstatus_to_exitcode(number), kilobytes / 1024)
        return None

    def reach(self, path: str | Path) -> str:
        return f"{self._root_path}{path}"

    def process(self, pid: int) -> Process:
        return Process(pid, self._proc, self.user)

    def processes(self) -> list[Process]:
        return list(map(self.process, sorted(procfs.pids(self._proc) - {LAUNCHER_PID})))

    def exists(self, thing: Object) -> bool:
        path = thing.name if thing.kind == "file" else PLACES[thing.kind] + thing.name.lstrip("/")
        return os.path.lexists(self.reach(path))

    def made(self, used: set[Object]) -> set[Object]:
        return set(filter(self.exists, used))

    def listed(self) -> set[Object]:
        queues = {Object("mq", f"/{name}") for name in os.listdir(self.reach(QUEUES))}
        return queues | set(objects.listed(self.reach(SHM)).values())

    def close(self, used: set[Object]) -> None:
        is_as_new = False
        try:
            with suppress(OSError):
                _, system_v_objects = self._ask(MESSAGE.pack(CLEAR, 0, 0, 0))
                is_as_new = self._tidy() == self._as_new and not system_v_objects
        finally:
            while self._children:
                child = self._children.pop()
                if child.status is None:
                    child.note_end(-signal.SIGKILL, 0)
                child.close()
            if is_as_new:
                self._keep(self)
            else:
                self.destroy()

    def _tidy(self) -> object:
        """Remove the files. Returns what else a game may have changed: folders and traffic counts.

        A port that has carried traffic stays taken for a minute after its process has ended. Queues
        are among the files: left to Linux, they would go on counting against the user for a while.
        """
        folders = []
        for folder in self._scratch:
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    os.unlink(entry)
        modes = [os.stat(folder).st_mode for folder in self._scratch]
        return folders, modes, self.process(LAUNCHER_PID).read("net/dev")

    def destroy(self) -> None:
        self._socket.close()
        os.close(self._root)
        self._bwrap.communicate()


class SandboxedChild(Child):
    pid = 0

    def __init__(self, host: Sandboxed, megabytes: int) -> None:
        super().__init__(megabytes)
        self._host = host

    def note_end(self, status: int, peak_megabytes: float) -> None:
        self.status, self._peak_megabytes = status, peak_megabytes

    def ended(self) -> bool:
        return self.wait(0)

    def wait(self, seconds: float) -> bool:
        if self.status is None:
            self._host.listen(seconds)
        return self.status is not None

    def signal_group(self, number: int) -> None:
        if not self.closed:  # Once it is closed, the sandbox may be another room's.
            self._host.kill(-self.pid, number)
