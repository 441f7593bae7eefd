"""Shortest ways through a mine."""

from collections.abc import Iterable

from goldchase.board import Grid

_GOAL, _SHUT = 1, 0xFF


def shortest(grid: Grid, start: int, goals: Iterable[int], avoid: Iterable[int] = ()) -> list[int]:
    """The squares of a shortest way to the nearest goal, last step first; [] if there is none.

    A goal at `start` does not count: what lies there is taken by stepping onto it.
    """
    cells, stride = bytearray(grid.cells), grid.stride
    steps = {-1: 2, 1: 3, -stride: 4, stride: 5}  # Each cell notes the step that reached it.
    for square in goals:
        cells[grid.cell(square)] = _GOAL
    for square in (*avoid, start):
        cells[grid.cell(square)] = _SHUT
    queue, marks = [grid.cell(start)], tuple(steps.items())
    for cell in queue:
        for step, mark in marks:
            if (found := cells[cell + step]) <= _GOAL:
                cells[cell + step] = mark
                if found:
                    return grid.squares(_trace(cells, cell + step, steps))
                queue.append(cell + step)
    return []


def _trace(cells: bytearray, cell: int, steps: dict[int, int]) -> list[int]:
    back = {mark: step for step, mark in steps.items()}
    path = []
    while cells[cell] != _SHUT:
        path.append(cell)
        cell -= back[cells[cell]]
    return path
