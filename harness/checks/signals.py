"""Signals that should make a player leave as Q does."""

import signal
from collections.abc import Callable
from functools import partial

from harness.checks.layouts import MINE
from harness.checks.leftovers import expect_tidy, leftovers
from harness.checks.registry import check
from harness.checks.steering import in_order
from harness.play.player import Player
from harness.play.referee import departures
from harness.play.table import Table
from harness.spec.failure import Crash, Failure
from harness.spec.rules import Rule

TOO_TIDY = "A handler unlinks the semaphore and the shared memory only if no player is left."


def _all_leave(
    table: Table, order: list[int], leave: Callable[[Player], None], deed: str
) -> tuple[list[str], Failure | None]:
    """Start a game, and have its players leave in this order.

    Returns what remained after each had gone, and the first fault in that.
    """
    remains, fault = [], None
    for player in in_order(table.gather(MINE, len(order), least=1), order):
        player.step_aside()
        leave(player)
        remains.append(table.room.describe(table.room.all_objects()))
        if table.players and not fault and (gone := table.referee.removed_objects()):
            message = f"Player {player.number} {deed} and removed {table.room.describe(gone)}"
            fault = Failure(f"{message} in mid-game.", Rule.CREATOR_QUITS, hint=TOO_TIDY)
    left, hint = leftovers(table)
    if left and not fault:
        fault = Failure(f"Every player {deed}, and {left}.", Rule.CLEAN_UP, hint=hint)
    return [*remains, left], fault and table.referee.annotate(fault)


def _signal_everyone(table: Table, number: signal.Signals) -> None:
    deed = f"got {number.name}"

    def signal_all(order: list[int]) -> tuple[list[str], Failure | None]:
        """If that crashes the game and Q does too, the crash is left to the `quit` check."""
        leave = partial(Player.kill, signal=number)
        try:
            return _all_leave(table, order, leave, deed)
        except Crash:
            table.attempt(partial(_all_leave, table, order, Player.quit, "quit"))
            if not departures.crashes_on_quitting(table.referee):
                raise
        table.noted[Rule.QUIT].always_counts = True
        return _all_leave(table, order, leave, deed)

    def scene(order: list[int]) -> None:
        remains, fault = signal_all(order)
        if not fault:
            expect_tidy(table, f"Every player {deed}")
            return
        has_handler = all(link.child.status != -number for link in table.room.links)
        if not has_handler or _all_leave(table, order, Player.quit, "quit")[0] != remains:
            fault.rule = None
            raise fault
        # The handler does do as Q does, so the fault belongs to the check about quitting.
        assert fault.rule
        fault.fatal, fault.always_counts = False, True
        table.referee.noted.pop(fault.rule, None)  # It has just been noted for Q as well.
        table.referee.report(fault)

    table.require(partial(scene, [2, 1]), partial(scene, [1]))
    if table.thorough and not table.attempt(partial(scene, [1, 5, 3, 4, 2])):
        table.attempt(partial(scene, [1, 2]))


@check("live", needs=[Rule.MOVE])
def sigterm(table: Table) -> None:
    """SIGTERM makes a player leave as Q does.

    Install a handler that takes the player off the board and, if they are the last, unlinks.
    """
    _signal_everyone(table, signal.SIGTERM)


@check("live", needs=[Rule.MOVE])
def sigint(table: Table) -> None:
    """SIGINT makes a player leave as Q does.

    Give it the same handler as SIGTERM.
    """
    _signal_everyone(table, signal.SIGINT)


@check("live", needs=[Rule.MOVE])
def sighup(table: Table) -> None:
    """SIGHUP makes a player leave as Q does.

    Give it the same handler as SIGTERM.
    """
    _signal_everyone(table, signal.SIGHUP)
