"""A mistake in a check or in the harness itself: ending one that loops, and saying where it is."""

import os
import resource
import signal
import sysconfig
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.driver.clock import Stopwatch
from harness.driver.procfs import seconds_starved

# Code in these places is not the user's.
NOT_THEIRS = (f"{Path(__file__).parents[1]}/", sysconfig.get_path("stdlib"), "<")
TICK = 0.1
TICKS_OF_GRACE = 20


class TimeLimit(BaseException):
    """This is no Exception, so that a check's own `except Exception` lets it pass."""


def describe(error: BaseException) -> str:
    """An exception in one line, with the last place in the user's code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = ([frame for frame in frames if _is_theirs(frame)] or frames)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


def trace(error: BaseException) -> str:
    """An exception's traceback, from where it enters the user's code if it does."""
    report = traceback.TracebackException.from_exception(error)
    theirs = [index for index, frame in enumerate(report.stack) if _is_theirs(frame)]
    del report.stack[: min(theirs, default=0)]
    return "".join(report.format()).rstrip()


def _is_theirs(frame: traceback.FrameSummary) -> bool:
    return not frame.filename.startswith(NOT_THEIRS)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeLimit in the block if it takes too long. If it goes on even so, end the process.

    Time is counted in ticks, so none passes under Ctrl-Z. Time spent waiting for a CPU, by this
    process or by the game that it plays, is taken off.
    """
    ticks = late_ticks = 0
    excused_before = seconds_starved() + Stopwatch.excused

    def tick(number: int, frame: object) -> None:
        nonlocal ticks, late_ticks
        ticks += 1
        excused = seconds_starved() + Stopwatch.excused - excused_before
        if late_ticks or ticks * TICK - excused > seconds:
            late_ticks += 1
            if late_ticks == 1:
                raise TimeLimit(f"it was still running after {seconds:g} s")
            if late_ticks > TICKS_OF_GRACE:
                os._exit(2)

    handler = signal.signal(signal.SIGALRM, tick)
    timer = signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def limit_cpu(seconds: float) -> None:
    """Have this process killed after so much more CPU time, even in one endless call into C."""
    with suppress(ValueError):  # A lower limit is already in force.
        most = int(time.process_time() + seconds)
        resource.setrlimit(resource.RLIMIT_CPU, (most, resource.getrlimit(resource.RLIMIT_CPU)[1]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
