"""From a key in one terminal to the finished move in another's. Contenders take turns."""

import argparse
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from statistics import median, quantiles

from benchmarks import Row
from benchmarks.rig import Rig, Seat, rig
from tests.support.seeded import Script

TASK = "key to the other screen"
PACES = {"2 ms apart": 0.002, "33 ms apart": 0.033}
"""A held key repeats every 33 ms, which is long enough for the processor's caches to go cold."""
TURN = 10


class Pair:
    """Two players, the first of whom steps to and fro."""

    def __init__(self, mover: Seat, other: Seat) -> None:
        self.mover, self.other = mover, other
        self.times: list[float] = []
        for there, back in ("hl", "lh", "jk", "kj") * 2:
            if self._shows(there) and self._shows(back) and self._shows(there):
                self._keys = cycle((back, there))
                return
        raise RuntimeError("no step of the first player shows on the second's screen")

    def _shows(self, key: str) -> bool:
        for seat in (self.mover, self.other):
            seat.send(" ")  # The C++ games wait for this after each notice.
        for seat in (self.mover, self.other):
            seat.drain(0.05)
        self.mover.send(key)
        shown = bool(self.other.read(0.3))
        self.other.drain(0.02)
        return shown

    def sample(self, gap: float) -> None:
        """Time one key, to the last output that comes before the screen is quiet for `gap`."""
        self.mover.drain()
        sent = self.mover.send(next(self._keys))
        shown = self.other.until()
        while self.other.read(gap):
            shown = time.perf_counter()
        self.times.append(shown - sent)


def _ours(place: Rig, rows: int, cols: int, size: tuple[int, int]) -> Pair:
    path = place.map(rows, cols, 1)
    mover, other = (place.player(path, "--seed", 1, size=size) for _ in range(2))
    script = Script(path, seed=1, players=2)
    for key in script.walk(1, script.square(2))[:-3]:  # Into the other's view.
        mover.send(key)
        mover.drain(0.001)
        other.drain()
    return Pair(mover, other)


def _peer(place: Rig, rows: int, cols: int, size: tuple[int, int], commands: list[str]) -> Pair:
    place.map(rows, cols, 1)
    seats = []
    for command in commands:
        seats.append(place.peer(command, size))
        seats[-1].until()
        seats[-1].drain(0.3)
    return Pair(*seats)


def _echo(place: Rig, *copier: str) -> Pair:
    os.mkfifo(place.folder / "pipe")
    copy = shlex.join(copier)
    mover = place.start(["sh", "-c", f"stty raw -echo; exec {copy} > pipe"])
    other = place.start(["sh", "-c", f"stty raw -echo; exec {copy} < pipe"])
    time.sleep(0.3)
    return Pair(mover, other)


_PYTHON_ECHO = "import os\nwhile data := os.read(0, 99): os.write(1, data)"


def measure(options: argparse.Namespace) -> Iterator[Row]:
    for rows, cols in ((26, 80), (55, 200)):
        size = rows + 6, cols + 2  # Both games show the whole map.
        with ExitStack() as stack:

            def new() -> Rig:
                return stack.enter_context(rig())

            pairs = {"ours": _ours(new(), rows, cols, size)}
            if options.peer:
                commands = [options.peer, options.peer_join or options.peer]
                pairs["peer"] = _peer(new(), rows, cols, size, commands)
            if rows == 26:
                pairs["1000x1000"] = _ours(new(), 1000, 1000, size)
                pairs["two cats"] = _echo(new(), "cat")
                pairs["two Python loops"] = _echo(new(), sys.executable, "-c", _PYTHON_ECHO)
            for pace, gap in PACES.items():
                for pair in [*pairs.values()] * (6 if options.quick else 30):
                    for _ in range(TURN):
                        pair.sample(gap)
                yield from _rows(pairs, f"{rows}x{cols}", pace)


def _rows(pairs: dict[str, Pair], size: str, pace: str) -> Iterator[Row]:
    ours = median(pairs["ours"].times)
    for name, pair in pairs.items():
        middle = median(pair.times)
        task, shown = {
            "ours": (TASK, size),
            "peer": (f"{TASK}, peer", size),
            "1000x1000": (TASK, name),
        }.get(name, ("echo limit", name))
        ratio = "" if name == "ours" else f"{middle / ours:.2f} of our {size} time; "
        tail = f"90th percentile {quantiles(pair.times, n=10)[-1] * 1e6:.0f} µs"
        yield Row(task, f"{shown}, {pace}", middle, pair.other.megabytes, ratio + tail)
        pair.times.clear()
