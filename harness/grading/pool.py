"""Jobs in forked workers, a few at a time. Leaving the pool stops them and lets them tidy up.

A worker does one job after another. It has a session of its own and is told when the harness ends,
so it tidies up even after a SIGKILL.
"""

import errno
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn, Self

from harness.driver.clock import wait_until
from harness.driver.direct import adopting_orphans
from harness.driver.machine import MachineError, Shortage
from harness.driver.rights import when_orphaned
from harness.driver.signals import Interrupted, stop_on_signals, uninterrupted
from harness.grading import mistakes

SECONDS_TO_TIDY_UP = 15
SHORTAGES = {errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN}


@dataclass
class Mistake:
    """A job went wrong in a way that says nothing about the game."""

    message: str
    traceback: str = ""


@dataclass
class Job:
    """A `call`, which is pickled. Its result, a MachineError or a Mistake goes to `finish`.

    A job with a time limit runs the user's code, and is not trusted. It gets a worker that nothing
    else uses, and is itself blamed if that worker dies or runs short of something.
    """

    call: Callable[[], object]
    finish: Callable[[Any], None]
    game: str  # A worker keeps a game's sandbox open, so it is given more of that game's jobs.
    seconds: float | None = None

    @property
    def is_trusted(self) -> bool:
        return self.seconds is None


@dataclass
class _Worker:
    pid: int
    pipe: Connection
    game: str = ""  # of its last job
    job: Job | None = None


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []
        self._leaving: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with uninterrupted():
            for worker in self._workers.copy():
                self._dismiss(worker)
            if not wait_until(self._reap, SECONDS_TO_TIDY_UP):
                for pid in self._leaving:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)

    @property
    def running(self) -> int:
        return sum(worker.job is not None for worker in self._workers)

    @property
    def full(self) -> bool:
        return self.running >= self._size

    def start(self, job: Job) -> None:
        idle = [worker for worker in self._workers if worker.job is None]
        idle.sort(key=lambda worker: worker.game != job.game)
        with uninterrupted():
            if idle and not job.is_trusted:
                self._dismiss(idle[0])
            worker = idle[0] if idle and job.is_trusted else self._hire()
            worker.job, worker.game = job, job.game
        with suppress(ConnectionError):  # `collect` finds out that it has died.
            worker.pipe.send((job.call, job.seconds))

    def collect(self, seconds: float) -> None:
        """Wait this long at most for jobs to finish."""
        ready = wait([worker.pipe for worker in self._workers if worker.job], seconds)
        for worker in [worker for worker in self._workers if worker.pipe in ready]:
            job, worker.job = worker.job, None
            assert job
            is_fit = job.is_trusted
            try:
                result = worker.pipe.recv()
            except (EOFError, ConnectionError):
                is_fit = False
                result = Mistake("its process ran far out of time, exited, or was killed")
                if job.is_trusted:
                    result = Shortage("a worker was killed, perhaps for lack of memory")
            except Exception as error:  # A check may have put anything into its result.
                result = Mistake(mistakes.describe(error))
            if not is_fit or isinstance(result, Mistake):
                self._dismiss(worker)
            job.finish(result)
        self._reap()

    def _hire(self) -> _Worker:
        ours, theirs = Pipe()
        sys.stdout.flush()
        harness = os.getpid()
        with theirs:
            if (pid := os.fork()) == 0:
                for pipe in [ours, *(worker.pipe for worker in self._workers)]:
                    pipe.close()
                _work(theirs, harness)
        self._workers.append(_Worker(pid, ours))
        return self._workers[-1]

    def _dismiss(self, worker: _Worker) -> None:
        with uninterrupted():
            if worker.job:
                os.kill(worker.pid, signal.SIGTERM)
            worker.pipe.close()
            self._workers.remove(worker)
            self._leaving.append(worker.pid)

    def _reap(self) -> bool:
        """Whether all the dismissed workers have gone."""
        with uninterrupted():
            self._leaving = [pid for pid in self._leaving if not os.waitpid(pid, os.WNOHANG)[0]]
        return not self._leaving


def _work(pipe: Connection, harness: int) -> NoReturn:
    try:
        os.setsid()
        os.umask(0o022)  # A game that runs as another user must be able to read what is built.
        stop_on_signals()
        when_orphaned(signal.SIGTERM)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        with adopting_orphans():
            while os.getppid() == harness:
                result = _attempt(*pipe.recv())
                sys.stdout.flush()
                try:
                    pipe.send(result)
                except (pickle.PicklingError, AttributeError, TypeError) as error:
                    pipe.send(Mistake(f"its result cannot be passed on: {error}"))
    except (Interrupted, EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _attempt(call: Callable[[], object], seconds: float | None) -> object:
    try:
        if seconds is None:
            return call()
        mistakes.limit_cpu(2 * seconds + 5)
        with mistakes.time_limit(seconds):
            return call()
    except Interrupted:
        raise
    except MachineError as error:
        return error
    except BaseException as error:
        is_shortage = isinstance(error, OSError) and error.errno in SHORTAGES
        if seconds is None and (is_shortage or isinstance(error, MemoryError)):
            return Shortage(str(error) or "there was not enough memory")
        return Mistake(mistakes.describe(error), mistakes.trace(error))
