"""Starting, and moving about."""

from dataclasses import replace

from harness.checks.layouts import CELL, CRANNY, FIELD, HALL, MINE, YARD
from harness.checks.registry import check
from harness.checks.steering import Ways, circle, meet, some, try_ways, ways_of
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, SEATS, Layout
from harness.spec.failure import Blocked, Skip, prefacing
from harness.spec.model import Kind
from harness.spec.rules import Rule

# On a crowded board a wrong choice of square is as likely as a right one, so each try halves the
# chance of missing it.
CROWDED_TRIES = 10
UNCROWDED_TRIES = 80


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
    first line is not a row, and spaces at the end of a row are floor. With --command, look in
    /dev/shm for objects that an earlier game left under the same names.
    """
    try:
        table.start(MINE)
    except Blocked as blocked:
        # The size and walls are judged first, so any other fault came after they were seen.
        if blocked.cause and blocked.cause.rule is Rule.START:
            raise


@check()
def placement(table: Table) -> None:
    """The deal puts gold and players on empty floor.

    A count of n is one real gold and n-1 fool's gold. Pick squares from 0 to rows * cols - 1, and
    pick again until the square's whole byte is 0.
    """
    table.start(replace(CELL, gold=9))
    if not table.plays_our_maps:  # It cannot be given a crowded board, so it gets many deals.
        table.attempt(lambda: table.gather(MINE, len(SEATS), least=1))
        for _ in range(UNCROWDED_TRIES):
            table.attempt(lambda: table.start(MINE))
        return
    with prefacing("The gold count was 20."):
        _create(table, replace(CELL, gold=20), rule=None)
    if not table.thorough:
        return
    # A game that never picks some squares would search these boards for ever, so wait less.
    with table.aside(table.referee.grace) as crowded:
        _crowd_in(crowded)
    with table.aside(table.referee.grace) as crowded:
        full = replace(CRANNY, gold=len(CRANNY.floor()) - 1)
        for _ in range(CROWDED_TRIES):
            crowded.attempt(lambda: _create(crowded, full))


def _create(table: Table, layout: Layout, rule: Rule | None = Rule.START) -> None:
    table.open(layout)
    table.create(layout, rule=rule, look=True)


def _crowd_in(table: Table) -> None:
    """Have newcomers find the one empty square, past gold and two players who stand together."""
    tries = 0

    def scene() -> None:
        nonlocal tries
        _create(table, CRANNY)
        first, second = table.players[0], table.join()
        if first.square not in {CRANNY.beside(second.square, key) for key in DIRECTIONS}:
            raise Blocked("Gold lay between the players.")
        meet(table, second, first)
        if first.square != second.square:
            second.quit()
        while tries < CROWDED_TRIES and 0 in table.model.board:
            newcomer = table.join()
            tries += 1
            newcomer.quit()

    # If quitting does not free the square, each try takes a game of its own.
    while tries < CROWDED_TRIES:
        before = tries
        table.attempt(scene)
        if tries == before:
            break


@check()
def move(table: Table) -> None:
    """h, j, k and l move left, down, up and right.

    A step clears the player's bit on the old square and sets it on the new. Up and down are cols
    squares away.
    """

    def everyone_circles() -> None:
        circle(table, table.start(YARD))
        for player in table.fill(table.seats_to_try)[1:]:
            circle(table, player)
        for player in table.players:
            player.look()

    def cross_a_large_map() -> None:
        for player in table.gather(HALL, 2, least=1):
            player.reaches(range(len(HALL.walls) - 2 * HALL.cols, len(HALL.walls)))

    if not table.attempt(everyone_circles):
        table.require(lambda: circle(table, table.start(YARD)))
    if table.thorough and table.plays_our_maps:
        table.attempt(cross_a_large_map)


@check(needs=[Rule.MOVE], covered_by=Rule.MOVE)
def draw(table: Table) -> None:
    """The map is drawn again after every step.

    Call drawMap after each of the four moves.
    """
    move(table)


@check(needs=[Rule.MOVE])
def walls(table: Table) -> None:
    """A move into a wall is silently ignored.

    Test the target square with & G_WALL before moving, in all four directions.
    """
    try_ways(table, MINE, lambda layout: some(ways_of(Kind.WALL, layout), most=4))


def _field(table: Table) -> Layout:
    """FIELD with no gold in the way, if possible. Classic games differ on a count of 0."""
    return replace(FIELD, gold=0) if table.strict else FIELD


@check(needs=[Rule.MOVE])
def edge_squares(table: Table) -> None:
    """Every edge square can be entered from each side.

    Look for an off-by-one in a bounds test: square 0 and square rows * cols - 1 are on the board.
    """

    def onto_the_edge(layout: Layout) -> Ways:
        steps, exits = ways_of(Kind.STEP, layout), layout.exits()
        return some([way for way in steps if layout.beside(*way) in exits], most=FIELD.cols * 3)

    try_ways(table, _field(table), onto_the_edge)


@check(needs=[Rule.MOVE])
def edges(table: Table) -> None:
    """Without the real gold, no move leaves the board.

    Test the row and the column separately. With square - 1 and square + 1 alone, a player wraps
    round to the next row.
    """
    try:
        try_ways(table, _field(table), lambda layout: some(ways_of(Kind.EDGE, layout), FIELD.cols))
    except Skip as skip:
        if not (skip.cause and skip.cause.rule is Rule.EDGE_SQUARES and _leave_as_dealt(table)):
            raise


def _leave_as_dealt(table: Table) -> bool:
    """In a game that lets nobody walk to the edge, try to leave whenever the deal puts the player
    there. Returns whether that ever happened."""
    untried = set(DIRECTIONS)

    def scene() -> None:
        player = table.start(FIELD)
        for key in table.layout.ways_off(player.square):
            player.press(key)
            untried.discard(key)

    for _ in range(UNCROWDED_TRIES):
        if not untried or not table.attempt(scene):
            break
    return len(untried) < len(DIRECTIONS)
