"""The part of the screen that shows the board, or as much of it as fits."""

from collections import Counter
from collections.abc import Iterable, Sequence

from goldchase import board as bits
from goldchase.board import DOWN, LEFT, NOWHERE, ONLY_WALLS, RIGHT, UP, WAYS, Direction, Grid
from goldchase.render.base import Map
from goldchase.render.curses_map.frame import Frame
from goldchase.render.curses_map.walls import Walls
from goldchase.terminal.screen import Terminal

COLOURS = ("cyan", "magenta", "green", "red", "purple")
"""For players 1 to 5."""
CARRIER, STUNNED, RULED_OUT = "@", "*", "x"
"""What a match shows in place of a player's digit, and of a `$`. They need no colour."""

Look = tuple[str, int]
"""A glyph and its style."""


class Field:
    """A window onto the board. Call `prepare` before painting all of it."""

    def __init__(self, terminal: Terminal, owner: Map) -> None:
        self._terminal, self._view = terminal, owner.view
        self._board, self._rows, self._cols = owner.board, owner.rows, owner.cols
        self.arrows = dict(zip(WAYS, "↑↓←→" if terminal.unicode else "^v<>", strict=True))
        self._deal: int | None = None
        self._stunned: set[int] = set()
        self._player_looks: dict[int, Look] = {}
        self._steps: dict[int, int] = {}
        self.top = self.left = 0
        """The first row and column of the board that are in view."""
        self._height = self._width = self._y = self._x = 0
        self.shows_all = False

    def prepare(self, frame: Frame, now: float) -> None:
        """Take the middle of the frame's field, and note how things look at this moment."""
        terminal, view = self._terminal, self._view
        if self._deal is None or (view.deal != self._deal and view.options.random_maps):
            self._walls = Walls(self._board, self._rows, self._cols, terminal.unicode)
            self._exits = {square: self._exit_arrow(square) for square in view.exits}
        if view.deal != self._deal:
            self._deal, self._steps = view.deal, {}
        self._stunned = {player.number for player in view.roster if player.stunned_until > now}
        self._player_looks.clear()
        leaving = view.match and view.carrier and view.carrier == view.number
        self._exit_style = terminal.style("green", bold=bool(leaving), underline=bool(leaving))
        self._height, self._width = min(frame.field_rows, self._rows), min(frame.cols, self._cols)
        self._y = frame.field_row + (frame.field_rows - self._height) // 2
        self._x = (terminal.cols - self._width) // 2
        self.shows_all = (self._height, self._width) == (self._rows, self._cols)
        self.scroll_to(self.top, self.left)

    def scroll_to(self, top: int, left: int) -> bool:
        """Show the board from there, as nearly as its edges allow. True if the view has moved."""
        before = self.top, self.left
        self.top = max(0, min(top, self._rows - self._height))
        self.left = max(0, min(left, self._cols - self._width))
        return (self.top, self.left) != before

    def follow(self, square: int) -> bool:
        """Scroll to keep a square in the middle third. True if the view has moved."""
        row, col = divmod(square, self._cols)
        top, left = _keep(self.top, self._height, row), _keep(self.left, self._width, col)
        return self.scroll_to(top, left)

    def paint_all(self) -> None:
        """Paint everything that is in view."""
        style = self._terminal.style("stone")
        for row in range(self._height):
            walls = self._walls.row(self.top + row)[self.left : self.left + self._width]
            self._terminal.paint(self._y + row, self._x, walls, style)
        if self.top == 0 or self.left == 0 or self._at_far_edge():
            self.paint(self._exits)
        self.paint_things()

    def paint_things(self) -> None:
        """Paint the gold and the players that are in view."""
        for row in range(self.top, self.top + self._height):
            start = row * self._cols + self.left
            occupied = bits.occupied_squares(self._board[start : start + self._width])
            self.paint([start + col for col in occupied])

    def paint(self, squares: Iterable[int]) -> None:
        """Paint those of these floor squares that are in view."""
        for square in squares:
            if place := self.on_screen(square):
                self._terminal.paint(*place, *self._look(square))

    def on_screen(self, square: int) -> tuple[int, int] | None:
        """The row and column of the screen at which a square is shown, if it is."""
        row, col = square // self._cols - self.top, square % self._cols - self.left
        if 0 <= row < self._height and 0 <= col < self._width:
            return self._y + row, self._x + col
        return None

    def bits_at(self, y: int, x: int) -> int | None:
        """The board's byte that is shown at a row and column of the screen, if one is."""
        if 0 <= y - self._y < self._height and 0 <= x - self._x < self._width:
            return self._board[(self.top + y - self._y) * self._cols + self.left + x - self._x]
        return None

    def out_of_view(self, squares: Iterable[int]) -> Counter[Direction]:
        """How many of these squares lie above the view, below it, and level with it either side."""
        found: Counter[Direction] = Counter()
        for square in squares:
            row, col = square // self._cols - self.top, square % self._cols - self.left
            if not 0 <= row < self._height:
                found[UP if row < 0 else DOWN] += 1
            elif not 0 <= col < self._width:
                found[LEFT if col < 0 else RIGHT] += 1
        return found

    def steps(self, start: int, goals: Sequence[int]) -> int:
        """The steps from a square to the nearest goal. It is measured once for each deal."""
        from goldchase import paths  # Only a match's cards ask.

        if start not in self._steps:
            grid = Grid(bytes(self._board).translate(ONLY_WALLS), self._cols)
            self._steps[start] = 0 if start in goals else len(paths.shortest(grid, start, goals))
        return self._steps[start]

    def _at_far_edge(self) -> bool:
        return self.top + self._height == self._rows or self.left + self._width == self._cols

    def _exit_arrow(self, square: int) -> str:
        way = next(w for w in WAYS if bits.neighbour(square, w, self._rows, self._cols) == NOWHERE)
        return self.arrows[way]

    def _look(self, square: int) -> Look:
        content = self._board[square]
        if players := content & bits.PLAYERS:
            if players not in self._player_looks:
                self._player_looks[players] = self._player_look(players)
            return self._player_looks[players]
        if not content:
            return (self._exits[square], self._exit_style) if square in self._exits else (" ", 0)
        if self._view.may_be_real(square, self._cols):
            return "$", self._terminal.style("gold", bold=True)
        return RULED_OUT, self._terminal.style("grey")

    def _player_look(self, players: int) -> Look:
        """Only our own marker is in reverse video. A shared square is underlined."""
        view, terminal = self._view, self._terminal
        here = [seat + 1 for seat in range(bits.SEATS) if players >> seat & 1]
        shown = max(here, key=lambda number: (number == view.number, number == view.carrier))
        carries, own = shown == view.carrier, shown == view.number
        colour = "gold" if carries else COLOURS[shown - 1]
        style = terminal.style(colour, bold=True, reverse=own, underline=len(here) > 1)
        if carries and view.match:
            return CARRIER, terminal.badge("gold") if terminal.coloured and not own else style
        return STUNNED if shown in self._stunned else str(shown), style


def _keep(start: int, size: int, position: int) -> int:
    """The start nearest to `start` that has `position` in the middle third of `size`."""
    if not start <= position < start + size:
        return position - size // 2
    return max(position + size // 3 + 1 - size, min(start, position - size // 3))
