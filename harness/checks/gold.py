"""Finding gold, and winning."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from harness.checks.layouts import FIELD, MINE
from harness.checks.registry import check
from harness.checks.steering import MOST_DEALS, Ways, one_for_each_key, pick_up, ways_of
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, FOOL, GOLD, SEATS, Layout, bit, find
from harness.spec.failure import Blocked, WonEarly, prefacing
from harness.spec.model import Kind
from harness.spec.rules import Rule


@check(needs=[Rule.MOVE])
def fools_gold(table: Table) -> None:
    """Fool's gold posts a notice, and play goes on.

    Test the square with & G_FOOL after every move. == fails once the player's own bit is set.
    """
    # The keys by which the creator, and a joiner, have yet to step onto it.
    wanted = [list(DIRECTIONS), list(DIRECTIONS)]

    def scene(players: int) -> None:
        seated = table.gather(replace(MINE, gold=9), players, least=1)
        for player, keys in zip(seated, wanted, strict=False):
            for _ in range(min(len(keys), len(table.model.hidden(FOOL)))):
                pick_up(table, player, FOOL, keys)
            player.step_aside()
        if not table.model.gold_was_found:
            raise table.players[0].no_way()

    def with_the_real_gold() -> None:
        player = table.start(MINE)
        player.fetch(GOLD)
        player.fetch(FOOL)

    table.require(partial(scene, 2), partial(scene, 1))
    for _ in range(MOST_DEALS):
        if any(wanted[: len(table.players)]):
            table.attempt(partial(scene, 2))
    if table.thorough:
        table.attempt(with_the_real_gold)


@check(needs=[Rule.MOVE], covered_by=Rule.WIN)
def real_gold(table: Table) -> None:
    """The real gold posts a notice, and play goes on.

    Finding the gold is not yet the win: it has to be carried off the board.
    """
    # The keys by which player 1 and player 2 have yet to step onto it.
    wanted = {1: list(DIRECTIONS), 2: list(DIRECTIONS)}

    def scene(players: int) -> None:
        finder = table.gather(MINE, players, least=1)[-1]
        with suppress(WonEarly):
            pick_up(table, finder, GOLD, wanted[players])
            finder.step_aside()

    table.require(partial(scene, 1))
    for players in [1, 2] * (len(DIRECTIONS) + 1):
        if wanted[players]:
            table.attempt(partial(scene, players))


@check(needs=[Rule.MOVE])
def win(table: Table) -> None:
    """Carrying the gold off any edge posts the win.

    Post "You Won!" at the move that leaves the board, not when the gold is picked up, and handle
    all four edges. Once a player has the real gold, nothing that they step on takes it away.
    """
    table.require(lambda: _win_past_obstacles(table))
    exits = one_for_each_key(ways_of(Kind.EDGE, table.layout))
    # The keys by which the creator, and a joiner, have yet to step onto the gold.
    creators_keys, joiners_keys = list(DIRECTIONS), list(DIRECTIONS)

    def scene(layout: Layout, seat: int, square: int, key: str, witness: bool) -> None:
        winner = table.gather(layout, max(seat, 1 + witness), least=1)[:seat][-1]
        _win_by(table, winner, square, key, creators_keys if seat == 1 else joiners_keys)

    for index, ((square, key), seat) in enumerate(zip(exits, SEATS[1:], strict=False)):
        table.attempt(partial(scene, MINE, 1, square, key, witness=index % 2 == 0))
        if table.most_players > 1:
            table.attempt(partial(scene, MINE, seat, square, key, witness=False))
    table.attempt(lambda: _win_after_the_creator_has_left(table))
    if table.plays_our_maps:
        field = FIELD
    elif table.attempt(partial(table.start, FIELD)):
        field = table.layout
    else:
        return
    for square, key in _wrapping_exits(field) + _corner_exits(field):
        table.attempt(partial(scene, FIELD, 1, square, key, witness=False))
    for square, key in _wrapping_exits(field) if table.most_players > 1 else []:
        table.attempt(partial(scene, FIELD, 2, square, key, witness=False))


def _wrapping_exits(layout: Layout) -> Ways:
    """On FIELD the next byte in memory beyond these is floor, whereas on MINE it is a wall."""
    ways = [(2 * layout.cols, "h"), (2 * layout.cols - 1, "l")]
    return [way for way in ways if way in ways_of(Kind.EDGE, layout)]


def _corner_exits(layout: Layout) -> Ways:
    """The exits at which a test with < for <= goes wrong."""
    top_right, last = layout.cols - 1, len(layout.walls) - 1
    bottom_left = last - top_right
    ways = [(0, "h"), (0, "k"), (top_right, "k"), (bottom_left, "j"), (last, "j"), (last, "l")]
    return [way for way in ways if way in ways_of(Kind.EDGE, layout)]


def _win_by(table: Table, winner: Player, square: int, key: str, wanted: list[str]) -> None:
    for other in table.players:
        if other is not winner and other.square == square:
            other.step_aside()
    # Try a corner without the gold first. If that goes wrong too, the fault belongs to `edges`.
    if len(table.layout.ways_off(square)) > 1:
        if table.model.board[square] & GOLD:
            raise Blocked("The gold lay on the exit.")
        if (square, key) not in winner.closed_ways() and winner.reaches([square]):
            winner.press(key)
        if (square, key) in winner.closed_ways() or winner.square != square:
            return
    pick_up(table, winner, GOLD, wanted)
    winner.walk_to([square])
    winner.press(key)
    expect_no_return(table, winner)


def _win_past_obstacles(table: Table) -> None:
    """With the gold, bump into a wall and step on fool's gold, and then win."""
    winner = table.start(MINE)
    with suppress(WonEarly):
        winner.fetch()
        bumps = dict(ways_of(Kind.WALL, table.layout))
        winner.walk_to(bumps.keys() - table.layout.exits())
        winner.press(bumps[winner.square])
        if not table.model.hidden(FOOL) or Rule.FOOLS_GOLD in table.noted:
            winner.leave()
            return
        winner.fetch(FOOL)
        with prefacing("Player 1 found the real gold, then fool's gold."):
            winner.leave()


def _win_after_the_creator_has_left(table: Table) -> None:
    first, winner, *_ = table.gather(MINE, 2)
    first.quit()
    with prefacing("Player 1 had left."):
        winner.win(next((key for key in DIRECTIONS if table.layout.exits(key)), "h"))


def expect_no_return(table: Table, winner: Player) -> None:
    """If the winner's game still runs, no key may bring them back to the same round."""
    model = table.model
    if not winner.playing or find(model.board, bit(winner.number)):
        return
    for key in DIRECTIONS:
        if table.strict:
            winner.press(key)
        elif (record := winner.peek(key)) is None:
            return
        elif find(record.board, bit(winner.number)) and not find(record.board, GOLD):
            message = f"Player {winner.number} won, then pressed {key} and is back on the board."
            table.referee.fault(message, Rule.WINNER_LEAVES)
            return
