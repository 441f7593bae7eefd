"""Programs that run on this machine as it is, by plain fork and exec."""

import fcntl
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from harness.driver import machine, objects, procfs, sysv
from harness.driver.clock import wait_until
from harness.driver.host import PLAIN_ENVIRONMENT, Child, Host, limits, standard_input
from harness.driver.machine import MachineError
from harness.driver.procfs import Process
from harness.driver.rights import User, adopt_orphans, when_orphaned
from harness.driver.signals import INTERRUPTS, uninterrupted
from harness.spec.protocol import Object


@dataclass(frozen=True)
class NoSandbox:
    """Submissions run unconfined: as the grader, or as `user` if the grader is root.

    They may have fixed names and ports, so only one room is open on the machine at a time.
    """

    user: User | None = None


class Direct(Host):
    """A host with no walls, which must tell its own processes and objects from all the others.

    `name` marks them. `submission` is None for a program that the grader has named. A tool works
    in the given `folder`; for a room, a folder is made and removed.
    """

    def __init__(
        self, name: str, megabytes: int, submission: NoSandbox | None, folder: Path | None = None
    ) -> None:
        self._name, self._megabytes, self._submission = name, megabytes, submission
        self.user = submission.user if submission else None
        self.sealed = submission is not None
        self._children: list[DirectChild] = []
        self._ours: set[int] = set()  # pids
        self._ever_ours: set[int] = set()  # with those that have ended
        self._players_uid = self.user.uid if self.user and folder is None else None
        with ExitStack() as undo:
            if self.user or (submission and folder is None):
                undo.enter_context(machine.taking_turns())
            if folder is None:
                folder = Path(tempfile.mkdtemp(prefix="goldchase-harness-"))
                undo.callback(remove_folder, folder)
                self._opened = folder.stat().st_ctime_ns
                folder /= "play"
                folder.mkdir()
                if self.user:
                    os.chown(folder.parent, *self.user)
            if self.user:
                os.chown(folder, *self.user)
            self.folder = folder
            self._older_objects = set(objects.listed().values())
            self._older_sysv = sysv.listed().keys()
            self._older_pids = procfs.pids()
            self._undo = undo.pop_all()

    def start(
        self,
        argv: Sequence[str],
        environment: Mapping[str, str],
        passed: Sequence[int] = (),
        typed: str = "",
    ) -> Child:
        usual = PLAIN_ENVIRONMENT | {"HOME": str(self.folder)} if self._submission else os.environ
        environment = {**usual, **environment, "GOLDCHASE_ROOM": self._name}
        self._children.append(child := DirectChild(self._megabytes))
        with standard_input(typed) as stdin:
            descriptors = [stdin.fileno(), child.log, child.log, *passed]
            child.start(argv, environment, descriptors, self.folder, self.user)
        return child

    def reach(self, path: str | Path) -> str:
        return str(path)

    def process(self, pid: int) -> Process:
        return Process(pid, owner=self.user)

    def processes(self) -> list[Process]:
        newer = procfs.pids() - self._older_pids
        self._ours &= newer
        for process in map(Process, newer - self._ours):
            if self._is_ours(process):
                self._ours.add(process.pid)
        self._ever_ours |= self._ours
        return [self.process(pid) for pid in sorted(self._ours)]

    def _is_ours(self, process: Process) -> bool:
        return (
            process.session() in {child.pid for child in self._children if child.group_lives}
            or process.inherited("GOLDCHASE_ROOM", self._name)
            or self._is_a_players_orphan(process)
        )

    def _is_a_players_orphan(self, process: Process) -> bool:
        """Another user's environment may be unreadable, but a worker adopts their orphans."""
        if self._players_uid is None or process.user() != self._players_uid:
            return False
        while (parent := process.parent()) not in (0, os.getpid()):
            process = Process(parent)
        return parent != 0

    def exists(self, thing: Object) -> bool:
        return objects.exists(thing)

    def made(self, used: set[Object]) -> set[Object]:
        new = {thing for thing in used if objects.exists(thing) and not self._is_older(thing)}
        if used & self._older_objects:
            # They joined somebody else's game, whose queues only look new for having been used.
            return {thing for thing in new if thing.kind != "mq"}
        return new

    def _is_older(self, thing: Object) -> bool:
        if thing.kind == "mq":
            # A queue's times are in whole seconds, and may lag by a tick of the kernel's clock.
            return objects.queue_last_used(thing.name) < (self._opened - 10**7) // 10**9 * 10**9
        if thing.kind == "file" and Path(thing.name).parent != machine.SHM:
            return objects.file_born(thing.name) < self._opened
        return thing in self._older_objects

    def listed(self) -> set[Object]:
        return {thing for thing in objects.listed().values() if self._name in thing.name}

    def stop(self) -> None:
        for child in self._children:
            child.signal_group(signal.SIGKILL)
        wait_until(self._kill_all, 10)

    def _kill_all(self) -> bool:
        """Returns whether there was nothing left to kill."""
        living = [process for process in self.processes() if process.threads()]
        for process in living:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process.pid, signal.SIGKILL)
        unreaped = [child for child in self._children if not child.ended()]
        return not living and not unreaped

    def close(self, used: set[Object]) -> None:
        with self._undo:
            pids = {child.pid for child in self._children if child.pid} | self._ever_ours
            self.stop()
            sysv.remove_new(self._older_sysv, pids)
            for child in self._children:
                child.close()
            for thing in self.listed() | self.made(used):
                objects.remove(thing)
            taken = list(filter(self._was_taken, used)) if self._submission else []
        if taken:
            kind, name = min(taken)
            raise MachineError(
                f"the game uses the {objects.NOUNS[kind]} {name}, which was on this machine "
                "before it started; remove that, or use the sandbox"
            )

    def _was_taken(self, thing: Object) -> bool:
        """Whether somebody else had the name first. The game's own queues are gone by now."""
        return thing in self._older_objects or (thing.kind == "mq" and objects.exists(thing))


class DirectChild(Child):
    pid = 0
    group_lives = False

    def start(
        self,
        argv: Sequence[str],
        environment: Mapping[str, str],
        descriptors: Sequence[int],
        folder: Path,
        user: User | None,
    ) -> None:
        self.status = 127  # until there is a process
        # The pipe closes when exec succeeds. If that fails, it brings the reason.
        reader, writer = os.pipe()
        with open(reader, "rb", buffering=0) as reasons:
            try:
                bounds = limits(self._megabytes)
                self.pid = os.fork()
                if self.pid == 0:
                    _become(argv, environment, [*descriptors, writer], folder, user, bounds)
            finally:
                os.close(writer)
            self.status, self.group_lives = None, True
            if reason := reasons.read():
                raise MachineError(f"cannot run {argv[0]}: {reason.decode()}")

    def ended(self) -> bool:
        if self.status is None:
            with uninterrupted():
                pid, status, usage = os.wait4(self.pid, os.WNOHANG)
                if pid:
                    self.status = os.waitstatus_to_exitcode(status)
                    # A child's peak includes what this process held when it forked.
                    if usage.ru_maxrss > 1.1 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                        unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
                        self._peak_megabytes = usage.ru_maxrss / unit
                    self.signal_group(0)
        return self.status is not None

    def wait(self, seconds: float) -> bool:
        return wait_until(self.ended, seconds)

    def signal_group(self, number: int) -> None:
        # Once the group has been seen empty, its number may be anybody's.
        if self.group_lives:
            try:
                os.killpg(self.pid, number)
            except (ProcessLookupError, PermissionError):
                self.group_lives = self.status is None


def _become(
    argv: Sequence[str],
    environment: Mapping[str, str],
    descriptors: Sequence[int],
    folder: Path,
    user: User | None,
    bounds: Mapping[int, int],
) -> NoReturn:
    """Run the program with these as its 0, 1 and so on. The last is for the reason if it fails."""
    reasons = descriptors[-1]
    try:
        os.setsid()
        # A source may sit on another's target, so all are lifted out of the way first.
        lifted = [fcntl.fcntl(source, fcntl.F_DUPFD, len(descriptors)) for source in descriptors]
        for target, source in enumerate(lifted):
            os.dup2(source, target)
        reasons = len(descriptors) - 1
        os.set_inheritable(reasons, False)
        os.closerange(len(descriptors), max(map(int, os.listdir("/dev/fd"))) + 1)
        os.chdir(folder)
        for number in {*INTERRUPTS, signal.SIGPIPE, signal.SIGXFSZ}:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        for which, limit in bounds.items():
            with suppress(ValueError, OSError):  # A lower limit is already in force.
                resource.setrlimit(which, (limit, limit))
        if user:
            os.setgroups([])
            os.setgid(user.gid)
            os.setuid(user.uid)
        when_orphaned(signal.SIGKILL)
        os.execvpe(argv[0], list(argv), environment)
    except OSError as error:
        os.write(reasons, str(error.strerror).encode())
    finally:
        os._exit(127)


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """On Linux, inherit what this process's children abandon; at the end, kill and reap it all."""
    adopt_orphans()
    try:
        yield
    finally:
        with uninterrupted(), suppress(ChildProcessError):
            wait_until(_kill_children, 10)


def _kill_children() -> None:
    """Raises ChildProcessError once there are none."""
    while os.waitpid(-1, os.WNOHANG)[0]:
        pass
    for pid in procfs.pids():
        if Process(pid).parent() == os.getpid():
            os.kill(pid, signal.SIGKILL)


def remove_folder(folder: Path) -> None:
    """Remove a scratch folder, also if a game has made part of it read-only."""
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
