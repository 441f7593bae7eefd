"""What a match draws over the field: the countdown, the pointer to you, and a winner's gold."""

from collections.abc import Sequence
from random import Random

from goldchase.board import DOWN, LEFT, NOWHERE, RIGHT, UP, WALL
from goldchase.render.curses_map import cards, situation
from goldchase.render.curses_map.field import COLOURS, Field
from goldchase.render.curses_map.frame import Frame
from goldchase.terminal.screen import Terminal
from goldchase.view import View

_DIGITS = {
    1: ("  ##  ", "####  ", "  ##  ", "  ##  ", "######"),
    2: ("######", "    ##", "######", "##    ", "######"),
    3: ("######", "    ##", "  ####", "    ##", "######"),
}
_DIGIT_ROWS, _DIGIT_COLS = 5, 6
_FURTHEST_FROM_MIDDLE = 24
_COINS_PER_COLUMN = 0.9


def paint(
    terminal: Terminal, view: View, field: Field, frame: Frame, now: float, pointing: bool
) -> bool:
    """Paint whatever is due. False if that is nothing."""
    match = view.match
    if match and match.phase != "round":
        if (progress := situation.celebration(view, now)) is not None:
            _rain_gold(terminal, frame, progress)
        cards.paint(terminal, view, field, frame)
        return True
    counting = match is not None and now < match.starts_at
    own_square = view.squares[view.number - 1] if view.number else NOWHERE
    own_place = field.on_screen(own_square)
    if match and counting:
        _count(terminal, field, frame, situation.seconds_left(match.starts_at, now), own_place)
    if view.number and own_place and (counting or pointing):
        _point_at(terminal, field, frame, own_place, COLOURS[view.number - 1])
    if counting or pointing:
        field.paint_things()  # Nothing may hide a piece or a player.
    return counting or pointing


def _count(
    terminal: Terminal, field: Field, frame: Frame, count: int, own: tuple[int, int] | None
) -> None:
    """A large digit, as near to the middle as it can be while it crowds the fewest things."""
    if frame.field_rows < _DIGIT_ROWS + 2 or frame.cols < _DIGIT_COLS or count not in _DIGITS:
        return
    top = frame.field_row + (frame.field_rows - _DIGIT_ROWS) // 2
    middle = frame.left + (frame.cols - _DIGIT_COLS) // 2

    def crowding(left: int) -> tuple[bool, int, int]:
        rows, cols = range(top - 1, top + _DIGIT_ROWS + 1), range(left - 2, left + _DIGIT_COLS + 2)
        meets_pointer = (
            own and top - 3 <= own[0] < rows.stop + 2 and left - 5 <= own[1] < cols.stop + 3
        )
        return bool(meets_pointer), _things_in(field, rows, cols), abs(left - middle)

    reach = min(middle - frame.left, _FURTHEST_FROM_MIDDLE)
    left = min(range(middle - reach, middle + reach + 1), key=crowding)
    for row in range(top - 1, top + _DIGIT_ROWS + 1):
        terminal.paint(row, left - 2, " " * (_DIGIT_COLS + 4))
    block = "█" if terminal.unicode else "#"
    for row, line in enumerate(_DIGITS[count], top):
        terminal.paint(row, left, line.replace("#", block), terminal.style("gold", bold=True))


def _point_at(
    terminal: Terminal, field: Field, frame: Frame, place: tuple[int, int], colour: str
) -> None:
    """Arrows on the floor to either side, and a label above or below, wherever it hides least."""
    (row, col), style = place, terminal.style(colour, bold=True)
    for offset, way in ((-3, RIGHT), (-2, RIGHT), (2, LEFT), (3, LEFT)):
        if field.bits_at(row, col + offset) == 0:
            terminal.paint(row, col + offset, field.arrows[way], style)
    label = " YOU "
    left = max(0, min(col - len(label) // 2, terminal.cols - len(label)))

    def hidden(side: int) -> int:
        return _things_in(field, [row + 2 * side], range(left + 1, left + len(label) - 1))

    sides = [side for side in (-1, 1) if frame.field_row <= row + 2 * side < frame.status_row]
    if sides:
        side = min(sides, key=hidden)
        terminal.paint(row + side, col, field.arrows[DOWN if side < 0 else UP], style)
        terminal.paint(row + 2 * side, left, label, terminal.badge(colour))


def _things_in(field: Field, rows: Sequence[int], cols: Sequence[int]) -> int:
    """How many pieces and players are shown in a part of the screen."""
    return sum(field.bits_at(row, col) not in (None, 0, WALL) for row in rows for col in cols)


def _rain_gold(terminal: Terminal, frame: Frame, progress: float) -> None:
    """The same coins in every frame, each further down as `progress` goes from 0 to 1."""
    random, style = Random(0), terminal.style("gold", bold=True)
    for _ in range(int(frame.cols * _COINS_PER_COLUMN)):
        col, coin = frame.left + random.randrange(frame.cols), random.choice("$$*+")
        depth = progress * random.uniform(2, 3) - random.random()
        if 0 <= depth < 1:
            terminal.paint(frame.field_row + int(depth * frame.field_rows), col, coin, style)
