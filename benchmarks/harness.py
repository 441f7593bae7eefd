"""The harness: keys checked a second, a huge map, and the default run."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import Row
from harness import Game, Settings, Table
from harness.spec import mapfile
from harness.spec.protocol import HEAD

ECHO = "import os, sys\nrecord = bytes(int(sys.argv[1]))\nwhile os.read(0, 1): os.write(1, record)"
ROUNDS = 5


def measure(options):
    yield from _keys_a_second(2_000 if options.quick else 20_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds, megabytes, (game,) = run_harness(folder)
        yield Row("harness: default run", "our game", seconds, megabytes, _tally(game))
        for side in [100] if options.quick else [100, 1000]:
            path = folder / "map.txt"
            path.write_text(_cave(side, side))
            seconds, megabytes, (game,) = run_harness(folder, path, "--checks", "play-map")
            note = game["checks"][0]["message"]
            yield Row("harness: play a map", f"{side}x{side}", seconds, megabytes, note)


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


def run_harness(folder, *arguments):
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
