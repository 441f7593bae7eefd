"""The compiler, what it can do, and the kit that it has built."""

import os
import platform
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harness.cpp import KIT, SHIM
from harness.cpp.precompiled import Store
from harness.driver import cache, tools
from harness.driver.direct import NoSandbox
from harness.driver.machine import MachineError
from harness.driver.tools import Confinement, Finished
from harness.spec.failure import Refusal

STREAMS = Path(__file__).with_name("streams.ld")
TOOLS = ("ar", "addr2line")
# A variable that was never set then holds the same on every run. GCC has this from version 12.
ZEROED_VARIABLES = "-ftrivial-auto-var-init=zero"


def find_compiler() -> list[str]:
    """The command for $CXX, or else for g++. Raises Refusal if --source cannot work here."""
    if platform.system() != "Linux":
        raise Refusal("--source needs Linux, as the games do; build by hand and use --command")
    compiler = os.environ.get("CXX", "").split() or ["g++"]
    if missing := [tool for tool in (compiler[0], *TOOLS) if not shutil.which(tool)]:
        raise Refusal(f"--source needs {' and '.join(missing)}; install g++ and try again")
    return compiler


class Toolchain:
    """What all the builds of a batch share. It keeps its files in the folder `scratch`."""

    def __init__(
        self, scratch: Path, confinement: Confinement, private: Iterable[Path] = ()
    ) -> None:
        self.private = set(map(os.path.realpath, private))  # reports, checks and all submissions
        self.confinement = confinement
        self.compiler = find_compiler()
        self._is_chosen = bool(os.environ.get("CXX"))
        self.folder = scratch.resolve() / "toolchain"
        self.folder.mkdir()
        self.precompiled = Store(self.folder, self.run)
        self.version = self._ask("--version").output
        self.has_curses = self.has_library("panel")
        probe = self._ask(ZEROED_VARIABLES, "-fsyntax-only", "-xc++", os.devnull)
        self._options = [ZEROED_VARIABLES] if probe.status == 0 else []

        self._libraries = ["-Wl,--as-needed", "-lrt", "-ldl", "-pthread"]
        self._libraries += ["-lpanel", "-lncurses"] if self.has_curses else []
        self._kit = self.folder / "kit.o"
        sources = [*KIT.rglob("*.*"), *SHIM.rglob("*.*")]
        cache.provide(self._kit, sources, (self.compiler, self.version), self._build_kit)
        self._streams = self.folder / "streams.o"
        with suppress(FileNotFoundError):  # The compiler may have no static C++ library.
            library = Path(self._ask("-print-file-name=libstdc++.a").output)
            how = library, library.stat().st_mtime_ns
            cache.provide(self._streams, [STREAMS], how, self._join_streams)

    def compile_command(self, named: str) -> list[str]:
        """The compiler for a file that a Makefile gives to the one `named`. $CXX overrides it."""
        wants_clang = named.startswith("clang") and not self._is_chosen and shutil.which("clang++")
        compiler = ["clang++"] if wants_clang else [*self.compiler, *self._options]
        return [*compiler, "-w", "-g1", "-pipe", "-pthread"]

    def fast_linking(self, ends_threads: bool) -> list[str]:
        """Inputs and options for a first try at linking. If that fails, the plain way decides.

        A game is started hundreds of times, and loading libraries is more than half of each start.
        But pthread_exit and pthread_cancel work only with the shared libgcc.
        """
        options = ["-static-libstdc++", "-Wl,--build-id=none"]
        options += [] if ends_threads else ["-static-libgcc"]
        options += ["-fuse-ld=gold"] if shutil.which("ld.gold") else []
        return options + ([str(self._streams)] if self._streams.exists() else [])

    def link_command(self, inputs: Sequence[str], program: Path) -> list[str]:
        # The kit comes first, so that its Screen is the one that counts. Without position
        # independence, the addresses in a crash are those that addr2line knows.
        wrapped = sorted(set(re.findall(rb"__wrap_(\w+)", self._kit.read_bytes())))
        kit = [str(self._kit), "-no-pie", *(f"-Wl,--wrap={name.decode()}" for name in wrapped)]
        return [*self.compiler, *kit, *inputs, *self._libraries, "-o", str(program)]

    def has_library(self, name: str) -> bool:
        files = (self._ask(f"-print-file-name=lib{name}{suffix}") for suffix in (".so", ".a"))
        return any(file.output.startswith("/") for file in files)

    def run(
        self,
        argv: Sequence[str],
        folder: Path,
        *,
        environment: Mapping[str, str] = {},
        seconds: float = 120,
    ) -> Finished:
        """Run a tool that may write only in `folder`."""
        readable = [KIT, SHIM, self.folder]
        return tools.run(
            argv,
            folder,
            self.confinement,
            readable=readable,
            environment=environment,
            seconds=seconds,
        )

    def hand_over(self, folder: Path) -> None:
        """Let tools change what is in this folder, even if they run as another user."""
        if isinstance(self.confinement, NoSandbox) and (user := self.confinement.user):
            for path in folder.rglob("*"):
                os.chown(path, *user, follow_symlinks=False)

    def _ask(self, *arguments: str) -> Finished:
        return self.run([*self.compiler, *arguments], self.folder)

    def _build_kit(self) -> None:
        """The kit and the shim as one object."""
        unit = str(SHIM / "all.cpp")
        done = self._ask("-O1", "-std=gnu++17", f"-I{KIT}", "-c", unit, "-o", str(self._kit))
        if done.status:
            raise Refusal(
                f"{self.compiler[0]} cannot build the kit; it needs C++17: {_first_error(done)}"
            )
        self.require_linking(self.folder)

    def _join_streams(self) -> None:
        """This only saves time, so it may fail."""
        script = shutil.copy(STREAMS, self.folder)
        self._ask("-r", "-nostdlib", f"-T{script}", "-l:libstdc++.a", "-o", str(self._streams))

    def require_linking(self, folder: Path) -> None:
        """If the kit does not link by itself, no student may be blamed for a failed build."""
        inputs = ["-Wl,--defsym=main=__wrap_fork"]  # Any function of the kit will do as main.
        done = self.run(self.link_command(inputs, folder / "trial"), folder)
        if done.status:
            raise MachineError(f"{self.compiler[0]} cannot link the kit: {_first_error(done)}")


def _first_error(done: Finished) -> str:
    return next((line for line in done.output.split("\n") if "error" in line), "")
