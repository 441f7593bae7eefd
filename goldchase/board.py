"""The board's bits and geometry. A square is an index into the board's bytes, row by row."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain

from goldchase.records import Record

SEATS = 5
PLAYERS = 0x1F
"""Seat 0, which is player 1, is the lowest of these bits."""
WALL = 0x20
GOLD = 0x40
FOOL = 0x80

MAX_SIDE = 1000
NOWHERE = -1

Direction = tuple[int, int]
UP, DOWN, LEFT, RIGHT = (-1, 0), (1, 0), (0, -1), (0, 1)
WAYS = (UP, DOWN, LEFT, RIGHT)

ONLY_WALLS = bytes(bits & WALL for bits in range(256))
"""A table for `bytes.translate` that clears everything else from a board."""
ALL_GOLD_ALIKE = bytes(bits & ~GOLD | FOOL if bits & GOLD else bits for bits in range(256))
"""A table for `bytes.translate` that makes the real gold look like fool's gold."""
_ONE_IF_GOLD = bytes(bool(bits & (GOLD | FOOL)) for bits in range(256))
_ONE_IF_OCCUPIED = bytes(bool(bits & ~WALL) for bits in range(256))


class Layout(Record):
    """What a map file describes, ready to play on."""

    rows: int
    cols: int
    walls: bytes
    gold: int
    """How many pieces each round hides, real and fool's together."""
    region: Sequence[int]
    """The squares on which gold and players are placed."""
    exits: Sequence[int]
    """Those of them that lie on an edge."""

    @property
    def can_be_won(self) -> bool:
        return bool(self.gold and self.exits)


class Area(Record):
    """A rectangle of the board, with the rows and columns that bound it included."""

    top: int
    bottom: int
    left: int
    right: int

    def holds(self, square: int, cols: int) -> bool:
        row, col = divmod(square, cols)
        return self.top <= row <= self.bottom and self.left <= col <= self.right

    def beyond(self, square: int, direction: Direction, cols: int) -> "Area":
        """The part of it that lies further in a direction than a square does."""
        row, col = divmod(square, cols)
        return Area(
            top=max(self.top, row + 1) if direction == DOWN else self.top,
            bottom=min(self.bottom, row - 1) if direction == UP else self.bottom,
            left=max(self.left, col + 1) if direction == RIGHT else self.left,
            right=min(self.right, col - 1) if direction == LEFT else self.right,
        )


def neighbour(square: int, direction: Direction, rows: int, cols: int) -> int:
    """The next square in a direction, or NOWHERE past the edge."""
    row, col = square // cols + direction[0], square % cols + direction[1]
    return row * cols + col if 0 <= row < rows and 0 <= col < cols else NOWHERE


def bearing(square: int, other: int, cols: int) -> Direction:
    """The main direction in which `other` lies. Maps are wide, so a row counts as three columns."""
    (row, col), (other_row, other_col) = divmod(square, cols), divmod(other, cols)
    if abs(other_col - col) >= 3 * abs(other_row - row):
        return RIGHT if other_col > col else LEFT
    return DOWN if other_row > row else UP


def gold_squares(board: Sequence[int]) -> Iterator[int]:
    """Where gold of either kind lies."""
    return _indexes_of(1, bytes(board).translate(_ONE_IF_GOLD))


def occupied_squares(board: Sequence[int]) -> Iterator[int]:
    """Where gold lies or players stand."""
    return _indexes_of(1, bytes(board).translate(_ONE_IF_OCCUPIED))


def _indexes_of(value: int, data: bytes | bytearray) -> Iterator[int]:
    """Where a byte has this value. Each is looked for only when it is asked for."""
    index = -1
    while (index := data.find(value, index + 1)) >= 0:
        yield index


class Grid:
    """A board with walls around it, so that a search needs no bounds checks.

    `cells` is zero on floor. Its indexes are called cells, to tell them from squares.
    """

    def __init__(self, walls: bytes, cols: int) -> None:
        self.cols, self.stride = cols, cols + 1
        rows = (walls[start : start + cols] for start in range(0, len(walls), cols))
        fence = bytes([WALL]) * cols
        self.cells = bytearray([WALL]).join([fence, *rows, fence, b""])

    def cell(self, square: int) -> int:
        return square + square // self.cols + self.stride

    def squares(self, cells: Sequence[int]) -> list[int]:
        stride, cols = self.stride, self.cols
        return [cell - cell // stride - cols for cell in cells]

    def edge(self) -> list[int]:
        """The floor cells on the board's edge."""
        stride, end = self.stride, len(self.cells) - self.stride
        sides = (
            *range(stride, 2 * stride),
            *range(end - stride, end),
            *range(stride, end, stride),
            *range(stride + self.cols - 1, end, stride),
        )
        return sorted({cell for cell in sides if not self.cells[cell]})

    def regions(self) -> Iterator[list[int]]:
        """Fill each connected region and yield its cells, those with an exit first."""
        cells, stride = self.cells, self.stride
        for seed in chain(reversed(self.edge()), _indexes_of(0, cells)):
            if cells[seed]:
                continue
            cells[seed] = 1
            region = [seed]
            for cell in region:
                for near in (cell - 1, cell + 1, cell - stride, cell + stride):
                    if not cells[near]:
                        cells[near] = 1
                        region.append(near)
            yield region


def survey(walls: bytes, cols: int, gold: int) -> Layout:
    """Find where to play: the largest region, and on a tie one with an exit."""
    grid = Grid(walls, cols)
    edge = set(grid.edge())
    best: list[int] = []
    unseen = walls.count(0)
    for region in grid.regions():
        size = len(region)
        if size > len(best):
            best = region
        unseen -= size
        if unseen <= len(best):
            break
    exits = grid.squares(sorted(edge.intersection(best)))
    return Layout(
        len(walls) // cols, cols, walls, gold, array("I", grid.squares(best)), array("I", exits)
    )
