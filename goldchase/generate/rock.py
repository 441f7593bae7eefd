"""A board of solid rock, and the ways to cut floor into it."""

from array import array
from itertools import compress

from goldchase.board import WALL, Grid, Layout

Point = tuple[int, int]
"""A row and a column."""


class Rock:
    """Starts as all wall. Whatever lies outside the board is left out of each cut."""

    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        self.squares = bytearray([WALL]) * (rows * cols)

    @property
    def floor(self) -> int:
        """How many squares have been cut."""
        return self.squares.count(0)

    def cut(self, one: Point, other: Point) -> None:
        """Clear the rectangle with these corners."""
        self._set(one, other, b"\0", border=0)

    def dig(self, one: Point, other: Point) -> None:
        """Clear the rectangle with these corners, but spare the outer wall."""
        self._set(one, other, b"\0", border=1)

    def build(self, one: Point, other: Point) -> None:
        """Fill the rectangle with these corners."""
        self._set(one, other, bytes([WALL]), border=0)

    def is_clear(self, one: Point, other: Point) -> bool:
        """Whether the rectangle with these corners is all floor."""
        starts, width = self._rectangle(one, other, border=0)
        return all(self.squares.find(WALL, start, start + width) < 0 for start in starts)

    def clear_rows(self, around: Point, until_floor: int) -> None:
        """Clear whole rows, outwards from a floor square, until there is this much floor."""
        missing = until_floor - self.floor
        for row in sorted(range(self.rows), key=lambda row: abs(row - around[0])):
            if missing <= 0:
                return
            missing -= self.squares.count(WALL, row * self.cols, (row + 1) * self.cols)
            self.cut((row, 0), (row, self.cols - 1))

    def layout(self, gold: int) -> Layout:
        """The finished map. Its floor is known to be one region, so that is not searched for."""
        walls = bytes(self.squares)
        is_floor = walls.translate(bytes.maketrans(bytes([0, WALL]), b"\1\0"))
        region = array("I", compress(range(len(walls)), is_floor))
        grid = Grid(walls, self.cols)
        exits = array("I", grid.squares(grid.edge()))
        return Layout(self.rows, self.cols, walls, gold, region, exits)

    def _rectangle(self, one: Point, other: Point, border: int) -> tuple[range, int]:
        """The first square of each row, and the width, leaving out `border` at the board's edge."""
        top, bottom = (one[0], other[0]) if one[0] < other[0] else (other[0], one[0])
        left, right = (one[1], other[1]) if one[1] < other[1] else (other[1], one[1])
        top, bottom = max(top, border), min(bottom + 1, self.rows - border)
        left, right = max(left, border), min(right + 1, self.cols - border)
        return range(top * self.cols + left, bottom * self.cols, self.cols), max(right - left, 0)

    def _set(self, one: Point, other: Point, square: bytes, border: int) -> None:
        starts, width = self._rectangle(one, other, border)
        for start in starts:
            self.squares[start : start + width] = square * width
