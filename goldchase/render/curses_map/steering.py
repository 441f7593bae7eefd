"""Turns the movement keys into steps: at the match's pace, and on and on for a run.

At most one step ever waits. A later key takes its place, so holding a key builds no backlog.
"""

import time

from goldchase.board import FOOL, GOLD, NOWHERE, WALL, Direction, neighbour
from goldchase.render.base import Map

_FREE_RUN_STEP = 1 / 30
"""Seconds between the steps of a run in free play, which is how fast a held key repeats."""
_LONGEST_WAIT = 0.25
"""A single step that would have to wait longer, as in a countdown or a stun, is dropped."""
_OPENING = 2
"""A run stops where the floor to one side reaches this much further than a square earlier."""


class Steering:
    """What one player's keys have asked for, and has yet to be done."""

    def __init__(self, owner: Map) -> None:
        self._board, self._rows, self._cols = owner.board, owner.rows, owner.cols
        self._view = owner.view
        self._way: Direction | None = None
        self._running = False
        self._stepped_at = 0.0
        # About the square that the run has just left:
        self._side_room: list[int] | None = None
        self._was_before_gold = False

    @property
    def due(self) -> float | None:
        """When the step that is waiting may be taken; None if none is."""
        if self._way is None:
            return None
        return self._view.next_step if self._view.match else self._stepped_at + _FREE_RUN_STEP

    def step(self, way: Direction) -> bool:
        """Ask for one step. True if it may be taken at once; otherwise `take` will give it."""
        self.stop()
        if not self._view.match or (early := self._view.next_step - time.monotonic()) <= 0:
            return True
        if early <= _LONGEST_WAIT:
            self._way = way
        return False

    def run(self, way: Direction) -> None:
        """Ask for steps until there is something worth stopping for."""
        if not (self._running and way == self._way):
            self._way, self._running, self._side_room = way, True, None

    def stop(self) -> None:
        self._way, self._running = None, False

    def take(self) -> Direction | None:
        """The step to take now, if one is due."""
        way, due = self._way, self.due
        if way is None or due is None or time.monotonic() < due:
            return None
        if not self._running:
            self.stop()
        elif not self._run_goes_on(way):
            self.stop()
            return None
        self._stepped_at = time.monotonic()
        return way

    def _run_goes_on(self, way: Direction) -> bool:
        view = self._view
        here = view.squares[view.number - 1] if view.number else NOWHERE
        if here == NOWHERE or view.winner or view.stalled:
            return False
        ahead = neighbour(here, way, self._rows, self._cols)
        if ahead == NOWHERE:
            return view.carrier == view.number
        if self._board[ahead] & WALL:
            return False
        sides = [self._line_from(here, side) for side in ((way[1], way[0]), (-way[1], -way[0]))]
        room_before, self._side_room = self._side_room, [len(side) for side in sides]
        took_gold, self._was_before_gold = self._was_before_gold, self._is_gold(ahead)
        if room_before is None:
            return True
        opens = any(
            now - before >= _OPENING
            for now, before in zip(self._side_room, room_before, strict=True)
        )
        return not (took_gold or opens or any(self._is_goal(s) for side in sides for s in side))

    def _line_from(self, square: int, way: Direction) -> list[int]:
        """The floor in a straight line, up to a wall or the edge."""
        line = []
        while (square := neighbour(square, way, self._rows, self._cols)) != NOWHERE:
            if self._board[square] & WALL:
                break
            line.append(square)
        return line

    def _is_gold(self, square: int) -> bool:
        """Whether a piece that could be the real gold, or give a clue to it, lies there."""
        return bool(self._board[square] & (GOLD | FOOL)) and self._view.carrier is None

    def _is_goal(self, square: int) -> bool:
        view = self._view
        if view.carrier is None:
            return self._is_gold(square) and view.may_be_real(square, self._cols)
        if view.carrier == view.number:
            return square in view.exits
        return square == view.squares[view.carrier - 1]
