"""The harness: keys checked a second, a huge map, the default run, and a class of submissions."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import Row
from harness import Game, Settings, Table
from harness.spec import mapfile
from harness.spec.protocol import HEAD

REFERENCE = Path(__file__).parent.parent / "tests" / "harness" / "reference"
# One fault for each submission in turn; the first has none.
FAULTS = ["", "wraps", "moves-unlocked", "notice-under-lock", "admits-sixth", "leaks"]
ECHO = "import os, sys\nrecord = bytes(int(sys.argv[1]))\nwhile os.read(0, 1): os.write(1, record)"
ROUNDS = 5


def measure(options):
    yield from _keys_a_second(2_000 if options.quick else 20_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, megabytes, (game,) = _harness(folder)
        yield Row("harness: default run", "our game", seconds, megabytes, _tally(game))
        for side in [100] if options.quick else [100, 1000]:
            path = folder / "map.txt"
            path.write_text(_cave(side, side))
            seconds, megabytes, (game,) = _harness(folder, path, "--checks", "play-map")
            note = game["checks"][0]["message"]
            yield Row("harness: play a map", f"{side}x{side}", seconds, megabytes, note)
        if sys.platform == "linux" and shutil.which("g++"):
            yield _batch(folder, 4 if options.quick else 30)
            yield _in_a_row(3 if options.quick else 50, folder)


def _cave(rows, cols):
    """A walled map with scattered pillars, and one exit."""
    chance = random.Random(1)
    inside = [
        "*"
        + "".join(chance.choice("* " if row % 2 and col % 2 else " ") for col in range(cols - 2))
        for row in range(rows - 2)
    ]
    return "\n".join(["6", "* " + "*" * (cols - 2), *(row + "*" for row in inside), "*" * cols, ""])


def _keys_a_second(keys):
    """Both are timed in turns, so that they meet the same load; each gives its best round."""
    layout = mapfile.parse(_cave(26, 80).replace("6\n* ", "6\n**"))
    size = HEAD.size + len(layout.walls)
    chance = random.Random(1)
    bare, checked = [], []
    argv = [sys.executable, "-c", ECHO, str(size)]
    with (
        subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as echo,
        Table(Game.bundled(), Settings()) as table,
    ):
        player = table.start(layout)
        table.join()
        to_echo, from_echo = echo.stdin.fileno(), echo.stdout.fileno()
        for _ in range(ROUNDS):
            began = time.perf_counter()
            for _ in range(keys):
                os.write(to_echo, b".")
                os.read(from_echo, size)
            bare.append((time.perf_counter() - began) / keys)
            walk = "".join(chance.choices("hjkl", k=keys))
            began = time.perf_counter()
            player.press(walk)
            checked.append((time.perf_counter() - began) / keys)
    limit, ours = min(bare), min(checked)
    yield Row("harness: bare pipe round trip", "26x80", limit, note=f"{1 / limit:,.0f} a second")
    note = f"{1 / ours:,.0f} a second, {limit / ours:.2f} of the bare pipe's rate"
    yield Row("harness: one model-checked key", "26x80", ours, note=note)


def _harness(folder, *arguments):
    """Run the command. Returns its time, the largest process's memory, and the games' results."""
    report = folder / "report.json"
    argv = [sys.executable, "-m", "harness", *map(str, arguments), "--json", str(report)]
    began = time.perf_counter()
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise RuntimeError(f"{argv} ended with status {process.returncode}")
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return seconds, megabytes, json.loads(report.read_text())["games"]


def _tally(game):
    return f"{game['score']:g} of {game['max_score']:g} checks passed"


def _batch(folder, size):
    sources = [folder / f"student{number}" for number in range(size)]
    for number, source in enumerate(sources):
        shutil.copytree(REFERENCE, source)
        traits = source / "traits.cpp"
        traits.write_text(
            traits.read_text().replace(': "";', f': "{FAULTS[number % len(FAULTS)]}";')
        )
    before = os.times()
    seconds, megabytes, games = _harness(folder, "--source", *sources)
    after = os.times()
    busy = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    clean = sum(game["score"] == game["max_score"] for game in games)
    note = f"{busy / seconds:.1f} cores busy; {clean} with full marks; the memory is the compiler's"
    return Row("harness: build and grade", f"{size} C++ games", seconds, megabytes, note)


def _in_a_row(runs, folder):
    """A correct game passes whatever its chance."""
    results = [
        _harness(folder, "--source", REFERENCE, "--checks", "core,live", "--seed", seed)
        for seed in range(runs)
    ]
    clean = sum(game["score"] == game["max_score"] for _, _, (game,) in results)
    seconds = sum(seconds for seconds, _, _ in results) / runs
    note = f"full marks in {clean} of {runs} runs, each with another seed"
    return Row("harness: build and grade", "1 correct C++ game", seconds, note=note)
