"""A board of solid rock, and the ways to cut floor into it."""

from goldchase.board import WALL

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
        self._set(self._slices(one, other, border=0), 0)

    def dig(self, one: Point, other: Point) -> None:
        """Clear the rectangle with these corners, but spare the outer wall."""
        self._set(self._slices(one, other, border=1), 0)

    def build(self, one: Point, other: Point) -> None:
        """Fill the rectangle with these corners."""
        self._set(self._slices(one, other, border=0), WALL)

    def is_clear(self, one: Point, other: Point) -> bool:
        """Whether the rectangle with these corners is all floor."""
        return not any(WALL in self.squares[part] for part in self._slices(one, other, border=0))

    def clear_rows(self, around: Point, until_floor: int) -> None:
        """Clear whole rows, outwards from a floor square, until there is this much floor."""
        missing = until_floor - self.floor
        for row in sorted(range(self.rows), key=lambda row: abs(row - around[0])):
            if missing <= 0:
                return
            missing -= self.squares.count(WALL, row * self.cols, (row + 1) * self.cols)
            self.cut((row, 0), (row, self.cols - 1))

    def _slices(self, one: Point, other: Point, border: int) -> list[slice]:
        """A rectangle's squares, row by row, without those within `border` of the edge."""
        top, bottom = sorted((one[0], other[0]))
        left, right = sorted((one[1], other[1]))
        left, right = max(left, border), min(right + 1, self.cols - border)
        rows = range(max(top, border), min(bottom + 1, self.rows - border))
        return [slice(row * self.cols + left, row * self.cols + max(left, right)) for row in rows]

    def _set(self, slices: list[slice], bits: int) -> None:
        for part in slices:
            self.squares[part] = bytes([bits]) * (part.stop - part.start)
