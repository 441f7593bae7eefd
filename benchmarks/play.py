"""What a player does besides stepping, each timed to what then appears on a terminal."""

import argparse
import os
import select
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

from benchmarks import Row
from benchmarks.rig import BIN, Rig, Seat, rig
from goldchase import paths
from goldchase.board import Grid
from goldchase.rules.deal import Dealer
from tests.support.pty import set_size
from tests.support.seeded import Script

SIZES = (26, 80), (80, 260), (1000, 1000)
"""The usual map, ten times its area, and the largest."""


def measure(options: argparse.Namespace) -> Iterator[Row]:
    repeats = 3 if options.quick else 11
    yield from _start_up(3 * repeats, options.peer)
    for task in (_start_and_join, _scroll_and_resize, _round, _kill, _five, _bots, _match):
        for rows, cols in SIZES:
            with rig() as place:
                for row in task(place, place.map(rows, cols), repeats):
                    yield row._replace(input=f"{rows}x{cols}")
    yield from _typing(repeats)


def _median(repeats: int, job: Callable[[], float]) -> float:
    return median(job() for _ in range(repeats))


def _first_frame(seat: Seat, text: str = "quit") -> tuple[float, float | None]:
    result = seat.until(text) - seat.started, seat.megabytes
    seat.close()
    return result


def _start_up(repeats: int, peer: str | None) -> Iterator[Row]:
    with rig() as place:

        def bare() -> float:
            seat = place.start([sys.executable, "-c", "pass"])
            seat.process.wait()
            return time.perf_counter() - seat.started

        for name, start in (
            ("no arguments", lambda: place.start([BIN / "goldchase"])),
            ("a room and a map named", lambda: place.launch("caverns")),
        ):
            with patch.dict(os.environ, GOLDCHASE_ROOM=place.room):
                runs = [(_first_frame(start()), bare()) for _ in range(repeats)]
            ours, python = median(run[0][0] for run in runs), median(run[1] for run in runs)
            note = f"{ours / python:.2f} times `python -c pass`"
            yield Row("first frame", name, ours, runs[0][0][1], note)
        for name, arguments in (("a lobby", ["--match"]), ("a random map", ["random"])):
            frames = [_first_frame(place.launch(*arguments)) for _ in range(repeats // 3)]
            yield Row("first frame", name, median(t for t, _ in frames), frames[0][1])
        if peer:
            place.map(18, 78)
            theirs = [_first_frame(place.peer(peer), "G") for _ in range(repeats)]
            yield Row("first frame, peer", "18x78", median(t for t, _ in theirs), theirs[0][1])


def _start_and_join(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    for task, arguments in (("first frame", [path]), ("join", [])):
        runs = [_first_frame(place.launch(*arguments)) for _ in range(repeats)]
        yield Row(task, "", median(seconds for seconds, _ in runs), runs[0][1])
        place.player(path)


def _answer(seat: Seat, since: float) -> float:
    """To the end of the next burst of output."""
    shown = seat.until()
    while seat.read(0.005):
        shown = time.perf_counter()
    return shown - since


def _scroll_and_resize(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    script = Script(path, 1)
    seat = place.player(path, "--seed", 1, size=(14, 40))
    keys = script.walk(1, min(script.layout.region))[:150]
    keys += script.walk(1, max(script.layout.region))[:150] * (len(keys) < 150)
    times = sorted(_answer(seat, seat.send(key)) for key in keys)
    yield Row("step that scrolls", "", median(times[len(times) * 3 // 4 :]), note="at 40x14")

    def resize(size: tuple[int, int]) -> float:
        began = time.perf_counter()
        set_size(seat.fd, *size)
        return _answer(seat, began)

    times = [resize(size) for size in [(24, 80), (60, 200)] * repeats]
    yield Row("resize", "", median(times[1::2]), note="to 200x60")


def _type(seat: Seat, keys: str, *others: Seat) -> None:
    for start in range(0, len(keys), 200):
        seat.send(keys[start : start + 200])
        for reader in (seat, *others):
            reader.drain(0.01)


def _round(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    script = Script(path, 1, players=2)
    one, two = (place.player(path, "--seed", 1) for _ in range(2))

    def next_round() -> float:
        _type(one, script.win(1), two)
        one.drain(0.1), two.drain(0.1)
        sent = one.send(script.ready(1))
        return two.until("started") - sent

    yield Row("new round", "", _median(repeats, next_round), note="to the other screen")


def _kill(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    survivor = place.player(path)

    def kill() -> float:
        victim = place.player()
        survivor.drain(0.02)
        began = time.perf_counter()
        victim.process.kill()
        return _answer(survivor, began)

    times = [kill() for _ in range(2 * repeats)]
    yield Row("recovery from SIGKILL", "", median(times), note=f"slowest {max(times) * 1e3:.0f} ms")


def _five(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    """All five hold keys down; then one says something, which shows any lag that has built up."""
    seats, random = [place.player(path) for _ in range(5)], Random(1)
    letters = iter("αβγδεζηθικλμ")

    def hold() -> float:
        for key in random.choices(["hhhhhh", "jjjjjj", "kkkkkk", "llllll"], k=5):
            for repeat in key:
                time.sleep(0.033)
                for seat in seats:
                    seat.drain()
                    seat.send(repeat)
        word = next(letters) * 3
        sent = seats[0].send(f"b{word}\r")
        return seats[4].until(word) - sent

    before, began = _cpu(seats), time.perf_counter()
    lag = _median(repeats, hold)
    share = (_cpu(seats) - before) / (time.perf_counter() - began)
    yield Row("five holding keys down", "", lag, note=f"lag; {share:.0%} of one core in all")


def _cpu(seats: list[Seat]) -> float:
    """Seconds on a processor so far, where /proc tells."""
    files = [Path(f"/proc/{seat.process.pid}/schedstat") for seat in seats]
    return sum(int(file.read_text().split()[0]) for file in files if file.exists()) / 1e9


def _bots(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    script = Script(path, 1)
    grid, region = Grid(script.layout.walls, script.layout.cols), script.layout.region
    began = time.perf_counter()
    paths.shortest(grid, min(region), [max(region)])
    search = time.perf_counter() - began
    seat = place.launch(path, "--bots", 4)
    seconds = seat.until("bot") - seat.started
    note = f"a bot's longest search: {search * 1e3:.1f} ms"
    yield Row("first of 4 bots seated", "", seconds, note=note)


def _match(place: Rig, path: Path, repeats: int) -> Iterator[Row]:
    script = Script(path, 1)
    dealer = Dealer(script.setup)
    numbers = iter(range(repeats))

    def deal() -> float:
        began = time.perf_counter()
        dealer.deal(next(numbers), fair_to=5)
        return time.perf_counter() - began

    yield Row("a fair deal", "", _median(repeats, deal), note="for five players")
    one, two = place.player(path), place.player()
    sent = one.send("p")
    yield Row("calling a match", "", two.until("MATCH") - sent, note="to the other screen")
    two.send("r"), two.drain(0.1)
    sent = one.send("r")
    seconds = two.until("dealt") - sent
    yield Row("ready to countdown", "", seconds, two.megabytes, note="to the other screen")


def _typing(repeats: int) -> Iterator[Row]:
    with rig() as place:
        one, two = place.player("caverns"), place.player()
        letters = iter("ABCDEFGHIJKLMNOPRSTUVWXYZ")
        for name, text in (("20 letters", "x" * 19), ("200 wide characters", "語" * 199)):

            def chat(text: str = text) -> float:
                _type(one, f"b{next(letters)}{text}", two)
                return _answer(two, one.send("\r"))

            yield Row("chat", name, _median(repeats, chat), note="Enter to the other screen")
        for name, wrap in (("pasted", "\x1b[200~{}\x1b[201~"), ("as typed steps", "{}")):
            for count in (10_000, 100_000):
                keys = wrap.format("hl" * (count // 2)) + "q"
                yield Row("flood of keys", f"{count:,} {name}", _flood(one, two, keys.encode()))
                _type(one, ".")


def _flood(seat: Seat, other: Seat, data: bytes) -> float:
    began, seen = time.perf_counter(), b""
    while b"capital" not in seen:
        readable, writable, _ = select.select([seat.fd, other.fd], [seat.fd] * bool(data), [], 20)
        if writable:
            data = data[os.write(seat.fd, data[:1024]) :]
        if seat.fd in readable:
            seen = seen[-20:] + seat.read(0)
        other.drain()
    return time.perf_counter() - began
