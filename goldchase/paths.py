"""Shortest paths across a board."""

from collections.abc import Iterable

from goldchase.board import Grid

FAR = 10**7
"""The distance to a square that cannot be reached."""

_GOAL, _BLOCKED = 1, 0xFF


def shortest(grid: Grid, start: int, goals: Iterable[int], avoid: Iterable[int] = ()) -> list[int]:
    """The squares of a shortest path to the nearest goal, last step first; [] if there is none.

    A goal at `start` does not count: what lies there is taken by stepping onto it.
    """
    cells, stride = bytearray(grid.cells), grid.stride
    # A cell that has been reached holds one of these marks, which tells by which step.
    steps = {-1: 2, 1: 3, -stride: 4, stride: 5}
    for square in goals:
        cells[grid.cell(square)] = _GOAL
    for square in (*avoid, start):
        cells[grid.cell(square)] = _BLOCKED
    queue, marks = [grid.cell(start)], tuple(steps.items())
    for cell in queue:
        for step, mark in marks:
            if (found := cells[cell + step]) <= _GOAL:  # Floor that is not yet reached.
                cells[cell + step] = mark
                if found:
                    return grid.squares(_trace(cells, cell + step, steps))
                queue.append(cell + step)
    return []


def _trace(cells: bytearray, cell: int, steps: dict[int, int]) -> list[int]:
    back = {mark: step for step, mark in steps.items()}
    path = []
    while cells[cell] != _BLOCKED:
        path.append(cell)
        cell -= back[cells[cell]]
    return path


class Distances:
    """How many steps each square lies from the nearest of some starts: `distances[square]`."""

    def __init__(self, grid: Grid, starts: Iterable[int]) -> None:
        self._cell = grid.cell
        self._steps = steps = [FAR] * len(grid.cells)
        seen, stride = bytearray(grid.cells), grid.stride
        queue = [grid.cell(square) for square in starts]
        for cell in queue:
            seen[cell], steps[cell] = 1, 0
        for cell in queue:
            for near in (cell - 1, cell + 1, cell - stride, cell + stride):
                if not seen[near]:
                    seen[near], steps[near] = 1, steps[cell] + 1
                    queue.append(near)

    def __getitem__(self, square: int) -> int:
        return self._steps[self._cell(square)]
