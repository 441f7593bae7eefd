"""What a submission may see and do, said in bubblewrap's options.

A sandbox starts empty. It gets the system's programs and libraries to read, scratch folders in
memory, and processes, IPC objects and a loopback of its own. Whole trees such as /usr and /etc are
not shown, since people keep their own work and secrets there too.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.driver.host import User
from harness.driver.launcher import QUEUES, SOURCE, Sandboxed
from harness.driver.machine import MEGABYTE, SHM, MachineError, Shortage
from harness.spec.failure import Refusal

# The folders that make up an installation of programs, under / and /usr or wherever a compiler is.
INSTALLED = ["bin", "include", "lib", "lib64", "libexec"]
SYSTEM = [
    *(Path(top, name) for top in ("/", "/usr", "/usr/local") for name in INSTALLED),
    *(Path("/usr/share", name) for name in ("terminfo", "zoneinfo")),
    *(Path("/etc", name) for name in ("alternatives", "hosts", "ld.so.cache", "passwd")),
]
HOME = Path("/home/player")
SCRATCH = [HOME, Path("/tmp"), Path("/var/tmp"), SHM]
LEAST_SCRATCH_MEGABYTES = 128
NAMESPACES = ["--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-uts"]
NOBODY = User(65534, 65534)
WAY_OUT = "or pass --no-sandbox inside a throwaway container"


class Sandbox:
    """The means to open sandboxes. Raises Refusal if this machine cannot.

    The launcher is built with `compiler` in the folder `scratch`. The `private` files and folders
    are hidden even if they lie among the system's.
    """

    def __init__(self, scratch: Path, compiler: Sequence[str], private: Iterable[Path]) -> None:
        if not (bwrap := shutil.which("bwrap")):
            raise Refusal(
                "--source runs each game in a sandbox, which needs bubblewrap; "
                f"install it (apt install bubblewrap), {WAY_OUT}"
            )
        self._bwrap = os.path.abspath(bwrap)
        self._launcher = _build_launcher(scratch, compiler)
        # What lies beside a report or a submission is likely to be the grader's too.
        paths = [Path(os.path.realpath(path)) for path in private]
        beside = [path.parent for path in paths]
        ours = [Path.cwd(), scratch, Path(__file__).resolve().parents[1]]
        self._hidden = _to_hide({*paths, *beside, *ours}, set(SYSTEM))
        self._system = _show_system()
        # Before 0.7, bubblewrap cannot limit the size of a folder.
        self._sizes = b"--size" in subprocess.run([bwrap, "--help"], capture_output=True).stdout
        # No limit on processes binds root, so root's games run as nobody where that can be done.
        self._user = NOBODY if os.getuid() == 0 else None
        if self._user and self._obstacle():
            self._user = None
        if not self._user and (obstacle := self._obstacle()):
            raise Refusal(
                f"the sandbox cannot start here ({obstacle}); allow user namespaces for bwrap, "
                f"which Docker and Ubuntu 24.04 forbid by default, {WAY_OUT}"
            )

    def _obstacle(self) -> str | None:
        try:
            self.for_room([], 0).close(set())
        except MachineError as error:
            return str(error)
        return None

    def for_room(self, readable: Iterable[Path], megabytes: int) -> Sandboxed:
        """A sandbox for a room's players, who have this much memory each."""
        size = max(2 * megabytes, LEAST_SCRATCH_MEGABYTES) * MEGABYTE
        limit = ["--size", str(size)] if megabytes and self._sizes else []
        mounts = [word for path in SCRATCH for word in _scratch(path, limit)]
        mounts += _scratch(folder := HOME / "play", limit)
        return self._open(mounts, readable, [], folder, self._user, megabytes)

    def for_tool(
        self, program: Path, folder: Path, readable: Iterable[Path], megabytes: int
    ) -> Sandboxed:
        """A sandbox for a compiler or the like, which may write to `folder`."""
        readable = [*_installation(program), *readable]
        return self._open(["--tmpfs", "/tmp"], readable, [folder], folder, None, megabytes)

    def _shows(self, path: Path) -> bool:
        within = path.is_relative_to
        return any(map(within, SYSTEM)) and not any(map(within, self._hidden))

    def _open(
        self,
        scratch: Sequence[str],
        readable: Iterable[Path],
        writable: Iterable[Path],
        folder: Path,
        user: User | None,
        megabytes: int,
    ) -> Sandboxed:
        command = [self._bwrap, *NAMESPACES, "--hostname", "localhost", "--cap-drop", "ALL"]
        if not self._user:
            command += ["--unshare-user"]
        elif user:  # The launcher loses these two as it changes its user.
            command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        command += ["--proc", "/proc", "--dev", "/dev", "--mqueue", str(QUEUES)]
        command += [*scratch, *self._system]

        # A folder is mounted before what lies in it, so that the more particular wish holds.
        readable = [path for path in readable if not self._shows(path)]
        shown = dict.fromkeys(readable, "--ro-bind") | dict.fromkeys(writable, "--bind")
        frozen = [Path("/"), Path("/dev"), *filter(Path.is_dir, self._hidden)]
        for path in sorted([*shown, *self._hidden]):
            if path in shown:
                # Unless asked for the folders above, bwrap makes them for its own user alone.
                command += ["--dir", str(path.parent), shown[path], str(path), str(path)]
            elif path in frozen:
                command += ["--tmpfs", str(path)]
            else:
                command += ["--ro-bind", os.devnull, str(path)]
        command += ["--ro-bind", str(self._launcher), "/launcher"]
        command += [word for path in frozen for word in ("--remount-ro", str(path))]
        command += ["--chdir", str(folder), "--die-with-parent", "--as-pid-1", "/launcher"]
        return Sandboxed(command, folder, user, megabytes)


def _build_launcher(scratch: Path, compiler: Sequence[str]) -> Path:
    launcher = scratch / "launcher"
    # It uses only the C library, and starts sooner without that of C++.
    argv = [*compiler, "-pipe", "-w", str(SOURCE), "-nodefaultlibs", "-lc", "-o", str(launcher)]
    environment = os.environ | {"TMPDIR": str(scratch)}
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", env=environment)
    if done.returncode:
        raise Shortage(f"{compiler[0]} cannot build the sandbox's launcher: {done.stderr[:300]}")
    return launcher


def _scratch(path: Path, limit: Sequence[str]) -> list[str]:
    return ["--perms", "1777", *limit, "--tmpfs", str(path)]


def _show_system() -> list[str]:
    options = []
    for path in filter(Path.exists, SYSTEM):
        target = path.resolve()
        if path.is_symlink() and target in SYSTEM:  # as /lib leads to /usr/lib
            options += ["--symlink", str(target), str(path)]
        else:
            options += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    return options


def _installation(program: Path) -> list[Path]:
    """What a program needs of its own, if it lies outside the system's folders, as in /opt."""
    needed = []
    for path in {program, program.resolve()}:
        if any(map(path.is_relative_to, SYSTEM)):
            continue
        needed.append(path)
        top = path.parents[1] if path.parent.name == "bin" else None
        if top and ((top / "lib/gcc").is_dir() or (top / "lib/clang").is_dir()):
            needed += [*(top / name for name in INSTALLED), *top.glob("*-linux-*")]
    return [path for path in needed if path.exists()]


def _to_hide(private: set[Path], shown: set[Path]) -> list[Path]:
    """The private paths that lie in a shown folder, less those in a hidden one."""
    hidden: list[Path] = []
    for path in sorted(private - shown):
        nearest = next((each for each in path.parents if each in shown or each in hidden), None)
        if nearest in shown and os.path.exists(path):
            hidden.append(path)
    return hidden
