"""Squares, their bits, and ways across a board. A square is an index into the board's bytes."""

from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from functools import cache

PLAYERS, WALL, GOLD, FOOL = 0x1F, 0x20, 0x40, 0x80
ANY_GOLD = GOLD | FOOL
SEATS = range(1, 6)
LONGEST_SIDE = 1000
DIRECTIONS = {"h": "left", "j": "down", "k": "up", "l": "right"}
OPPOSITE = dict(zip("hjkl", "lkjh", strict=True))


def bit(player: int) -> int:
    return 1 << player - 1


def masked(board: bytes, bits: int) -> bytes:
    """The board with only these bits of each square."""
    return board.translate(_mask(bits))


@cache
def _mask(bits: int) -> bytes:
    return bytes(value & bits for value in range(256))


@cache
def _marks(bits: int) -> bytes:
    return bytes(map(bool, _mask(bits)))


def find(board: bytes, bits: int) -> list[int]:
    """The squares that hold any of these bits."""
    marks = board.translate(_marks(bits))
    squares = [-1]
    while (square := marks.find(1, squares[-1] + 1)) >= 0:
        squares.append(square)
    return squares[1:]


def differences(one: bytes, other: bytes) -> list[int]:
    return find((int.from_bytes(one) ^ int.from_bytes(other)).to_bytes(len(one)), 0xFF)


@dataclass(frozen=True)
class Layout:
    """A map: its size, its walls as a board with nothing else on it, and its gold count."""

    rows: int
    cols: int
    walls: bytes
    gold: int

    def text(self) -> str:
        """The map as a clean file."""
        drawn = self.walls.translate(bytes.maketrans(bytes([0, WALL]), b" *")).decode()
        rows = [drawn[start : start + self.cols] for start in range(0, len(drawn), self.cols)]
        return "\n".join([str(self.gold), *rows, ""])

    def name(self, square: int) -> str:
        return f"row {square // self.cols + 1}, column {square % self.cols + 1}"

    def beside(self, square: int, key: str) -> int | None:
        """The square that this key leads to, or None off the edge."""
        if key == "h":
            return square - 1 if square % self.cols else None
        if key == "l":
            return square + 1 if (square + 1) % self.cols else None
        target = square + self.cols if key == "j" else square - self.cols
        return target if 0 <= target < len(self.walls) else None

    def on_edge(self, square: int) -> bool:
        row, col = divmod(square, self.cols)
        return not (0 < row < self.rows - 1 and 0 < col < self.cols - 1)

    def ways_off(self, square: int) -> str:
        """The keys that lead off the board from this square. A corner has two."""
        return "".join(key for key in DIRECTIONS if self.beside(square, key) is None)

    def exits(self, keys: str = "hjkl") -> set[int]:
        """The floor from which one of these keys leads off the board."""
        size, cols = len(self.walls), self.cols
        edges = {
            "h": range(0, size, cols),
            "j": range(size - cols, size),
            "k": range(cols),
            "l": range(cols - 1, size, cols),
        }
        return {square for key in keys for square in edges[key] if not self.walls[square]}

    def floor(self) -> list[int]:
        return [square for square, wall in enumerate(self.walls) if not wall]

    def _spread(
        self,
        start: int,
        came: bytearray,
        goals: Container[int] = (),
        closed: Collection[tuple[int, str]] = (),
    ) -> list[int]:
        """The squares that can be reached, nearest first, ending at the first goal if there is one.

        `came` is nonzero where the way is barred. Each square that is reached gets the key that led
        there.
        """
        cols, size = self.cols, len(came)
        # Each key, how far it leads, and the column from which it would leave the board.
        ways = [("h", -1, 0), ("l", 1, cols - 1), ("k", -cols, None), ("j", cols, None)]
        came[start] = WALL
        queue = [start]
        for square in queue:
            column = square % cols
            for key, offset, last_column in ways:
                target = square + offset
                if not 0 <= target < size or came[target] or column == last_column:
                    continue
                if closed and (square, key) in closed:
                    continue
                came[target] = ord(key)
                queue.append(target)
                if target in goals:
                    return queue
        return queue

    def route(
        self,
        start: int,
        goals: Collection[int],
        barred: Collection[int] = (),
        closed: Collection[tuple[int, str]] = (),
    ) -> str | None:
        """Keys to the nearest goal, past no barred square and by no closed (square, key)."""
        came = bytearray(self.walls)
        for square in barred:
            came[square] = square not in goals
        end = start if start in goals else self._spread(start, came, goals, closed)[-1]
        if end not in goals:
            return None
        back = {"h": 1, "l": -1, "k": self.cols, "j": -self.cols}
        keys = []
        while end != start:
            keys.append(chr(came[end]))
            end += back[keys[-1]]
        return "".join(reversed(keys))

    def regions(self) -> Iterator[list[int]]:
        """Each stretch of connected floor."""
        came = bytearray(self.walls)
        start = 0
        while (start := came.find(0, start)) >= 0:
            yield self._spread(start, came)
