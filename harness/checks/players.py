"""Several players: joining, sharing the board, and meeting on it."""

from functools import partial

from harness.checks.layouts import MINE, YARD
from harness.checks.registry import check
from harness.checks.steering import find_space, meet
from harness.play.referee import arrivals
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, FOOL, SEATS
from harness.spec.failure import prefacing
from harness.spec.rules import Rule


@check()
def join(table: Table) -> None:
    """A second player joins the same game.

    Only the first player makes and fills the shared memory. The others open and map what is there.
    """
    table.start(MINE)
    table.join()


@check(needs=[Rule.MOVE, Rule.JOIN], covered_by=Rule.MOVE)
def shared_board(table: Table) -> None:
    """Each player sees the other's moves.

    Give Map a pointer into the shared memory, mapped with MAP_SHARED, and not a copy.
    """
    first, second = table.gather(MINE, 2)
    for mover, watcher in [(first, second), (second, first)] * 2:
        mover.look()
        mover.step_aside()
        watcher.look()


@check(needs=[Rule.SHARED_BOARD], covered_by=Rule.CROSSING)
def sharing(table: Table) -> None:
    """A player may step onto another player's square.

    Only walls block a move. If your rules say otherwise, leave this check out: --skip sharing.
    """
    _cross(table, 2)


@check(needs=[Rule.SHARED_BOARD])
def crossing(table: Table) -> None:
    """Players who meet never wipe each other out.

    Set and clear the one bit, with |= and &= ~. Assigning to the square erases whoever is there.
    """

    def cross_and_quit() -> None:
        _cross(table, table.seats_to_try)
        # Player 3 stays apart, to see a square before whoever was wiped off it can come back.
        first, second, *others = table.players
        for visitor in others[1:]:
            meet(table, visitor, first)
        for leaver, host in [(second, first), *((first, other) for other in others[1:2])]:
            if leaver.square != host.square:
                meet(table, leaver, host)
            leaver.quit()

    def win_from_a_shared_square() -> None:
        host, winner, *_ = table.gather(MINE, 3, least=2)
        host.walk_to(table.layout.exits())
        winner.fetch()
        meet(table, winner, host)
        if winner.square == host.square:
            winner.press(table.layout.ways_off(host.square)[0])

    def meet_on_gold() -> None:
        """If found gold stays on show, the square holds more than a player."""
        host, visitor = table.gather(MINE, 2)
        host.fetch(FOOL)
        meet(table, visitor, host)
        visitor.step_aside()
        host.step_aside()

    table.require(cross_and_quit, partial(_cross, table, 2))
    if table.thorough:
        table.attempt(meet_on_gold)
    if table.thorough and Rule.SHARING not in table.noted:
        table.attempt(win_from_a_shared_square)


def _cross(table: Table, most: int) -> None:
    """The creator and a joiner each walk over the other, in every direction."""
    first, second = table.gather(YARD, 2)
    for visitor, host in [(second, first), (first, second)]:
        find_space(table, host)
        for key in DIRECTIONS:
            meet(table, visitor, host, key)
            if visitor.square == host.square:
                visitor.press(key)
    meet(table, second, first)
    first.step_aside()
    table.fill(most)


@check(needs=[Rule.SHARED_BOARD])
def numbers(table: Table) -> None:
    """Up to five join, each on the lowest free number.

    Claim the number in shared memory before the first getKey, and give it back on quitting.
    """

    def fill_up() -> None:
        """All five join before anybody presses a key."""
        table.start(MINE, look=False)
        for _ in SEATS[1:]:
            table.join(look=False, rule=Rule.NUMBERS if table.referee.joins else None)
        for player in table.players:
            player.look()

    def take_the_free_seats() -> None:
        if len(table.players) < len(SEATS):
            fill_up()
        for leavers in [(4, 2), (5, 3, 1)] if table.thorough else [(4, 1)]:
            for number in leavers:
                next(player for player in table.players if player.number == number).quit()
            for _ in leavers:
                table.join()

    table.require(fill_up)
    table.attempt(take_the_free_seats)


@check(needs=[Rule.SHARED_BOARD])
def sixth_player(table: Table) -> None:
    """A sixth player is refused, and the five play on.

    When no number is free, give the semaphore back, touch nothing else, and exit.
    """
    players = table.gather(MINE, len(SEATS))
    arrivals.turn_away(table.referee)
    with prefacing("A sixth player had been refused."):
        if table.thorough:  # The first may have given up somebody's seat on its way out.
            arrivals.turn_away(table.referee)
        table.referee.blames_this_check = True
        for player in players:
            player.step_aside()
