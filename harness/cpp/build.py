"""Compiling a submission, unchanged, in a scratch copy in which TestMap stands in for Map."""

import itertools
import os
import platform
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from harness.cpp import KIT
from harness.cpp.sources import GIVEN, HEADERS, UNITS, Sources
from harness.driver import tools
from harness.spec.failure import Failure, Hang, Refusal

STANDARDS = ["-std=gnu++17", "-std=gnu++11", "-std=gnu++98", "-std=gnu++20"]
MESSAGE_SIZE = 2000


class Toolchain:
    """g++, with the kit compiled once for a whole batch in the folder `scratch`."""

    def __init__(self, scratch: Path, confinement: tools.Confinement) -> None:
        self.confinement, self._scratch = confinement, scratch
        if platform.system() != "Linux":
            raise Refusal("--source needs Linux, as the games do; build by hand and use --command")
        self._compiler = os.environ.get("CXX", "").split() or ["g++"]
        if not (shutil.which(self._compiler[0]) and shutil.which("ar")):
            raise Refusal(f"--source needs {self._compiler[0]} and ar; install g++ and try again")
        units = sorted(KIT.glob("*.cpp"))
        kit = "".join(unit.read_text() for unit in units)
        wraps = [f"-Wl,--wrap={name}" for name in re.findall(r"^WRAP\([^,]+, (\w+)", kit, re.M)]
        self._link = [*(str(scratch / f"{unit.stem}.o") for unit in units), *wraps, "-pthread"]
        try:
            self._run(
                [*self._compiler, "-O2", STANDARDS[0], f"-I{KIT}", "-c", *map(str, units)], scratch
            )
        except Failure as failure:
            cause = next((line for line in failure.output.split("\n") if "error" in line), "")
            raise Refusal(
                f"{self._compiler[0]} cannot build the kit; it needs C++17: {cause}"
            ) from None
        for library in ("panel", "ncurses", "rt"):
            if "/" in self._run([*self._compiler, f"-print-file-name=lib{library}.so"], scratch):
                self._link.append(f"-l{library}")

    def build(self, sources: Sources, main: PurePosixPath, folder: Path) -> Path:
        """Returns the program, or raises the failure under the first standard that was tried."""
        _copy(sources, folder / "src")
        flags = sources.flags(main)
        others = [flag for flag in flags if not flag.startswith("-std")]
        standards = dict.fromkeys([flag for flag in flags if flag not in others][:1] + STANDARDS)
        failures = []
        for standard in standards:
            try:
                return self._attempt(sources, main, folder, [standard, *others])
            except Hang:
                raise
            except Failure as failure:
                failures.append(failure)
        raise failures[0]

    def _attempt(self, sources: Sources, main: PurePosixPath, top: Path, flags: list[str]) -> Path:
        folder = top / "src"
        headers = sorted({str(path.parent) for path in sources.files if path.suffix in HEADERS})
        includes = [f"-I./{place}" for place in [main.parent, *headers]]
        # Fortified calls go by other names, which the shim does not wrap.
        options = [*flags, "-w", "-U_FORTIFY_SOURCE", "-fmax-errors=5", *includes, f"-I{KIT}"]

        numbers = itertools.count()

        def compile_(path: PurePosixPath, language: str = "c++") -> str:
            made = f"../{next(numbers)}.o"
            self._run(
                [*self._compiler, *options, "-x", language, "-c", f"./{path}", "-o", made], folder
            )
            return made

        units = [(path, "c++") for path in sources.helpers(main)]
        # A Makefile may give a .c file to gcc or to g++, and the linker takes whichever is called.
        units += [(path, "c") for path, _ in units if path.suffix == ".c"]
        inputs, helpers, broken = [compile_(main)], [], []
        for path, language in units:
            try:
                helpers.append(compile_(path, language))
            except Hang:
                raise
            except Failure as failure:
                broken.append(failure)  # it matters only if the game needs this file
        if helpers:
            # From an archive the linker takes only what the game calls, so scratch files drop out.
            (top / "helpers.a").unlink(missing_ok=True)
            self._run(["ar", "qcs", "../helpers.a", *helpers], folder)
            inputs.append("../helpers.a")
        try:
            self._run(
                [*self._compiler, *inputs, *self._link, "-o", "../game"], folder, "does not link"
            )
        except Failure as failure:
            raise (broken or [failure])[0] from None
        return top / "game"

    def _run(self, argv: Sequence[str], folder: Path, problem: str = "does not compile") -> str:
        top = folder if folder == self._scratch else folder.parent
        argv = ["env", "-C", str(folder), *argv]
        status, output = tools.run(argv, top, self.confinement, readable=[KIT, self._scratch])
        if status:
            raise Failure(f"The game {problem}.", output=_gist(output))
        return output


def _copy(sources: Sources, folder: Path) -> None:
    for path, content in sources.files.items():
        if path.stem in GIVEN and path.suffix in UNITS | HEADERS:
            # Keep what the file included from the system, since the game may lean on it.
            kept = re.findall(
                r"^\s*(#\s*include\s*<[\w./]+>|using namespace std;)", sources.code(path), re.M
            )
            kept = [line for line in kept if not re.search("curses|panel", line)]
            content = "\n".join([f'#include "{KIT / "Map.h"}"', *kept, ""]).encode()
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _gist(output: str) -> str:
    """The compiler's first errors, without its notes on every overload that it considered."""
    messages = re.split(r"\n(?! )", output)
    errors = [text for text in messages if not re.match("In file included|.*: note: ", text)]
    return re.sub(r"(?m)^\./", "", "\n".join(errors))[:MESSAGE_SIZE]
