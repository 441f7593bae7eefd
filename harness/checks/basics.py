"""One player: starting, and moving about."""

from dataclasses import replace

from harness.checks.layouts import CELL, FIELD, MINE
from harness.checks.registry import check
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, GOLD, Layout, find
from harness.spec.model import Kind
from harness.spec.rules import Rule


@check(needs=())
def build(table: Table) -> None:
    """The sources compile and link against TestMap.

    Read the compiler's first message. Map.h, Map.cpp, Screen.h and Screen.cpp are replaced, so the
    game cannot rely on changes to them.
    """
    table.remark = table.game.note
    if table.game.build_failure:
        raise table.game.build_failure


@check(needs=[Rule.BUILD])
def start(table: Table) -> None:
    """The board has the map's size and walls.

    Take the size from the file, and pass Map (board, rows, cols) in that order. The count on the
    first line is not a row, and spaces at the end of a row are floor. With --source, the build
    check shows how the game was started. With --command, look in /dev/shm for objects that an
    earlier game left under the same names.
    """
    table.start(MINE)


@check()
def placement(table: Table) -> None:
    """The deal puts gold and players on empty floor.

    A count of n is one real gold and n-1 fool's gold. Pick squares from 0 to rows * cols - 1, and
    pick again until the square's whole byte is 0.
    """
    table.start(replace(CELL, gold=2))
    table.start(replace(CELL, gold=20))


def try_everywhere(table: Table, player: Player, kind: Kind, most: int) -> None:
    """Press each direction key from up to `most` squares where it makes this kind of move."""
    layout = table.model.layout
    for key in DIRECTIONS:
        squares = [s for s in layout.floor() if _kind(layout, s, key) is kind]
        left = most
        for square in sorted(squares, key=lambda square: square % 7):  # spread about
            ends = {square, layout.beside(square, key) if kind is Kind.STEP else square}
            if ends.isdisjoint(find(table.model.board, GOLD)) and player.reaches(square):
                player.press(key)
                if not (left := left - 1):
                    break
        if left == most:
            raise player.no_way()


def _kind(layout: Layout, square: int, key: str) -> Kind:
    target = layout.beside(square, key)
    return Kind.EDGE if target is None else Kind.WALL if layout.walls[target] else Kind.STEP


@check()
def move(table: Table) -> None:
    """h, j, k and l move left, down, up and right.

    A step clears the player's bit on the old square and sets it on the new. Up and down are cols
    squares away.
    """
    try_everywhere(table, table.start(CELL), Kind.STEP, most=6)
    table.players[0].look()


@check(needs=[Rule.MOVE])
def draw(table: Table) -> None:
    """The map is drawn again after every step.

    Call drawMap after each of the four moves.
    """
    try_everywhere(table, table.start(CELL), Kind.STEP, most=2)


@check(needs=[Rule.MOVE])
def walls(table: Table) -> None:
    """A move into a wall is silently ignored.

    Test the target square with & G_WALL before moving, in all four directions.
    """
    try_everywhere(table, table.start(MINE), Kind.WALL, most=6)


@check(needs=[Rule.MOVE])
def edge_squares(table: Table) -> None:
    """Every edge square can be entered from each side.

    Look for an off-by-one in a bounds test: square 0 and square rows * cols - 1 are on the board.
    """
    player = table.start(FIELD)
    for square in FIELD.floor():
        for key in DIRECTIONS:
            target = FIELD.beside(square, key)
            if target is not None and FIELD.on_edge(target):
                player.walk_to([square], avoid=0)
                player.press(key)


@check(needs=[Rule.MOVE])
def edges(table: Table) -> None:
    """Without the real gold, no move leaves the board.

    Test the row and the column separately. With square - 1 and square + 1 alone, a player wraps
    round to the next row.
    """
    try_everywhere(table, table.start(FIELD), Kind.EDGE, most=FIELD.cols)
