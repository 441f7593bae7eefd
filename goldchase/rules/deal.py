"""Chance: where gold and players are placed. All of it follows from the room's seed."""

from collections.abc import Sequence
from itertools import chain
from random import Random

from goldchase.board import FOOL, NOWHERE, SEATS, Layout
from goldchase.records import Record
from goldchase.state import Setup, State


class Deal(Record):
    """The start of a round."""

    board: bytes
    """The walls and the fool's gold."""
    gold: int
    starts: Sequence[int]
    """Squares for the players in turn, all different while the floor lasts."""


class Dealer:
    """Deals a room's rounds.

    Dealing is too slow to do under the lock. So the dealer keeps its latest deal, and a room tries
    a rule once before it takes the lock.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._latest: dict[tuple[int, int | None], Deal] = {}

    def deal(self, number: int, fair_to: int | None = None) -> Deal:
        """The room's deal with this number: left to chance, or fair to so many match players."""
        if (number, fair_to) not in self._latest:
            self._latest = {(number, fair_to): self._make(number, fair_to)}
        return self._latest[number, fair_to]

    def _make(self, number: int, fair_to: int | None) -> Deal:
        layout, random = self._setup.layout, Random(f"{self._setup.seed} round {number}")
        if fair_to is None:
            return _by_chance(layout, random)
        # These are imported late, so that free play starts sooner.
        from goldchase.generate import random_map
        from goldchase.rules import fair

        if self._setup.options.random_maps:
            layout = random_map(layout.rows, layout.cols, random)
        pieces, starts = fair.place(layout, fair_to, random)
        board = bytearray(layout.walls)
        gold = pieces.pop(random.randrange(len(pieces)))
        for square in pieces:
            board[square] = FOOL
        return Deal(bytes(board), gold, starts)

    def drop(self, state: State, board: Sequence[int]) -> int:
        """Where a newcomer lands in mid-round: on empty floor, or on a player if none is left."""
        random = Random(f"{self._setup.seed} arrival {state.status.arrivals}")
        region = self._setup.layout.region
        tries = (random.choice(region) for _ in range(100))
        for square in chain(tries, region):
            if not board[square]:
                return square
        return random.choice([square for square in state.squares if square != NOWHERE])


def _by_chance(layout: Layout, random: Random) -> Deal:
    """A deal for free play. What a seed deals must not change, so neither may the draws."""
    fools = max(layout.gold - 1, 0)
    rest = len(layout.region) - fools
    wanted = min(rest, SEATS + (layout.gold > 0))  # Squares for the players and the real gold.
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
