"""Compiling the standard headers once for a class, and not once for each student.

They are most of the compiler's work. A precompiled set of them is used for a file only if the file
itself includes every one before any code or macro of its own. So it never supplies a header that
the student forgot, and never changes what a header means.
"""

import fcntl
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path, PurePosixPath

from harness.cpp import course_map
from harness.cpp.recipe import written_flags
from harness.cpp.sources import Sources
from harness.spec.failure import Failure

Headers = frozenset[str]

# These mean the same before curses as after it, whose macros have everyday names.
STREAMS = frozenset({"fstream", "iomanip", "iostream", "sstream"})
ELIGIBLE = STREAMS | {"algorithm", "chrono", "list", "map", "memory", "random", "string", "vector"}
ELIGIBLE |= {"cstdio", "cstdlib", "cstring", "ctime", "stdexcept", "utility"}
COST_IN_USES = 2.5  # Precompiling takes as long as this many uses save.
MOST_KINDS = 40

INCLUDE = re.compile(r'#\s*include\s*(["<])([^">]+)[">]')
# A guard, or one of goldchase.h's bits.
HARMLESS = re.compile(r"#\s*(pragma\s+once|define\s+G_\w+.*)|using\s+namespace\s+std\s*;")
GUARD = re.compile(r"\s*#\s*ifndef\s+(\w+_[hH]\w*)\s*#\s*define\s+\1\s*\n(.*)#\s*endif\s*", re.S)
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
        if not own:
            found.add(name)
            return True
        if len(own) > 1 and not (bracket == '"' and beside in own):
            return False  # Which of them is meant depends on the compiler's options.
        header = beside if beside in own else own[0]
        if header in visited:
            return True
        visited.add(header)
        return follow(header)

    # A header of the student's with a system header's name might be included from a standard one.
    if not any(Path("/usr/include", each.name).is_file() for each in sources.files):
        follow(path)
    return ELIGIBLE & found


class Plan:
    """The sets of headers that are worth precompiling, and their files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sets: dict[frozenset[str], list[Headers]] = {}  # by the Makefile's flags

    def choose(self, submissions: Iterable[Path]) -> None:
        wanted = defaultdict(list)
        for submission in submissions:
            with suppress(OSError, Failure):  # Its own build will report that.
                sources = Sources.read(submission if submission.is_dir() else submission.parent)
                for main in sources.mains()[:1]:
                    flags = frozenset(written_flags(sources, main))
                    wanted[flags].append(leading_headers(sources, main))
        self._sets = {flags: _best_sets(files) for flags, files in wanted.items()}

    def header_for(
        self,
        sources: Sources,
        path: PurePosixPath,
        command: Sequence[str],
        run: Callable[[Sequence[str], Path], object],
    ) -> Path | None:
        """A precompiled header that `command` may be given for this file. The first to ask makes
        it. Those who ask meanwhile go without, since that is quicker than waiting."""
        planned = self._sets.get(frozenset(written_flags(sources, path)), [])
        leading = leading_headers(sources, path) if planned else frozenset()
        if not (headers := max(filter(leading.issuperset, planned), key=_weight, default=None)):
            return None
        text = "".join(f"#include <{name}>\n" for name in sorted(headers))
        folder = self._folder / hashlib.sha256(repr((command, text)).encode()).hexdigest()[:16]
        header, done = folder / "standard.h", folder / "done"
        if done.exists():
            return header
        folder.mkdir(exist_ok=True)
        with (folder / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return None
            if not done.exists():
                header.write_text(text)
                run([*command, "-xc++-header", str(header), "-o", f"{header}.gch"], folder)
                done.touch()
        return header


def _weight(headers: Headers) -> int:
    """Roughly, the time that they take. The streams have most of theirs in common."""
    return len(headers) + 20 * bool(headers & STREAMS)


def _best_sets(files: list[Headers]) -> list[Headers]:
    """Again and again, the set that saves most for the files that have none yet."""
    chosen: list[Headers] = []
    while files:
        kinds = list(dict.fromkeys(files))[:MOST_KINDS]
        shared = {one & other for one, other in combinations(kinds, 2)}
        streams = [each for each in files if each & STREAMS]
        shared |= {frozenset.intersection(*streams)} if streams else set()
        savings = {
            headers: (sum(headers <= each for each in files) - COST_IN_USES) * _weight(headers)
            for headers in sorted({*kinds, *shared}, key=sorted)
        }
        best = max(savings, key=savings.__getitem__)
        if savings[best] <= 0:
            break
        chosen.append(best)
        files = [each for each in files if not best <= each]
    return chosen
