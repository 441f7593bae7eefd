"""A Map that plays by itself. The board that it is given shows all gold alike."""

import time
from random import Random

from goldchase import paths
from goldchase.board import FOOL, GOLD, NOWHERE, ONLY_WALLS, WALL, Grid, gold_squares, neighbour
from goldchase.controls import STEPS
from goldchase.render.base import Map, View

STEP_SECONDS = (0.11, 0.21)
THINK_SECONDS = (0.3, 0.6)
"""After finding, losing or stealing gold. A chase is won and lost in these pauses."""
START_SECONDS = (1.5, 2.5)
"""At the start of a round, while people look for their markers."""

_LOOKAHEAD = 6


class BotMap(Map):
    """Seeks the nearest gold, chases a known carrier, and runs for an exit around the others."""

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        super().__init__(board, rows, cols, view)
        self._grid = Grid(bytes(board).translate(ONLY_WALLS), cols)
        self._random = Random()
        self._path: list[int] = []
        self._steps_to_replan = 0
        self._due = 0.0
        self._round, self._carrier = 0, self.view.carrier

    def drawMap(self) -> None:
        pass

    def postNotice(self, text: str) -> None:
        pass

    def getKey(self) -> str | None:
        view = self.view
        assert view.wait and view.number
        if (view.round, view.carrier) != (self._round, self._carrier):
            self._pause(START_SECONDS if view.round != self._round else STEP_SECONDS)
            if self._carrier == view.number:  # Robbed.
                self._pause(THINK_SECONDS)
            self._round, self._carrier, self._path = view.round, view.carrier, []
        if view.winner or not (view.gold_left or view.carrier):
            view.wait((), None)
        elif (left := self._due - time.monotonic()) > 0:
            view.wait((), left)
        else:
            self._pause(STEP_SECONDS)
            return self.step(view.squares[view.number - 1])
        return None

    def step(self, here: int) -> str | None:
        """The key to press next."""
        around = {
            neighbour(here, way, self.rows, self.cols): keys[0] for way, keys in STEPS.items()
        }
        view = self.view
        if view.carrier == view.number and NOWHERE in around:
            return around[NOWHERE]
        if not self._path or self._path[-1] not in around or not self._is_still_good():
            self._path = self._plan(here)
            self._steps_to_replan = len(self._path) // 3  # Far from its goal, a plan lasts longer.
        self._steps_to_replan -= 1
        if not self._path:  # What it wants is under its feet, or is not to be had.
            floor = [s for s in around if s != NOWHERE and not self.board[s] & WALL]
            return around[self._random.choice(floor)] if floor else None
        if self.board[self._path[-1]] & FOOL:
            self._pause(THINK_SECONDS)
        return around[self._path.pop()]

    def _is_still_good(self) -> bool:
        view = self.view
        if view.carrier is None:
            return bool(self.board[self._path[0]] & (GOLD | FOOL))
        if view.carrier == view.number:
            return self._danger().isdisjoint(self._path[-_LOOKAHEAD:])
        return self._steps_to_replan > 0

    def _plan(self, here: int) -> list[int]:
        view = self.view
        if view.carrier is None:
            return paths.shortest(self._grid, here, gold_squares(self.board))
        if view.carrier != view.number:
            return paths.shortest(self._grid, here, [view.squares[view.carrier - 1]])
        clear = paths.shortest(self._grid, here, view.exits, self._danger())
        return clear or paths.shortest(self._grid, here, view.exits)

    def _danger(self) -> set[int]:
        """The squares on which a carrier would be within a step of being robbed."""
        view = self.view
        others = [s for n, s in enumerate(view.squares, 1) if n != view.number and s != NOWHERE]
        near = {neighbour(s, way, self.rows, self.cols) for s in others for way in STEPS}
        return {*others, *near} - {NOWHERE} if view.steal else set()

    def _pause(self, seconds: tuple[float, float]) -> None:
        self._due = time.monotonic() + self._random.uniform(*seconds)
