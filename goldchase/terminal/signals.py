"""Signals, acted on only where that is safe.

After `install`, INT, TERM, HUP and QUIT raise `Quit` and Ctrl-Z stops the process, both at once,
so that they work whatever call is blocking. Between `hold` and `release` they are only noted.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` only adds enums to this, which take 2 ms to load.


class Quit(BaseException):
    """The user, or the system, asked the program to end."""


before_stop: list[Callable[[], None]] = []
"""Called before the process stops for Ctrl-Z."""

if sys.platform == "win32":
    _QUITTING, _STOPPING = (signal.SIGINT, signal.SIGTERM), ()
else:
    _QUITTING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT
    _STOPPING = (signal.SIGTSTP,)
_pending: set[int] = set()
_held = False


def install() -> None:
    """Take over the signals. Do it before curses starts, which then leaves them alone."""
    for number in _QUITTING + _STOPPING:
        signal.signal(number, _note)


def hold() -> None:
    """Put signals off until `release`."""
    global _held
    _held = True


def release() -> None:
    """Act on the signals that were put off, and on later ones as they come."""
    global _held
    _held = False
    if _pending:
        _act()


def act_on_pending() -> None:
    """While signals are held: act on those so far, and go on holding."""
    release()
    hold()


@contextmanager
def allowed() -> Iterator[None]:
    """While signals are held: let them into a block that may wait for long."""
    release()
    try:
        yield
    finally:
        hold()


if sys.platform != "win32":

    def wake(fd: int) -> None:
        """Have each signal write a byte to `fd`, in place of any earlier one; -1 for none.

        Python runs a handler only between statements. A signal that comes just before a call
        blocks is put off for as long as that call lasts, unless the call waits for this byte too.
        """
        if fd >= 0:
            os.set_blocking(fd, False)
        signal.set_wakeup_fd(fd, warn_on_full_buffer=False)

    def wake_for_redrawing() -> None:
        """Have that byte written also when the window is resized, and after a stop."""
        for number in (signal.SIGWINCH, signal.SIGCONT):
            signal.signal(number, lambda *_: None)  # Only a handled signal writes its byte.


def _note(number: int, _frame: object) -> None:
    _pending.add(number)
    if not _held:
        _act()


def _act() -> None:
    if not _pending.isdisjoint(_QUITTING):
        hold()  # A second signal must not break into the clean-up that this one starts.
        raise Quit
    _pending.clear()
    if sys.platform != "win32":
        for step in before_stop:
            step()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, _note)
