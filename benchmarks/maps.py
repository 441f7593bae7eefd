"""`goldchase-map`, as a command, on ordinary maps and on the worst patterns."""

import argparse
import subprocess
import time
from collections.abc import Iterator
from random import Random

from benchmarks import Row
from benchmarks.rig import BIN, rig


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


def _timed(*arguments: object) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        done = subprocess.run([BIN / "goldchase-map", *map(str, arguments)], capture_output=True)
        times.append(time.perf_counter() - began)
        if not done.stdout:
            raise RuntimeError(done.stderr)
    return min(times)


def measure(options: argparse.Namespace) -> Iterator[Row]:
    with rig() as place:
        for rows, cols in ((26, 80), (100, 1000), (1000, 1000)):
            size = f"{rows}x{cols}"
            yield Row("generate a map", size, _timed("generate", size))
            yield Row("check a map", size, _timed("check", place.map(rows, cols)))
        for name, (gold, lines) in _patterns().items():
            (path := place.folder / "pattern.txt").write_text("\n".join([str(gold), *lines]))
            seat = place.launch(path)
            seconds, megabytes = seat.until("quit") - seat.started, seat.megabytes
            seat.close()
            note = f"checking it: {_timed('check', path):.2f} s"
            yield Row("first frame", f"1000x1000, {name}", seconds, megabytes, note)
