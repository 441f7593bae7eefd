"""Compiling the standard headers once for a class, and not once for each student.

They are most of the compiler's work. A precompiled set of them is used for a file only if the file
itself includes every one before any code or macro of its own. So it never supplies a header that
the student forgot, and never changes what a header means.
"""

import fcntl
import hashlib
import os
import re
import shutil
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path, PurePosixPath

from harness.cpp import KIT, course_map
from harness.cpp.sources import Sources
from harness.driver import machine
from harness.driver.machine import MachineError
from harness.spec.failure import Hang

Headers = frozenset[str]

# These mean the same before curses as after it, whose macros have everyday names.
STREAMS = frozenset({"fstream", "iomanip", "iostream", "sstream"})
ELIGIBLE = STREAMS | {"algorithm", "chrono", "list", "map", "memory", "random", "string", "vector"}
ELIGIBLE |= {"cstdio", "cstdlib", "cstring", "ctime", "stdexcept", "utility"}
COST_IN_USES = 2.5  # Precompiling takes as long as this many uses save.
REMEMBERED = 50  # files
SPARE_MEGABYTES = 300
MOST_SETS = 4  # for each command; a set takes some 30 MB

INCLUDE = re.compile(r'#\s*include\s*(["<])([^">]+)[">]')
# Lines that cannot change what a later standard header means. goldchase.h defines the G_ macros.
HARMLESS = re.compile(r"#\s*(pragma\s+once|define\s+G_\w+.*)|using\s+namespace\s+std\s*;")
GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+_[hH]\w*)\s*#\s*define\s+\1\s*\n(.*)#\s*endif\s*", re.S)
IN_THE_KIT = [name for _, name in INCLUDE.findall((KIT / "Screen.h").read_text())]
DECLARED_IN = {"string": "string", "vector": "vector", "pair": "utility"}


def leading_headers(sources: Sources, path: PurePosixPath) -> Headers:
    """The eligible headers that this file is sure to include before anything of its own."""
    found: set[str] = set()
    guards: set[str] = set()
    visited = {path}

    def follow(file: PurePosixPath) -> bool:
        """Whether the file holds nothing of its own."""
        code = sources.code(file)
        if guarded := GUARD.fullmatch(code):
            if guarded[1] in guards:
                return True
            guards.add(guarded[1])
            code = guarded[2]
        start, end = course_map.find_class(code) or (len(code), len(code))
        if not all(passes(file, line.strip()) for line in code[:start].split("\n")):
            return False
        words = course_map.words_of_class(code)
        needed = {header for word, header in DECLARED_IN.items() if word in words}
        return words <= course_map.COURSE_WORDS and needed <= found and not code[end:].strip()

    def passes(file: PurePosixPath, line: str) -> bool:
        if not (include := INCLUDE.fullmatch(line)):
            return not line or bool(HARMLESS.fullmatch(line))
        bracket, name = include.groups()
        beside = PurePosixPath(os.path.normpath(file.parent / name))
        own = [each for each in sources.files if each.name == beside.name]
        if not own and name in ("Map.h", "Screen.h", "goldchase.h"):
            found.update(IN_THE_KIT if name != "goldchase.h" else [])
            return True
        if not own:
            found.add(name)
            return "." not in name or _is_systems(name)  # or else the Makefile makes it
        if len(own) > 1 and not (bracket == '"' and beside in own):
            return False  # Which of them is meant depends on the compiler's options.
        header = beside if beside in own else own[0]
        if header in visited:
            return True
        visited.add(header)
        return follow(header)

    # A header of the student's with a system header's name might be included from a standard one.
    if not any(_is_systems(each.name) for each in sources.files):
        follow(path)
    return ELIGIBLE & found


@cache
def _is_systems(name: str) -> bool:
    folders = ["/usr/include", f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}"]
    return any(os.path.isfile(f"{folder}/{name}") for folder in folders)


class Store:
    """The precompiled sets of a batch. Its workers share them through `folder`.

    Each file that is compiled notes the headers that it starts with. A set is precompiled once it
    would have saved the files so far more time than it takes.
    """

    def __init__(self, folder: Path, run: Callable[[Sequence[str], Path], object]) -> None:
        self._folder, self._run = folder, run

    def header_for(self, leading: Headers, command: Sequence[str]) -> Path | None:
        """What `command` may be given with -include, for a file that starts with these headers."""
        folder = self._folder / hashlib.sha256(repr(command).encode()).hexdigest()[:16]
        folder.mkdir(exist_ok=True)
        with (folder / "wanted").open("a+") as log:
            print(*leading, file=log, flush=True)
            # While another worker precompiles, it is quicker to go without than to wait.
            with suppress(BlockingIOError):
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                log.seek(0)
                wanted = [frozenset(line.split()) for line in log][-REMEMBERED:]
                if headers := _worth_making(leading, wanted, _made_in(folder)):
                    self._make(folder / _name(headers), headers, command)
        best = _best_for(leading, _made_in(folder))
        return folder / _name(best) / "standard.h" if best else None

    def _make(self, folder: Path, headers: Headers, command: Sequence[str]) -> None:
        """It only saves time, so it must not take the space that builds need, nor fail one."""
        header = folder / "standard.h"
        try:
            machine.require_space(self._folder, SPARE_MEGABYTES)
            folder.mkdir(exist_ok=True)
            header.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
            self._run([*command, "-xc++-header", str(header), "-o", f"{header}.gch"], folder)
            (folder / "done").touch()
        except (MachineError, Hang):
            shutil.rmtree(folder, ignore_errors=True)


def _name(headers: Headers) -> str:
    return "+".join(sorted(headers))


def _made_in(folder: Path) -> list[Headers]:
    return [frozenset(done.parent.name.split("+")) for done in sorted(folder.glob("*/done"))]


def _weight(headers: Headers) -> int:
    """Roughly, the time that they take. Most of it is for strings and streams, which many share."""
    has_strings = bool(headers & {"stdexcept", "string", "random", *STREAMS})
    return len(headers) + 12 * has_strings + 8 * bool(headers & STREAMS)


def _best_for(leading: Headers, made: list[Headers]) -> Headers:
    return max(filter(leading.issuperset, made), key=_weight, default=frozenset())


def _worth_making(leading: Headers, wanted: list[Headers], made: list[Headers]) -> Headers | None:
    """The part of `leading` that would have saved most, if that is more than it costs."""
    saved = [(each, _weight(_best_for(each, made))) for each in wanted]

    def profit(headers: Headers) -> float:
        gains = (_weight(headers) - had for each, had in saved if headers <= each)
        return sum(gain for gain in gains if gain > 0) - COST_IN_USES * _weight(headers)

    parts = {leading & each for each in wanted}
    parts |= {one & other for one, other in combinations(parts, 2)}
    best = max(sorted(parts, key=_name), key=profit)
    return best if profit(best) > 0 and len(made) < MOST_SETS else None
