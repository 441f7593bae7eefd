"""Walls as joined lines: an outline wherever they meet floor, and shading inside."""

from goldchase.board import WALL

_UP, _DOWN, _LEFT, _RIGHT, _SOLID, _EXPOSED = 1, 2, 4, 8, 16, 32
_ONE_IF_WALL = bytes(bool(bits & WALL) for bits in range(256))

# Lines, indexed by the directions in which the outline goes on; and the shading.
_UNICODE = "□│││─┘┐┤─└┌├─┴┬┼", "░"
_ASCII = "o|||-+++-+++-+++", "#"


class Walls:
    """Draws a board's walls, a row at a time and only when asked."""

    def __init__(self, board: memoryview, rows: int, cols: int, unicode: bool) -> None:
        self._board, self._rows, self._cols = board, rows, cols
        lines, shade = _UNICODE if unicode else _ASCII
        self._glyphs = {0: " ", _SOLID: shade}
        for code in range(_SOLID + 1, 2 * _EXPOSED):
            self._glyphs[code] = lines[code % _SOLID]
        self._drawn: dict[int, str] = {}

    def row(self, row: int) -> str:
        """A glyph for each square of a row; floor is a space."""
        if row not in self._drawn:
            self._drawn[row] = self._draw(row)
        return self._drawn[row]

    def _draw(self, row: int) -> str:
        # Two neighbouring walls are joined by a line if there is floor alongside either of them.
        # To test a whole row at once, it is held as one big integer with a byte for each square:
        # shifting that by 8 bits gives every square its neighbour's value.
        above, here, below = (self._walls(row + offset) for offset in (-1, 0, 1))
        ones = int.from_bytes(b"\1" * (self._cols + 2))
        floor, floor_above, floor_below = here ^ ones, above ^ ones, below ^ ones
        across = floor_above | floor_below
        links = (
            _UP * (above & _beside(floor | floor_above))
            + _DOWN * (below & _beside(floor | floor_below))
            + _LEFT * (here >> 8 & (across | across >> 8))
            + _RIGHT * (here << 8 & (across | across << 8))
        )
        codes = (links + _SOLID * ones + _EXPOSED * (across | _beside(floor))) & here * 0xFF
        return codes.to_bytes(self._cols + 2)[1:-1].decode("latin-1").translate(self._glyphs)

    def _walls(self, row: int) -> int:
        """Beyond the board counts as wall, which makes each exit the mouth of a passage."""
        if not 0 <= row < self._rows:
            return int.from_bytes(b"\1" * (self._cols + 2))
        squares = bytes(self._board[row * self._cols : (row + 1) * self._cols])
        return int.from_bytes(b"\1" + squares.translate(_ONE_IF_WALL) + b"\1")


def _beside(squares: int) -> int:
    return squares << 8 | squares >> 8
