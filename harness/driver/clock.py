"""Waiting for a game fairly.

The wall clock is a poor judge of a game. It runs on while the game waits for a CPU on a busy
machine, and while the grader has pressed Ctrl-Z. It also makes the harness sit out a whole
time-out on a game that will plainly never answer. So the harness waits in short laps, and looks at
the game's threads after each:

- If one of them wants a CPU, the lap counts only for as much CPU time as the game was given.
- If all are asleep with no timer set, nothing but the harness can wake them. Waiting is useless.
- Otherwise the game is taking its own time, and the lap counts in full.
"""

import time
from collections.abc import Callable, Iterator, Sequence

from harness.driver.procfs import Process, Thread

LONGEST_LAP = 0.2  # A longer lap means that the harness itself was held up, so the rest is ignored.
LEAST_SHARE = 0.02  # A busy game is charged at least this share of a CPU, so that every wait ends.


def pauses(first: float, longest: float = 0.01) -> Iterator[float]:
    """Ever longer pauses, so that a short wait ends promptly and a long one costs little."""
    while True:
        yield first
        first = min(first * 1.5, longest)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition comes true in time. This is for waits that judge no game."""
    deadline = time.monotonic() + seconds
    pause = pauses(0.0001)
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(next(pause))
    return True


def is_busy(processes: Sequence[Process]) -> bool:
    return any(thread.is_busy for process in processes for thread in process.threads())


class Stopwatch:
    """The time that some processes have had for themselves."""

    excused = 0.0  # All the time that this process has waited for games that lacked a CPU.

    def __init__(self) -> None:
        self._lap_began = time.monotonic()
        self._idle = self._busy = 0.0  # seconds on the wall clock, as they slept or wanted a CPU
        self._worked = 0.0  # the seconds of CPU that they got
        self._cpu: dict[Process, float] = {}

    @property
    def seconds(self) -> float:
        return self._idle + min(max(self._worked, self._busy * LEAST_SHARE), self._busy)

    def lap(self, processes: Sequence[Process]) -> None:
        """Call this before reading their pipes, which may wake one that has slept all the lap."""
        now, before = time.monotonic(), self.seconds
        lap, self._lap_began = min(now - self._lap_began, LONGEST_LAP), now
        if is_busy(processes):
            cpu = {process: process.cpu_seconds() for process in processes}
            self._busy += lap
            self._worked += sum(max(0, cpu[each] - self._cpu.get(each, cpu[each])) for each in cpu)
            self._cpu = cpu
            Stopwatch.excused += lap - (self.seconds - before)
        else:
            self._idle += lap


def asleep(processes: Callable[[], Sequence[Process]], *, sealed: bool) -> bool:
    """Whether all the processes are sure to stay asleep until somebody else wakes one.

    Unless they are `sealed` off from the world, a socket may bring something at any time.
    """
    wakers = ("anon_inode:[timerfd]", "anon_inode:[signalfd]", *(() if sealed else ["socket:"]))
    seen: dict[Process, list[Thread]] = {}
    for process in processes():
        threads = seen[process] = process.threads()
        for thread in threads:
            if thread.state != "S" or thread.takes_alarms:
                return False
            if not process.waits_without_limit(thread):
                return False
    for process in seen:
        if process.read("timers"):
            return False
        if any(target.startswith(wakers) for target in process.descriptors().values()):
            return False
    # One may have woken another while they were being looked at, unless none has run since.
    return seen == {process: process.threads() for process in processes()}
