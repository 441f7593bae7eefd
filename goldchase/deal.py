"""Chance: where gold and players are placed. All of it follows from the room's seed."""

from collections.abc import Sequence
from itertools import chain
from random import Random
from typing import NamedTuple

from goldchase.board import FOOL, NOWHERE, SEATS
from goldchase.state import Setup, State


class Deal(NamedTuple):
    """The start of a round."""

    board: bytes
    """The walls and the fool's gold."""
    gold: int
    starts: Sequence[int]
    """Squares for the players in turn, all different while the floor lasts."""


_latest: tuple[Setup, int, Deal] | None = None


def deal(setup: Setup, round_: int) -> Deal:
    """A round's deal. The latest is remembered, so it can be made ready outside the lock."""
    global _latest
    if _latest is None or _latest[0] is not setup or _latest[1] != round_:
        _latest = setup, round_, _deal(setup, Random(f"{setup.seed} round {round_}"))
    return _latest[2]


def _deal(setup: Setup, random: Random) -> Deal:
    layout = setup.layout
    fools = max(layout.gold - 1, 0)
    rest = len(layout.region) - fools
    wanted = min(rest, SEATS + (layout.gold > 0))
    board = bytearray(layout.walls)
    if fools < rest:  # Draw whichever are fewer: the squares with fool's gold, or those without.
        drawn = random.sample(layout.region, wanted + fools)
        for square in drawn[wanted:]:
            board[square] = FOOL
    else:
        drawn = random.sample(layout.region, rest)
        for square in layout.region:
            board[square] = FOOL
        for square in drawn:
            board[square] = 0
    free = drawn[:wanted]
    gold = free.pop() if layout.gold else NOWHERE
    return Deal(bytes(board), gold, [free[seat % len(free)] for seat in range(SEATS)])


def drop(setup: Setup, state: State, board: Sequence[int]) -> int:
    """Where a newcomer lands in mid-round: on empty floor, or on a player if none is left."""
    random = Random(f"{setup.seed} arrival {state.arrivals}")
    region = setup.layout.region
    tries = (random.choice(region) for _ in range(100))
    for square in chain(tries, region):
        if not board[square]:
            return square
    return random.choice([square for square in state.squares if square != NOWHERE])
