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
FAST, HELD_KEY, MATCH = 0.002, 0.033, 0.09
"""Seconds between keys. A held key repeats slowly enough for the processor's caches to go cold.
In a match the keys come just slowly enough for each step to be due."""
TURN = 10
"""How many keys a contender is timed on before the next one's turn."""

Size = tuple[int, int]


class Pair:
    """Two players, the first of whom steps to and fro."""

    def __init__(self, mover: Seat, other: Seat, dismiss: str = "") -> None:
        """`dismiss` is the key that the game waits for after each notice, if there is one."""
        self.mover, self.other, self._dismiss = mover, other, dismiss
        self.times: list[float] = []
        for there, back in ("hl", "lh", "jk", "kj") * 2:
            if self._shows(there) and self._shows(back) and self._shows(there):
                self._keys = cycle((back, there))
                return
        raise RuntimeError("no step of the first player shows on the second's screen")

    def _shows(self, key: str) -> bool:
        for seat in (self.mover, self.other):
            seat.send(self._dismiss)
        for seat in (self.mover, self.other):
            seat.drain(0.05)
        self.mover.send(key)
        shown = bool(self.other.read(0.3))
        self.other.drain(MATCH)
        return shown

    def sample(self, gap: float) -> None:
        """Time one key, to the last output that comes before the screen is quiet for `gap`."""
        self.mover.drain()
        sent = self.mover.send(next(self._keys))
        shown = self.other.until()
        while self.other.read(gap):
            shown = time.perf_counter()
        self.times.append(shown - sent)


def _free_play(place: Rig, size: Size, window: Size) -> Pair:
    path = place.map(*size, 1)
    mover, other = (place.player(path, "--seed", 1, size=window) for _ in range(2))
    script = Script(path, seed=1, players=2)
    for key in script.walk(1, script.square(2))[:-3]:  # Into the other's view.
        mover.send(key)
        mover.drain(0.001)
        other.drain()
    return Pair(mover, other)


def _match(place: Rig, size: Size, window: Size) -> Pair:
    path = place.map(*size, 1)
    seats = [place.player(path, "--seed", 1, "--match", size=window) for _ in range(2)]
    for seat in seats:
        seat.send("r")
    for seat in seats:
        seat.drain(1.2)  # The countdown draws something every second.
    return Pair(*seats)


def _peer(place: Rig, size: Size, window: Size, commands: list[str]) -> Pair:
    place.map(*size, 1)
    seats = []
    for command in commands:
        seats.append(place.peer(command, window))
        seats[-1].until()
        seats[-1].drain(0.3)
    return Pair(*seats, dismiss=" ")


def _echo(place: Rig, *copier: str) -> Pair:
    os.mkfifo(place.folder / "pipe")
    copy = shlex.join(copier)
    mover = place.start(["sh", "-c", f"stty raw -echo; exec {copy} > pipe"])
    other = place.start(["sh", "-c", f"stty raw -echo; exec {copy} < pipe"])
    time.sleep(0.3)
    return Pair(mover, other)


_PYTHON_ECHO = "import os\nwhile data := os.read(0, 99): os.write(1, data)"


def measure(options: argparse.Namespace) -> Iterator[Row]:
    turns = 4 if options.quick else 20
    for size in ((26, 80), (55, 200)):
        window = size[0] + 6, size[1] + 2  # Both games show the whole map.
        name = "{}x{}".format(*size)
        with ExitStack() as stack:

            def new() -> Rig:
                return stack.enter_context(rig())

            free = {(TASK, name): _free_play(new(), size, window)}
            match = {(f"{TASK}, in a match", name): _match(new(), size, window)}
            if options.peer:
                commands = [options.peer, options.peer_join or options.peer]
                peer = _peer(new(), size, window, commands)
                free[f"{TASK}, peer", name] = match[f"{TASK}, peer", name] = peer
            if size == (26, 80):
                free[TASK, "1000x1000"] = _free_play(new(), (1000, 1000), window)
                free["echo limit", "two cats"] = _echo(new(), "cat")
                python = _echo(new(), sys.executable, "-c", _PYTHON_ECHO)
                free["echo limit", "two Python loops"] = python
            yield from _contest(free, FAST, turns)
            yield from _contest(free, HELD_KEY, turns)
            yield from _contest(match, MATCH, turns // 2 + 1)


def _contest(pairs: dict[tuple[str, str], Pair], gap: float, turns: int) -> Iterator[Row]:
    """Time the pairs, which are named by task and input. Each is compared with the first."""
    for pair in [*pairs.values()] * turns:
        for _ in range(TURN):
            pair.sample(gap)
    (_, size), ours = next(iter(pairs.items()))
    our_time = median(ours.times)
    for (task, shown), pair in pairs.items():
        middle = median(pair.times)
        ratio = "" if pair is ours else f"{middle / our_time:.2f} of our {size} time; "
        tail = f"90th percentile {quantiles(pair.times, n=10)[-1] * 1e6:.0f} µs"
        pace = f"{shown}, {gap * 1000:.0f} ms apart"
        yield Row(task, pace, middle, pair.other.megabytes, ratio + tail)
        pair.times.clear()
