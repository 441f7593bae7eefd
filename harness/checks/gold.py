"""Finding gold, and winning."""

from harness.board import DIRECTIONS, FOOL
from harness.checks.layouts import MINE
from harness.checks.registry import check
from harness.table import Table


@check(needs=["move"])
def fools_gold(table: Table) -> None:
    """Stepping on fool's gold posts a notice, and play goes on.

    Test the square with & G_FOOL after every move. == fails once the player's own bit is set.
    """
    player = table.start(MINE)
    player.fetch(FOOL)
    player.fetch(FOOL)


@check(needs=["move"])
def real_gold(table: Table) -> None:
    """Stepping on the real gold posts a notice, and play goes on.

    Finding the gold is not yet the win: it has to be carried off the board.
    """
    player = table.start(MINE)
    player.fetch()
    player.walk_to(MINE.exits() - {player.square})


@check(needs=["move"])
def no_false_win(table: Table) -> None:
    """Only the player who has the real gold can leave the board.

    Set the has-gold flag for G_GOLD only, and keep it in the process, not in shared memory.
    """
    player = table.start(MINE)
    player.leave()
    player.fetch(FOOL)
    player.leave()
    table.join().fetch()
    player.leave()


@check(needs=["move"])
def win(table: Table) -> None:
    """Moving off any of the four edges with the real gold wins, and the winner is told then.

    Post "You Won!" at the move that leaves the board, not when the gold is picked up, and handle
    all four edges.
    """
    for key in DIRECTIONS:
        table.start(MINE).win(key)
