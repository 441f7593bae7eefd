"""An open sandbox. The harness has programs started in it by its first process, launcher.cpp.

Each message on the socket between the two is four integers: its kind, a pid, a number, and a size.

    START   to the launcher; `number` arguments and the environment follow, with the descriptors
    SIGNAL  to the launcher; it calls kill(pid, number)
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
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harness.driver import objects, procfs
from harness.driver.host import PLAIN_ENVIRONMENT, Child, Host, User, limits
from harness.driver.machine import SHM, MachineError, Shortage
from harness.driver.procfs import Process
from harness.driver.signals import uninterrupted
from harness.spec.protocol import Object

SOURCE = Path(__file__).with_suffix(".cpp")
QUEUES = Path("/dev/mqueue")
MESSAGE = struct.Struct("=4i")
START, SIGNAL, ANSWER, ENDED = range(4)
LAUNCHER_PID, EVERY_PROCESS = 1, -1


class Sandboxed(Host):
    """`command` is the bwrap command that runs the launcher, less the launcher's arguments."""

    sealed = True

    def __init__(
        self, command: Sequence[str], folder: Path, user: User | None, megabytes: int
    ) -> None:
        self.folder, self.user, self._megabytes = folder, user, megabytes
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
        os.set_inheritable(self._root, False)
        self._proc = str(self.reach(Path("/proc")))

    def start(
        self, argv: Sequence[str], environment: Mapping[str, str], passed: Sequence[int] = ()
    ) -> Child:
        environment = {**PLAIN_ENVIRONMENT, "HOME": str(self.folder), **environment}
        words = [*argv, *(f"{name}={value}" for name, value in environment.items())]
        request = MESSAGE.pack(START, 0, len(argv), 0)
        request += b"".join(os.fsencode(word) + b"\0" for word in words)
        self._children.append(child := SandboxedChild(self, self._megabytes))
        with open(os.devnull, "rb", buffering=0) as nothing:
            child.pid, error = self._ask(request, [nothing.fileno(), child.log, child.log, *passed])
        if error:
            kind = Shortage if error in (errno.EAGAIN, errno.ENOMEM) else MachineError
            raise kind(f"cannot run {argv[0]}: {os.strerror(error)}")
        return child

    def kill(self, pid: int, number: int) -> None:
        self._ask(MESSAGE.pack(SIGNAL, pid, number, 0))

    def _ask(self, request: bytes, descriptors: Sequence[int] = ()) -> tuple[int, int]:
        with uninterrupted():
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

    def reach(self, path: Path) -> Path:
        return Path(f"/proc/self/fd/{self._root}{path}")

    def process(self, pid: int) -> Process:
        return Process(pid, self._proc)

    def processes(self) -> list[Process]:
        return [self.process(pid) for pid in sorted(procfs.pids(self._proc) - {LAUNCHER_PID})]

    def exists(self, thing: Object) -> bool:
        places = {"shm": f"{SHM}/", "sem": f"{SHM}/sem.", "mq": f"{QUEUES}/"}
        if thing.kind in places:
            return os.path.lexists(self.reach(Path(places[thing.kind] + thing.name.lstrip("/"))))
        return os.path.lexists(self.reach(Path(thing.name)))

    def made(self, used: set[Object]) -> set[Object]:
        return set(filter(self.exists, used))

    def listed(self) -> set[Object]:
        queues = {Object("mq", f"/{name}") for name in os.listdir(self.reach(QUEUES))}
        return queues | set(objects.listed(self.reach(SHM)).values())

    def stop(self) -> None:
        self.kill(EVERY_PROCESS, signal.SIGKILL)

    def close(self, used: set[Object]) -> None:
        # Linux takes its time over a sandbox's queues, and until then they count against the user.
        with suppress(OSError):
            for queue in self.reach(QUEUES).iterdir():
                queue.unlink(missing_ok=True)
        self._poll.unregister(self._socket)
        self._socket.close()
        os.close(self._root)
        self._bwrap.communicate()
        for child in self._children:
            if child.status is None:
                child.note_end(-signal.SIGKILL, 0)
            child.close()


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
        self._host.kill(-self.pid, number)
