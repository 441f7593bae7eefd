"""Finding gold, and winning."""

from contextlib import suppress

from harness.checks.layouts import MINE
from harness.checks.registry import check
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, FOOL, GOLD
from harness.spec.failure import Blocked, prefacing
from harness.spec.rules import Rule


@check(needs=[Rule.MOVE])
def fools_gold(table: Table) -> None:
    """Fool's gold posts a notice, and play goes on.

    Test the square with & G_FOOL after every move. == fails once the player's own bit is set.
    """
    player = table.start(MINE)
    player.fetch(FOOL)
    player.fetch(FOOL)


@check(needs=[Rule.MOVE])
def real_gold(table: Table) -> None:
    """The real gold posts a notice, and play goes on.

    Finding the gold is not yet the win: it has to be carried off the board.
    """
    player = table.start(MINE)
    player.fetch()
    player.walk_to(MINE.exits() - {player.square})


@check(needs=[Rule.MOVE])
def win(table: Table) -> None:
    """Carrying the gold off any edge posts the win.

    Post "You Won!" at the move that leaves the board, not when the gold is picked up, and handle
    all four edges. Once a player has the real gold, nothing that they step on takes it away.
    """
    for key in DIRECTIONS:
        table.start(MINE).win(key)
    with suppress(Blocked), prefacing("Player 1 found the real gold, then fool's gold."):
        player = table.start(MINE)
        player.fetch(GOLD)
        player.fetch(FOOL)
        player.leave()
