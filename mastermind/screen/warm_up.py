"""Loads the solver in the background, while the player thinks about a first guess.

Call `wait` before importing the solver. If two threads import it at once and that fails, the
second is handed half a module, and reports the wrong cause.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from mastermind.rules import Rules

if TYPE_CHECKING:
    from threading import Thread

_thread: "Thread | None" = None


def start(rules: Rules) -> None:
    from threading import Thread

    global _thread
    wait()
    if rules.solvable:
        _thread = Thread(target=_load, args=[rules])
        _thread.start()


def wait() -> None:
    if _thread:
        _thread.join()


def _load(rules: Rules) -> None:
    with suppress(Exception):  # It comes again, and is reported, once the game needs the solver.
        from mastermind.solver import Position

        Position.of(rules)
