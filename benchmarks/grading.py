"""Building and grading a class of C++ games, with the sandbox on.

`--game FOLDER` names a correct game that has a Makefile. Classes are made of it, and each is timed
beside its own Makefiles, of which one runs on each core. Given more than
once, the games also make up one class as they are.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from benchmarks import Row
from benchmarks.harness import run_harness
from harness.cpp.sources import Sources

REFERENCE = Path(__file__).parent.parent / "tests" / "harness" / "reference"
FAULTS = [
    *("wraps", "moves-unlocked", "notice-under-lock", "admits-sixth", "leaks", "keeps-lock"),
    *("no-refresh", "one-message", "ignores-sigterm", "gold:crash", "quit:hang", "winner-stays"),
]
HABITS = ["algorithm", "cstdio", "ctime", "iomanip", "list", "map", "random", "sstream"]
SYSTEM_INCLUDES = re.compile(r"(?:^#\s*include\s*<.*\n)+", re.MULTILINE)


def measure(options):
    if sys.platform != "linux" or not all(map(shutil.which, ["g++", "make", "bwrap"])):
        return
    size = 4 if options.quick else 20
    games = [Path(each) for each in options.game or ()]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with patch.dict(os.environ, XDG_CACHE_HOME=name):
            for cache in ("the kit not yet built", "the kit in the cache"):
                seconds, megabytes, _ = run_harness(folder, "--source", REFERENCE)
                yield Row("grading: one C++ game", cache, seconds, megabytes)
            yield from _faulty_and_correct(folder, 3 if options.quick else len(FAULTS))
            for game in games[:1]:
                yield _beside_make(folder / "few", game, size // 10 or 1, "copies")
                yield _beside_make(folder / "copies", game, size, "copies")
                yield _beside_make(folder / "unlike", game, size, "unlike copies", _make_unlike)
            if len(games) > 1:
                arguments = ["--checks", "core,live", "--source", *games]
                seconds, megabytes, _ = run_harness(folder, *arguments)
                yield Row("grading: core and live", f"{len(games)} real games", seconds, megabytes)


def _copies(game, folder, count):
    """The sources alone, since a program that is already built would leave make nothing to do."""
    sources = Sources.read(game)
    built = (b"\x7fELF", b"!<arch>")
    sources.files = {p: data for p, data in sources.files.items() if not data.startswith(built)}
    copies = [folder / f"student{number}" for number in range(count)]
    for copy in copies:
        sources.write(copy)
    return copies


def _make_unlike(copy, chance):
    """Give a copy code of its own, its includes in another order, and a few more of them."""
    main = copy / Sources.read(copy).mains()[0]

    def shuffled(block):
        lines = block[0].splitlines(keepends=True)
        return "".join(chance.sample(lines, len(lines)))

    more = "".join(f"#include <{name}>\n" for name in chance.sample(HABITS, chance.randrange(4)))
    text = SYSTEM_INCLUDES.sub(shuffled, more + main.read_text("latin-1"))
    main.write_text(f"{text}\nint student() {{ return {chance.randrange(10**9)}; }}\n", "latin-1")


def _make(copy):
    sources = Sources.read(copy)
    makefile = copy / sources.makefiles(sources.mains()[0])[0]
    sandbox = ["bwrap", "--unshare-ipc", "--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev"]
    command = [*sandbox, "--tmpfs", "/tmp", "--bind", copy, copy, "make", "-C", makefile.parent]
    subprocess.run(command, capture_output=True, check=True)


def _timed(work):
    """The result, the time on the clock, and the CPU time of all that the work started."""
    before, began = os.times(), time.perf_counter()
    result = work()
    after = os.times()
    cpu = after.children_user + after.children_system
    return result, time.perf_counter() - began, cpu - before.children_user - before.children_system


def _beside_make(folder, game, count, kind, change=lambda copy, chance: None):
    copies, chance = _copies(game, folder, count), random.Random(1)
    for copy in copies:
        change(copy, chance)
    graded, ours, our_cpu = _timed(lambda: run_harness(folder, "--source", *copies))
    _, megabytes, games = graded
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        _, theirs, their_cpu = _timed(lambda: list(pool.map(_make, copies)))
    scores = " or ".join(sorted({f"{each['score']:g} of {each['max_score']:g}" for each in games}))
    note = (
        f"{ours / theirs:.2f} of the {theirs:.1f} s that their Makefiles take "
        f"({our_cpu / their_cpu:.2f} in CPU time); each scored {scores}"
    )
    return Row("grading: build and grade", f"{count} {kind}", ours, megabytes, note)


def _faulty_and_correct(folder, count):
    def grade(name, traits):
        copies = _copies(REFERENCE, folder / name, count)
        for copy, trait in zip(copies, traits, strict=False):
            path = copy / "traits.cpp"
            path.write_text(path.read_text().replace(': "";', f': "{trait}";'))
        seconds, megabytes, games = run_harness(
            folder, "--checks", "core,live", "--source", *copies
        )
        full = sum(each["score"] == each["max_score"] for each in games)
        return seconds, megabytes, f"{full} with full marks"

    correct = Row("grading: core and live", f"{count} correct games", *grade("correct", []))
    yield correct
    seconds, megabytes, note = grade("faulty", FAULTS)
    note += f"; {seconds / correct.seconds:.2f} times as long as the correct ones"
    yield Row("grading: core and live", f"{count} faulty games", seconds, megabytes, note)
