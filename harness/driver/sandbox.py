"""What a submission may see and do, said in bubblewrap's options.

A sandbox starts empty. It gets the system's programs and libraries to read, scratch folders in
memory, and processes, IPC objects and a loopback of its own. Whole trees such as /usr and /etc are
not shown, since people keep their own work and secrets there too.

Opening a sandbox takes longer than most checks. So each process keeps its last one if that can be
made as good as new, and uses it again for the same game.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.driver import cache
from harness.driver.launcher import QUEUES, SOURCE, Sandboxed
from harness.driver.machine import MEGABYTE, SHM, MachineError, Shortage
from harness.driver.rights import User
from harness.spec.failure import Refusal

# The folders that make up an installation of programs, under / and /usr or wherever a compiler is.
INSTALLED = ["bin", "include", "lib", "lib64", "libexec"]
COMPILERS = ["gcc", "clang"]
SYSTEM = [
    *(Path(top, name) for top in ("/", "/usr", "/usr/local") for name in INSTALLED),
    *(Path("/usr/share", name) for name in ("terminfo", "zoneinfo")),
    *(Path("/etc", name) for name in ("alternatives", "hosts", "ld.so.cache", "passwd")),
]
HOME = Path("/home/player")
PLAY = HOME / "play"
SCRATCH = [HOME, PLAY, Path("/tmp"), Path("/var/tmp"), SHM]
LEAST_SCRATCH_MEGABYTES = 128
NAMESPACES = ["--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-uts"]
NOBODY = User(65534, 65534)
# A game that takes a player's bit for a pid, or keeps a pid in a byte, must find nobody there.
SMALL_PIDS = 256
WAY_OUT = "or pass --no-sandbox inside a throwaway container"

# Each process's last sandbox, with its identity. The key is a pid, so a fork starts with none.
_spares: dict[int, tuple[object, Sandboxed]] = {}


class View(NamedTuple):
    """What sets one sandbox apart from another."""

    folder: Path  # where its programs start
    readable: Sequence[Path]
    scratch: Sequence[Path]
    writable: Sequence[Path]
    user: User | None
    megabytes: int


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
        self._launcher = launcher = scratch / "launcher"
        cache.provide(launcher, [SOURCE], compiler, lambda: _build_launcher(launcher, compiler))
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
        """Why a sandbox cannot be opened, if it cannot."""
        try:
            self._open(View(PLAY, (), SCRATCH, (), self._user, 0)).destroy()
        except MachineError as error:
            return str(error)
        return None

    def for_room(self, readable: Sequence[Path], megabytes: int) -> Sandboxed:
        """A sandbox for a room's players, who have this much memory each."""
        view = View(PLAY, readable, SCRATCH, (), self._user, megabytes)
        if not (sandboxed := self._take_spare(view)):
            sandboxed = self._open(view)
            sandboxed.skip_pids(SMALL_PIDS)
        return sandboxed

    def for_tool(
        self, program: Path, folder: Path, readable: Iterable[Path], megabytes: int
    ) -> Sandboxed:
        """A sandbox for a compiler or the like, which may write to `folder`."""
        readable = [*_installation(program), *readable]
        view = View(folder, readable, [Path("/tmp")], [folder], None, megabytes)
        return self._take_spare(view) or self._open(view)

    def _take_spare(self, view: View) -> Sandboxed | None:
        if os.getpid() in _spares and _spares[os.getpid()][0] == self._identity(view):
            return _spares.pop(os.getpid())[1]
        return None

    def _identity(self, view: View) -> object:
        """What must be equal for a sandbox to be used again.

        Paths are not enough: if a file has been replaced, the sandbox still shows the old one.
        """
        inodes = [path.stat().st_ino for path in [*view.readable, *view.writable]]
        return self._launcher, view, inodes

    def _open(self, view: View) -> Sandboxed:
        identity = self._identity(view)

        def keep(sandboxed: Sandboxed) -> None:
            destroy_spare()
            _spares[os.getpid()] = identity, sandboxed

        command = [self._bwrap, *self._rights(view), *self._mounts(view)]
        command += ["--chdir", str(view.folder), "--die-with-parent", "--as-pid-1", "/launcher"]
        return Sandboxed(command, view.folder, view.scratch, view.user, view.megabytes, keep)

    def _rights(self, view: View) -> list[str]:
        options = [*NAMESPACES, "--hostname", "localhost", "--cap-drop", "ALL"]
        if not self._user:
            options += ["--unshare-user"]
        elif view.user:  # The launcher loses these two as it changes its user.
            options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        return options

    def _mounts(self, view: View) -> list[str]:
        options = ["--proc", "/proc", "--dev", "/dev", "--mqueue", str(QUEUES)]
        size = max(view.megabytes, LEAST_SCRATCH_MEGABYTES) * MEGABYTE
        limit = ["--size", str(size)] if view.megabytes and self._sizes else []
        for path in view.scratch:
            options += ["--dir", str(path.parent), "--perms", "1777", *limit, "--tmpfs", str(path)]
        options += self._system

        shown = {path: "--ro-bind" for path in view.readable if not self._shows(path)}
        shown |= dict.fromkeys(view.writable, "--bind")
        frozen = [Path("/"), Path("/dev"), *filter(Path.is_dir, self._hidden)]
        # A folder is mounted before what lies in it, so that the more particular wish holds.
        for path in sorted([*shown, *self._hidden]):
            if path in shown and path.is_symlink() and path.is_file():
                # A compiler finds its own files by following the link.
                options += ["--dir", str(path.parent), "--symlink", str(path.resolve()), str(path)]
            elif path in shown:
                options += _bind(shown[path], path)
            elif path in frozen:
                options += ["--tmpfs", str(path)]
            else:
                options += ["--ro-bind", os.devnull, str(path)]
        options += ["--ro-bind", str(self._launcher), "/launcher"]
        return options + [word for path in frozen for word in ("--remount-ro", str(path))]

    def _shows(self, path: Path) -> bool:
        return _lies_in(path, SYSTEM) and not _lies_in(path, self._hidden)


def _lies_in(path: Path, folders: Iterable[Path]) -> bool:
    return not {path, *path.parents}.isdisjoint(folders)


def destroy_spare() -> None:
    """End the sandbox that this process has kept for using again, if there is one."""
    if spare := _spares.pop(os.getpid(), None):
        spare[1].destroy()


def _build_launcher(launcher: Path, compiler: Sequence[str]) -> None:
    # It uses only the C library, and starts sooner without that of C++.
    argv = [*compiler, "-pipe", "-w", str(SOURCE), "-nodefaultlibs", "-lc", "-o", str(launcher)]
    environment = os.environ | {"TMPDIR": str(launcher.parent)}
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", env=environment)
    if done.returncode:
        raise Shortage(f"{compiler[0]} cannot build the sandbox's launcher: {done.stderr[:300]}")


def _bind(how: str, path: Path) -> list[str]:
    # Unless it is asked for the folders above, bwrap makes them for its own user alone.
    return ["--dir", str(path.parent), how, str(path), str(path)]


def _show_system() -> list[str]:
    options = []
    for path in filter(Path.exists, SYSTEM):
        target = path.resolve()
        if path.is_symlink() and target in SYSTEM:  # as /lib leads to /usr/lib
            options += ["--symlink", str(target), str(path)]
        else:
            options += _bind("--ro-bind", path)
    return options


def _installation(program: Path) -> list[Path]:
    """What a program needs of its own, if it lies outside the system's folders, as in /opt."""
    needed = []
    for path in {program, program.resolve()}:
        if _lies_in(path, SYSTEM):
            continue
        top = path.parent.parent
        if path.parent.name == "bin" and any((top / "lib" / kind).is_dir() for kind in COMPILERS):
            needed += [*(top / name for name in INSTALLED), *top.glob("*-linux-*")]
        else:
            needed.append(path)
    return [path for path in needed if path.exists()]


def _to_hide(private: set[Path], shown: set[Path]) -> list[Path]:
    """The private paths that lie in a shown folder, less those in a hidden one."""
    hidden: list[Path] = []
    for path in sorted(private - shown):
        nearest = next((each for each in path.parents if each in shown or each in hidden), None)
        if nearest in shown and os.path.exists(path):
            hidden.append(path)
    return hidden
