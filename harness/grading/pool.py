"""Jobs in forked workers, a few at a time. Leaving the pool stops them and lets them tidy up."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

from harness.driver.process import adopting_orphans
from harness.driver.signals import INTERRUPTS, Interrupted, stop_on_signals, uninterrupted


class Pool:
    """A job's result, or the exception that it raised, goes to its callback in this process."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._running: dict[Any, tuple[Any, Callable[[Any], None]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with uninterrupted():
            for pipe, (worker, _) in self._running.items():
                worker.terminate()
                pipe.close()
            for worker, _ in self._running.values():
                worker.join()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def full(self) -> bool:
        return len(self._running) >= self._size

    def start(self, job: Callable[[], object], callback: Callable[[Any], None]) -> None:
        context = multiprocessing.get_context("fork")
        reader, writer = context.Pipe(duplex=False)
        worker = context.Process(target=_work, args=(job, writer))
        with uninterrupted(), writer:
            worker.start()
            self._running[reader] = worker, callback

    def collect(self, seconds: float) -> None:
        """Wait this long at most for jobs to finish."""
        ready: list[Any] = wait(list(self._running), seconds)
        for pipe in ready:
            try:
                result = pipe.recv()
            except EOFError:
                result = RuntimeError("the worker process was killed")
            worker, callback = self._running.pop(pipe)
            pipe.close()
            worker.join()
            callback(result)


def _work(job: Callable[[], object], pipe: Any) -> None:
    try:
        stop_on_signals()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, INTERRUPTS)
        try:
            with adopting_orphans():
                result = job()
        except (Exception, SystemExit) as error:
            result = RuntimeError(describe(error))
        pipe.send(result)
        signal.pthread_sigmask(signal.SIG_BLOCK, INTERRUPTS)
    except (Interrupted, BrokenPipeError):
        return


def describe(error: BaseException) -> str:
    """An exception and where it arose, in one line."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"
