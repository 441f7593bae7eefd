"""`goldchase-map`, as a command, on ordinary maps and on the worst patterns."""

import argparse
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import Row
from benchmarks.rig import BIN, rig
from goldchase.generate import STYLES, random_map


def _patterns() -> dict[str, tuple[int, list[str]]]:
    random = Random(1)
    turns = [" " + "*" * 999, "*" * 999 + " "]
    return {
        "all floor": (5, [" " * 1000] * 1000),
        "half of it gold": (500_000, [" " * 1000] * 1000),
        "chequered": (0, [" *" * 500, "* " * 500] * 500),
        "one winding passage": (5, [" " * 1000, turns[0], " " * 1000, turns[1]] * 250),
        "noise": (5, ["".join(random.choices("*  ", k=1000)) for _ in range(1000)]),
    }


def _timed(repeats: int, *arguments: object) -> float:
    """The best of so many runs of the whole command."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        done = subprocess.run([BIN / "goldchase-map", *map(str, arguments)], capture_output=True)
        times.append(time.perf_counter() - began)
        if not done.stdout:
            raise RuntimeError(done.stderr)
    return min(times)


def _untidy(path: Path) -> Path:
    """The same map, indented, double-spaced and in UTF-16."""
    lines = path.read_text().splitlines()
    path.write_text("".join(f"    {line} \n\n" for line in lines), "utf-16")
    return path


def _random_map(rows: int, cols: int, style: str) -> float:
    """What a match waits for before each round of `goldchase random`, apart from the deal."""
    times = []
    for seed in range(9):
        began = time.perf_counter()
        random_map(rows, cols, Random(seed), style=style)
        times.append(time.perf_counter() - began)
    return median(times)


def measure(options: argparse.Namespace) -> Iterator[Row]:
    timed = partial(_timed, 1 if options.quick else 3)
    for rows, cols in ((18, 78), (57, 247)):
        times = {style: _random_map(rows, cols, style) for style in STYLES}
        slowest = max(times, key=times.__getitem__)
        yield Row("a random map", f"{rows}x{cols}", times[slowest], note=f"slowest: {slowest}")
    with rig() as place:
        for rows, cols in ((26, 80), (100, 1000), (1000, 1000)):
            size = f"{rows}x{cols}"
            maze = f"as a maze: {timed('generate', size, '--style', 'maze'):.2f} s"
            yield Row("generate a map", size, timed("generate", size), note=maze)
            clean = timed("check", path := place.map(rows, cols))
            untidy = f"indented, double-spaced and UTF-16: {timed('check', _untidy(path)):.2f} s"
            yield Row("check a map", size, clean, note=untidy)
        for name, (gold, lines) in _patterns().items():
            (path := place.folder / "pattern.txt").write_text("\n".join([str(gold), *lines]))
            seat = place.launch(path)
            seconds, megabytes = seat.until("quit") - seat.started, seat.megabytes
            seat.close()
            note = f"checking it: {timed('check', path):.2f} s"
            yield Row("first frame", f"1000x1000, {name}", seconds, megabytes, note)
