"""The part of the screen that shows the board, or as much of it as fits."""

import re
from collections import Counter
from collections.abc import Iterable

from goldchase import board as bits
from goldchase.board import DOWN, LEFT, RIGHT, UP, Direction
from goldchase.render.base import Map
from goldchase.render.curses_map.walls import Walls
from goldchase.terminal.screen import Terminal

COLOURS = ("cyan", "magenta", "green", "red", "purple")
"""For players 1 to 5."""

_OCCUPIED = re.compile(b"[^\\x00\\x%02x]" % bits.WALL)


class Field:
    """A window onto the board. Paints only what it is told has changed."""

    def __init__(self, terminal: Terminal, owner: Map) -> None:
        self._terminal, self._view = terminal, owner.view
        self._board, self._rows, self._cols = owner.board, owner.rows, owner.cols
        self._walls = Walls(owner.board, owner.rows, owner.cols, terminal.unicode)
        self._wall_style = terminal.style("stone")
        self.arrows = dict(
            zip((UP, DOWN, LEFT, RIGHT), "↑↓←→" if terminal.unicode else "^v<>", strict=True)
        )
        self._exits = {square: self._exit_arrow(square) for square in owner.view.exits}
        self._looks: dict[int, tuple[str, int]] = {}
        self.top = self.left = 0
        """The first row and column of the board that are in view."""
        self.height = self.width = self._y = self._x = 0

    def place(self, y: int, height: int) -> None:
        """Take the middle of these rows of the screen."""
        self.height = max(min(height, self._rows), 0)
        self.width = min(self._terminal.cols, self._cols)
        self._y = y + (height - self.height) // 2
        self._x = (self._terminal.cols - self.width) // 2
        self.scroll_to(self.top, self.left)

    def scroll_to(self, top: int, left: int) -> bool:
        """Show the board from there, as nearly as its edges allow. True if the view has moved."""
        before = self.top, self.left
        self.top = max(0, min(top, self._rows - self.height))
        self.left = max(0, min(left, self._cols - self.width))
        return (self.top, self.left) != before

    def follow(self, square: int) -> bool:
        """Scroll to keep a square in the middle third. True if the view has moved."""
        row, col = divmod(square, self._cols)
        return self.scroll_to(_keep(self.top, self.height, row), _keep(self.left, self.width, col))

    def paint_all(self) -> None:
        """Paint everything that is in view."""
        self._looks.clear()
        left, right = self.left, self.left + self.width
        for row in range(self.top, self.top + self.height):
            walls = self._walls.row(row)[left:right]
            self._terminal.paint(self._y + row - self.top, self._x, walls, self._wall_style)
            start = row * self._cols
            things = _OCCUPIED.finditer(self._board, start + left, start + right)
            self.paint(thing.start() for thing in things)
        if self.top == 0 or self.left == 0 or self._at_far_edge():
            self.paint(self._exits)

    def paint(self, squares: Iterable[int]) -> None:
        """Paint those of these floor squares that are in view."""
        for square in squares:
            row, col = square // self._cols - self.top, square % self._cols - self.left
            if 0 <= row < self.height and 0 <= col < self.width:
                content = self._board[square]
                if not content and square in self._exits:
                    glyph, style = self._exits[square], self._terminal.style("green")
                else:
                    glyph, style = self._looks.get(content) or self._look(content)
                self._terminal.paint(self._y + row, self._x + col, glyph, style)

    def out_of_view(self, squares: Iterable[int]) -> Counter[Direction]:
        """How many of these squares lie above the view, below it, and level with it either side."""
        found: Counter[Direction] = Counter()
        for square in squares:
            row, col = square // self._cols - self.top, square % self._cols - self.left
            if not 0 <= row < self.height:
                found[UP if row < 0 else DOWN] += 1
            elif not 0 <= col < self.width:
                found[LEFT if col < 0 else RIGHT] += 1
        return found

    def _at_far_edge(self) -> bool:
        return self.top + self.height == self._rows or self.left + self.width == self._cols

    def _exit_arrow(self, square: int) -> str:
        return next(
            arrow
            for direction, arrow in self.arrows.items()
            if bits.neighbour(square, direction, self._rows, self._cols) == bits.NOWHERE
        )

    def _look(self, content: int) -> tuple[str, int]:
        """Only our own marker is in reverse video. A shared square is underlined."""
        view, style = self._view, self._terminal.style
        here = [seat + 1 for seat in range(bits.SEATS) if content >> seat & 1]
        if here:
            shown = max(here, key=lambda number: (number == view.number, number == view.carrier))
            colour = "gold" if shown == view.carrier else COLOURS[shown - 1]
            own, shared = shown == view.number, len(here) > 1
            look = str(shown), style(colour, bold=True, reverse=own, underline=shared)
        else:
            look = ("$", style("gold", bold=True)) if content else (" ", 0)
        self._looks[content] = look
        return look


def _keep(start: int, size: int, position: int) -> int:
    """The start nearest to `start` that has `position` in the middle third of `size`."""
    if not start <= position < start + size:
        return position - size // 2
    return max(position + size // 3 + 1 - size, min(start, position - size // 3))
