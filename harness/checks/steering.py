"""Setting up the situations that matter, whatever the deal. Several checks share these."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial

from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import ANY_GOLD, DIRECTIONS, GOLD, OPPOSITE, PLAYERS, Layout, bit, find
from harness.spec.failure import Blocked, Skip, WonEarly
from harness.spec.model import Kind

Ways = list[tuple[int, str]]
"""Keys to press, each with the square to press it on."""

MOST_DEALS = 4
CACHED = 32  # results, which is enough for our own maps. Students' maps come and go.


@lru_cache(CACHED)
def ways_of(kind: Kind, layout: Layout) -> Ways:
    """Every way on an empty board that is a STEP, runs into a WALL, or goes off the EDGE."""

    def kind_of(square: int, key: str) -> Kind:
        target = layout.beside(square, key)
        return Kind.EDGE if target is None else Kind.WALL if layout.walls[target] else Kind.STEP

    return [(s, key) for s in layout.floor() for key in DIRECTIONS if kind_of(s, key) is kind]


def some(ways: Ways, most: int) -> Ways:
    """Up to `most` of these for each key, spread evenly over the board."""
    chosen = []
    for key in DIRECTIONS:
        same = [way for way in ways if way[1] == key]
        chosen += same[:: math.ceil(len(same) / most) or 1]
    return chosen


def one_for_each_key(ways: Ways) -> Ways:
    return list({key: (square, key) for square, key in ways}.values())


def in_order(players: list[Player], order: list[int]) -> list[Player]:
    """The first, second and so on of these players as `order` lists them, if there are so many."""
    return [players[place - 1] for place in order if place <= len(players)]


@lru_cache(CACHED)
def _as_a_tour(layout: Layout, ways: frozenset[tuple[int, str]]) -> Ways:
    """These ways in an order that takes little walking: after each, the nearest that is left."""
    left, tour, row, col = sorted(ways), [], 0, 0
    while left:
        distances = [abs(s // layout.cols - row) + abs(s % layout.cols - col) for s, _ in left]
        square, key = left.pop(distances.index(min(distances)))
        tour.append((square, key))
        target = layout.beside(square, key)
        row, col = divmod(square if target is None or layout.walls[target] else target, layout.cols)
    return tour


def try_ways(table: Table, layout: Layout, choose: Callable[[Layout], Ways]) -> None:
    """Have the creator, alone, and then a joiner go each of the chosen ways.

    The real gold changes what a key does, so the ways that it lies on wait for another deal.
    """
    left: dict[int, Ways] = {}  # for the creator and for the joiner
    tried = 0

    def scene() -> None:
        nonlocal tried
        table.start(layout)
        for index in range(2):
            if index not in left:
                left[index] = _as_a_tour(table.layout, frozenset(choose(table.layout))).copy()
            ways = left[index]
            if not ways or len(table.fill(index + 1)) <= index:
                continue
            for way in ways.copy():
                if _get_ready(table, table.players[index], *way):
                    ways.remove(way)
                    tried += 1
                    table.players[index].press(way[1])

    for _ in range(MOST_DEALS):
        before = tried
        finished = table.attempt(scene)
        if not any(left.values()) or tried == before:
            break
    for square, key in left[0][:MOST_DEALS] if finished else []:
        # Some games always hide the gold in the same place.
        if table.layout.beside(square, key) in find(table.model.board, GOLD):
            table.attempt(partial(_step_onto_gold, table, layout, square, key))
    if not tried:
        cause = table.players[0].no_way() if finished else table.referee.obstacle
        if finished and not choose(table.layout):
            cause = Blocked.by(table.referee.workarounds.map_fault)
        raise Skip(str(cause), cause.cause if cause else None)


def _step_onto_gold(table: Table, layout: Layout, square: int, key: str) -> None:
    player = table.start(layout)
    with suppress(WonEarly):
        player.walk_to([square])
        player.press(key)


def _get_ready(table: Table, player: Player, square: int, key: str) -> bool:
    """Bring the player to this square, with nobody else on it or ahead of it."""
    board = table.model.board
    ends = {end for end in (square, table.layout.beside(square, key)) if end is not None}
    if any(board[end] & GOLD for end in ends):
        return False
    for other in table.players:
        if other is not player and other.square in ends:
            other.step_aside(ends)
    return player.reaches([square])


def pick_up(table: Table, player: Player, gold: int, wanted: list[str]) -> None:
    """Fetch a piece of this kind, by one of the wanted keys if the deal allows. That key is then
    wanted no more."""
    model, closed = table.model, player.closed_ways()
    for key in wanted:
        before = (table.layout.beside(square, OPPOSITE[key]) for square in model.hidden(gold))
        clear = {s for s in before if s is not None and (s, key) not in closed}
        clear = {s for s in clear if not model.board[s] or s == player.square}
        if player.reaches(clear) and table.layout.beside(player.square, key) in model.hidden(gold):
            wanted.remove(key)
            player.press(key)
            return
    player.fetch(gold)


def meet(table: Table, visitor: Player, host: Player, keys: Iterable[str] = DIRECTIONS) -> None:
    """Walk up to the host and try one step onto them, by one of these keys."""
    layout, board = table.layout, table.model.board
    beside = {layout.beside(host.square, OPPOSITE[key]): key for key in keys}
    ways = {s: key for s, key in beside.items() if s is not None and not board[s] & GOLD}
    visitor.walk_to(ways)
    visitor.press(ways[visitor.square])


@lru_cache(CACHED)
def _spaces(layout: Layout) -> dict[int, list[int]]:
    """Each square that has floor on all four sides, none of it at an edge, with those sides."""
    inner = {square for square in layout.floor() if not layout.on_edge(square)}
    around = {s: [s - 1, s + 1, s - layout.cols, s + layout.cols] for s in sorted(inner)}
    return {square: sides for square, sides in around.items() if inner.issuperset(sides)}


def find_space(table: Table, player: Player) -> None:
    """Walk to a square from which a step in any direction meets nothing."""
    board, own = table.model.board, bit(player.number)
    taken = set(find(board, (PLAYERS | ANY_GOLD) & ~own))
    spaces = _spaces(table.layout).items()
    player.walk_to({s for s, sides in spaces if s not in taken and taken.isdisjoint(sides)})


def circle(table: Table, player: Player) -> None:
    """Take a step in each direction, and press an idle key."""
    find_space(table, player)
    centre = player.square
    for keys in ["hl", "jk"]:
        player.walk_to([centre])
        player.press(keys)
    player.look()
