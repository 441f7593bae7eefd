"""The signals that ask the harness to stop, and how it tidies up when one comes."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTS = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP}


class Interrupted(KeyboardInterrupt):
    """One of the INTERRUPTS has come. The argument is its number."""


def stop_on_signals() -> None:
    """Raise `Interrupted` for the first such signal, and ignore the rest while tidying up."""

    def stop(number: int, frame: object) -> None:
        for other in INTERRUPTS:
            signal.signal(other, lambda *_: None)
        raise Interrupted(number)

    for number in INTERRUPTS:
        # A signal that is already ignored, as under nohup, stays so.
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off the INTERRUPTS and time limits, so that nothing is left half made or removed."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {*INTERRUPTS, signal.SIGALRM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
