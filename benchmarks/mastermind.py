"""Mastermind: starting, keys, hints, reviews, saving, `--solve`, lines, and guesses needed."""

import multiprocessing
import os
import subprocess
import tempfile
import threading
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from random import Random
from statistics import mean, median
from typing import TypeVar
from unittest.mock import patch

from benchmarks import Row
from benchmarks.rig import BIN, peak_megabytes, rig
from goldchase.words import counted
from mastermind.game import Game, Kind
from mastermind.rules import Rules, Turn, score
from mastermind.store import data_folder
from mastermind.store.contents import Contents, DailyResult, Saved, Series
from mastermind.store.file import File

T = TypeVar("T")

COMMAND = BIN / "mastermind"
GAMES = [Rules(4), Rules(5), Rules(5, 8), Rules(6), Rules(6, 10), Rules(7), Rules(8)]
ODD_GAMES = [Rules(7, 10, repeats=False), Rules(13, 3), Rules(20, 2)]


def measure(options: Namespace) -> Iterator[Row]:
    repeats = 2 if options.quick else 9
    games = [Rules(4), Rules(5, 8), Rules(8)] if options.quick else GAMES
    with _empty_data_folder():
        yield from _starts(repeats)
    for played in (1000, 10_000):
        with _empty_data_folder():
            yield from _remembering(played, repeats)
    for length in (4, 100_000, 1_000_000):
        yield _keys(length)
    for rules in games + ([] if options.quick else ODD_GAMES):
        yield _in_a_new_process(_library_hints, rules, 2 * repeats)
    yield _in_a_new_process(_long_history)
    yield _in_a_new_process(_hardest_classic_position)
    for rules in games:
        yield _screen_hints(rules, repeats)
    for rules in games[:2]:
        yield _screen_hints(rules, repeats, "--hard")
    for rules in games + ([] if options.quick else ODD_GAMES):
        yield _screen_review(rules, 2 if options.quick else 4)
    for rules in games:
        yield _solve(rules, repeats)
    for length, guesses in [(4, 10_000), (4, 100_000), (100_000, 10), (1_000_000, 10)]:
        yield _line_game(length, guesses)
    for rules in [Rules(2), Rules(3), Rules(4), Rules(5)]:
        yield _in_a_new_process(_average, rules, None)
    if not options.quick:
        for rules in [Rules(4, 8), Rules(4, 10, repeats=False), Rules(5, 8)]:
            yield _in_a_new_process(_average, rules, None)
        for rules, sample in [(Rules(6), 200), (Rules(8), 50)]:
            yield _in_a_new_process(_average, rules, sample)


def _arguments(rules: Rules, guesses: int = 20) -> list[str]:
    shape = [str(rules.length), str(guesses), "--colours", str(rules.colours)]
    return [str(COMMAND), *shape, *([] if rules.repeats else ["--no-repeats"])]


@contextmanager
def _empty_data_folder() -> Iterator[None]:
    """In place of the user's own."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_DATA_HOME=folder):
        yield


def _in_a_new_process(job: Callable[..., Row], *arguments: object) -> Row:
    """So that no cache is warm, and the memory is the job's own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job, arguments)._replace(megabytes=peak_megabytes(pool.apply(os.getpid)))


def _timed(job: Callable[..., T], *arguments: object) -> tuple[float, T]:
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def _spread(times: Sequence[float]) -> str:
    first, middle = times[0] * 1e3, median(times) * 1e3
    return f"slowest of {len(times)}; first {first:.0f} ms, median {middle:.1f} ms"


def _starts(repeats: int) -> Iterator[Row]:
    for arguments, ready in [
        ("--plain", "guess:"),
        ("", "quit"),
        ("--daily", "quit"),
        ("8", "quit"),
        ("100000", "quit"),
    ]:
        times = []
        for _ in range(repeats):
            with rig() as bench:
                seat = bench.start([COMMAND, *arguments.split()])
                times.append(seat.until(ready) - seat.started)
                megabytes = seat.megabytes
        yield Row("Mastermind: start", f"mastermind {arguments}", median(times), megabytes)


def _keys(length: int) -> Row:
    """From a key to its effect on the screen: a peg placed or taken out, or a page opened."""
    times = []
    with rig() as bench:
        seat = bench.start([COMMAND, length, "--seed", 1])
        seat.until("quit")
        seat.drain(0.3)
        for key in "ab\x7f\x7f? s m " * 5:
            asked = seat.send(key)
            times.append(seat.until() - asked)
            seat.drain(0.01)
        megabytes = seat.megabytes
    note = f"slowest {max(times) * 1e3:.1f} ms"
    return Row("Mastermind: a key", counted(length, "peg"), median(times), megabytes, note)


def _remembering(played: int, repeats: int) -> Iterator[Row]:
    """After so many games, a tenth of them daily ones, and with one more left unfinished."""
    random, contents = Random(6), Contents()
    contents.results[Series(Kind(), False)] = random.choices(range(11), k=played - played // 10)
    for days in range(played // 10):
        contents.dailies[date.today() - timedelta(days + 1)] = DailyResult(5, False)
    contents.put(Saved(10**7, Game(Kind(), "FACE").after_guess("AABB"), Kind()))
    os.makedirs(data_folder())
    starts, guesses, size = [], [], f"after {played:,} games"
    for _ in range(repeats):
        File(data_folder()).write(contents)
        with rig() as bench:
            seat = bench.start([COMMAND])
            starts.append(seat.until("quit") - seat.started)
            seat.until("possible")
            seat.send("ccdd")
            seat.drain(0.05)
            asked = seat.send("\r")
            guesses.append(seat.until("0b,1w") - asked)
            megabytes = seat.megabytes
    yield Row("Mastermind: resume a game", size, median(starts), megabytes)
    yield Row("Mastermind: a guess, saved", size, median(guesses), megabytes)
    times = [_timed(subprocess.check_output, [COMMAND, "--stats"])[0] for _ in range(repeats)]
    yield Row("Mastermind: --stats", size, median(times), note="the whole command")


def _screen_review(rules: Rules, games: int) -> Row:
    """From the key to the page, after ten random guesses, or after one colour at a time."""
    random, times = Random(7), []
    for game in range(games):
        guesses = [rules.random_code(random) for _ in range(10)]
        if game % 2:
            guesses = [letter * rules.length for letter in rules.letters]
        with rig() as bench:
            seat = bench.start([*_arguments(rules), "--seed", game])
            seat.until("quit")
            seat.send("".join(f"{guess}\r" for guess in guesses) + "uu")
            seat.until("review")
            asked = seat.send("v")
            times.append(seat.until("Review") - asked)
            megabytes = seat.megabytes
    return Row("Mastermind: review on screen", str(rules), max(times), megabytes, _spread(times))


def _guess(rules: Rules, history: Sequence[Turn]) -> str:
    from mastermind.solver import best_guess

    return best_guess(history, rules.length, rules.colours, rules.repeats)


def _library_hints(rules: Rules, games: int) -> Row:
    """Whole games, which open with no guess, one or two random ones, or a single colour."""
    loading, _ = _timed(__import__, "mastermind.solver")
    random, times = Random(1), []
    for game in range(games):
        code = rules.random_code(random)
        openings = [rules.random_code(random) for _ in range(game % 4)]
        history = [score(g, code) for g in (["B" * rules.length] if game % 4 == 3 else openings)]
        while not (history and history[-1].won):
            seconds, guess = _timed(_guess, rules, history)
            times.append(seconds)
            history.append(score(guess, code))
    note = f"{_spread(times)}; the import took {loading * 1e3:.0f} ms"
    return Row("Mastermind: best_guess", str(rules), max(times), note=note)


def _long_history() -> Row:
    rules, random = Rules(6), Random(1)
    history = [score(rules.random_code(random), "FACADE") for _ in range(1000)]
    _guess(Rules(), [])
    return Row("Mastermind: best_guess", f"{rules}, 1,000 turns", _timed(_guess, rules, history)[0])


def _hardest_classic_position() -> Row:
    """Of the positions after two guesses, this is among the slowest to search."""
    _guess(Rules(), [])
    seconds, _ = _timed(_guess, Rules(), [Turn("ABCD", 1, 1), Turn("BCDA", 0, 2)])
    return Row("Mastermind: best_guess", f"{Rules()}, hardest", seconds)


def _screen_hints(rules: Rules, games: int, *options: str) -> Row:
    """From the key to the hint's text. The first is asked for the moment the board appears."""
    random, times, first = Random(2), [], []
    for game in range(games):
        with rig() as bench:
            seat = bench.start([*_arguments(rules), "--seed", game, *options])
            seat.until("quit")
            for turn in range(2 if options else 4):
                asked = seat.send("t")
                (times if turn else first).append(seat.until("Hint:") - asked)
                megabytes = seat.megabytes
                if not (options and turn):  # Hard mode would refuse a second random guess.
                    seat.send(f"x{rules.random_code(random)}\r")
                    seat.until("wrong place")
    note = f"slowest of {len(times)}; one asked for at once waits {median(first) * 1e3:.0f} ms"
    return Row(
        "Mastermind: hint on screen", " ".join([str(rules), *options]), max(times), megabytes, note
    )


def _solve(rules: Rules, games: int) -> Row:
    random = Random(3)
    commands = [
        [*_arguments(rules), "--solve", "--code", rules.random_code(random)] for _ in range(games)
    ]
    times = [_timed(subprocess.check_output, command)[0] for command in commands]
    return Row("Mastermind: --solve", str(rules), median(times), note="the whole command")


def _line_game(length: int, guesses: int) -> Row:
    rules, random = Rules(length), Random(4)
    typed = "".join(f"{rules.random_code(random)[:-1]}A\n" for _ in range(guesses)).encode()
    code = ["--code", "BCDE"] if length == 4 else []  # Not ending in A, it is never guessed.
    pipe = subprocess.PIPE
    start = time.perf_counter()
    with subprocess.Popen(_arguments(rules, guesses) + code, stdin=pipe, stdout=pipe) as game:
        assert game.stdin and game.stdout
        feeder = threading.Thread(
            target=lambda pipe: (pipe.write(typed), pipe.flush()), args=[game.stdin]
        )
        feeder.start()
        next(line for line in game.stdout if line.startswith(b"Would you like"))
        seconds, megabytes = time.perf_counter() - start, peak_megabytes(game.pid)
        feeder.join()
    size = f"{counted(length, 'peg')}, {counted(guesses, 'guess')}"
    return Row("Mastermind: line game", size, seconds, megabytes, "the whole command")


def _average(rules: Rules, sample: int | None) -> Row:
    """Plays every code, or a random sample of them."""
    from mastermind.solver.codes import decode, every_code

    indices = Random(5).sample(range(rules.size), sample or rules.size)
    codes = [decode(rules, every_code(rules), index) for index in indices]
    seconds, lengths = _timed(lambda: list(_game_lengths(rules, codes, [])))
    played = f"{sample} random codes" if sample else f"all {rules.size:,} codes"
    note = f"{mean(lengths):.3f} on average, {sum(lengths):,} in all, at most {max(lengths)}"
    return Row("Mastermind: guesses needed", f"{rules}, {played}", seconds, note=note)


def _game_lengths(rules: Rules, codes: Sequence[str], history: list[Turn]) -> Iterator[int]:
    guess, groups = _guess(rules, history), defaultdict(list)
    for code in codes:
        groups[score(guess, code)].append(code)
    for turn, group in groups.items():
        yield from [len(history) + 1] if turn.won else _game_lengths(rules, group, [*history, turn])
