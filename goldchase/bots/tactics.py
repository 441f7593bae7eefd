"""What a better bot works out in a match: which piece to try, where to catch, and where to run."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from goldchase import paths
from goldchase.board import Direction, Grid, bearing
from goldchase.rules import match

MOST_SQUARES = 20_000
"""On a larger board this much thinking would cost more time than it saves."""

_CELLS_KEPT = 1_000_000
"""Bounds the memory that the kept distances take, to about 8 MB."""
_PIECES_WEIGHED = 12
_STOP = 5
"""Stopping at a piece takes as long as this many steps."""


class Tactics:
    """Plans on one set of walls. It keeps the distances that it has measured."""

    def __init__(self, grid: Grid, exits: Sequence[int]) -> None:
        self._grid, self._exits = grid, exits
        kept = _CELLS_KEPT // len(grid.cells)
        self._from = lru_cache(kept)(lambda square: paths.Distances(grid, [square]))
        """`self._from(one)[other]` is the number of steps between two squares."""

    def best_piece(
        self, here: int, pieces: Sequence[int], suspects: Sequence[int], others: Sequence[int]
    ) -> list[int]:
        """The piece that leads soonest to the real gold, as a list that is empty if none does.

        The real gold is one of the suspects, but another piece may be worth a detour for its clue.
        """
        from_here = self._from(here)
        suspects = sorted(suspects, key=from_here.__getitem__)[:_PIECES_WEIGHED]
        nearby = sorted(pieces, key=from_here.__getitem__)[:_PIECES_WEIGHED]
        choices = [piece for piece in {*nearby, *suspects} if piece != here]
        rival_steps = {
            piece: min((self._from(piece)[other] for other in others), default=paths.FAR)
            for piece in choices
        }
        rivals_next = min(choices, key=rival_steps.__getitem__, default=here)
        if len(suspects) > 1 and rival_steps[rivals_next] < from_here[rivals_next]:
            choices.remove(rivals_next)  # It will be gone before we get there.
        choices.sort(key=lambda piece: from_here[piece] + self._steps_left(piece, suspects))
        return choices[:1]

    def _steps_left(self, piece: int, suspects: Sequence[int]) -> float:
        """The average number of steps to the real gold from a piece whose clue we have read."""
        groups: dict[Direction, list[int]] = defaultdict(list)
        for suspect in suspects:
            if suspect != piece:
                groups[bearing(piece, suspect, self._grid.cols)].append(suspect)
        from_piece, total = self._from(piece), 0.0
        for group in groups.values():
            nearest = min(group, key=from_piece.__getitem__)
            total += len(group) * (_STOP + from_piece[nearest] + self._steps_left(nearest, group))
        return total / max(len(suspects), 1)

    def cut_off(self, here: int, carrier: int) -> int:
        """The first square on the carrier's way out that we can reach before them."""
        from_here = self._from(here)
        way_out = reversed(paths.shortest(self._grid, carrier, self._exits))
        for steps, square in enumerate([carrier, *way_out]):
            if from_here[square] * match.STEP <= steps * match.CARRIER_STEP + match.STEP:
                return square
        return carrier

    def safest_exits(self, here: int, others: Sequence[int]) -> list[int]:
        """The exits that we reach before any chaser can; all of them if there is none such."""
        from_here, chasers = self._from(here), [self._from(other) for other in others]

        def is_safe(square: int) -> bool:
            ours = (from_here[square] + 1) * match.CARRIER_STEP
            return all(ours < chaser[square] * match.STEP for chaser in chasers)

        return list(filter(is_safe, self._exits)) or list(self._exits)
