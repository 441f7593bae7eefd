"""Placing the gold and the players for a round of a match, so that no start is much better.

The pieces are placed first, and then the most even of many sets of starts is chosen. Which piece
is the real one is drawn afterwards, so the starts tell nobody anything about it.
"""

from collections.abc import Sequence
from random import Random

from goldchase import paths
from goldchase.board import NOWHERE, WAYS, Grid, Layout, neighbour
from goldchase.records import Record

PIECES = 16
"""A match hides this many where the floor allows. With few, clues are worth little."""
FLOOR_PER_PIECE = 20
CARRY_SLOPE, CARRY_OFFSET = 0.56, -5
"""A piece should lie SLOPE * d + OFFSET steps from an exit, where d is the average distance between
two squares. These numbers give a chaser much the same chance on a small map as on a large one."""
LEAST_CARRY = 8
"""But no fewer steps than this, or the carrier is out before a chaser has reacted."""
CARRY_SHARE = 0.6
"""The pieces are drawn from this share of the floor: the squares closest to that distance."""
SPREAD = 8
"""Each piece is the one furthest from the others among this many draws."""
RUN_UP = 15
"""Starts with no piece within this many steps are preferred."""

_MEASURABLE_FLOOR = 10_000
"""A larger map takes too long to measure, so there the players start side by side."""
_MEASURED_PIECES = 24
"""Fairness is judged by at most this many pieces."""
_STARTS_TRIED, _SETS_TRIED = 60, 250
"""The starts are the fairest of 250 sets, all drawn from the same 60 squares."""


class _Start(Record):
    square: int
    to_pieces: Sequence[int]
    """The steps from it to each piece."""


def place(layout: Layout, players: int, random: Random) -> tuple[list[int], list[int]]:
    """The squares for the pieces of gold, and for the players, who share if floor is short."""
    grid, floor = Grid(layout.walls, layout.cols), layout.region
    count = _piece_count(layout)
    if len(floor) > _MEASURABLE_FLOOR:
        starts = _side_by_side(layout, min(players, len(floor) - count), random)
        drawn = random.sample(floor, count + len(starts))
        pieces = [square for square in drawn if square not in starts][:count]
        return pieces, (starts * players)[:players]
    pieces = _hide(layout, grid, count, random)
    free = sorted(set(floor) - set(pieces))
    if len(free) <= players:
        return pieces, (free * players)[:players]
    measures = [paths.Distances(grid, [piece]) for piece in pieces[:_MEASURED_PIECES]]
    tried = [
        _Start(square, [measure[square] for measure in measures])
        for square in random.sample(free, min(len(free), _STARTS_TRIED))
    ]
    best = min((random.sample(tried, players) for _ in range(_SETS_TRIED)), key=_unfairness)
    return pieces, [start.square for start in best]


def _hide(layout: Layout, grid: Grid, count: int, random: Random) -> list[int]:
    """Squares for the pieces: well apart, and a good chase away from the exits."""
    floor, cols = layout.region, layout.cols
    carry = max(CARRY_SLOPE * _average_distance(layout, grid, random) + CARRY_OFFSET, LEAST_CARRY)
    to_exit = paths.Distances(grid, layout.exits)
    spots = random.sample(floor, len(floor))
    spots.sort(key=lambda square: abs(to_exit[square] - carry))
    spots = spots[: max(count, int(len(spots) * CARRY_SHARE))]
    random.shuffle(spots)
    pieces: list[int] = []

    def gap(square: int) -> int:
        row, col = divmod(square, cols)
        return min((abs(p // cols - row) + abs(p % cols - col) for p in pieces), default=0)

    while len(pieces) < min(count, PIECES):
        pieces.append(max(random.sample(spots, min(SPREAD, len(spots))), key=gap))
        spots.remove(pieces[-1])
    return pieces + spots[: count - len(pieces)]


def _average_distance(layout: Layout, grid: Grid, random: Random) -> float:
    """An estimate, from a hundred pairs of squares."""
    measures = [paths.Distances(grid, [random.choice(layout.region)]) for _ in range(4)]
    steps = [measure[random.choice(layout.region)] for measure in measures for _ in range(25)]
    return sum(steps) / len(steps)


def _piece_count(layout: Layout) -> int:
    """The map's own count, raised towards PIECES unless the map hides only the real gold."""
    if layout.gold == 1:
        return 1
    return max(layout.gold, min(PIECES, len(layout.region) // FLOOR_PER_PIECE))


def _unfairness(starts: Sequence[_Start]) -> float:
    """A score for a set of starts, the lower the fairer. Its weights were found by simulation.

    It adds up how much the players differ in the number of pieces that they reach first, in their
    average steps to a piece, and in their steps to the nearest piece.
    """
    firsts = [0.0] * len(starts)
    for steps in zip(*(start.to_pieces for start in starts), strict=True):
        nearest = min(steps)
        for player, distance in enumerate(steps):
            if distance == nearest:
                firsts[player] += 1 / steps.count(nearest)
    first_clue = [min(start.to_pieces) for start in starts]
    average = [sum(start.to_pieces) / len(start.to_pieces) for start in starts]
    too_close = max(RUN_UP - min(first_clue), 0)
    return 4 * _spread(firsts) + 3 * _spread(average) + _spread(first_clue) + too_close


def _spread(values: Sequence[float]) -> float:
    return max(values) - min(values)


def _side_by_side(layout: Layout, players: int, random: Random) -> list[int]:
    """A random square, and the floor that is nearest to it."""
    starts = [random.choice(layout.region)]
    for square in starts:
        for way in WAYS:
            near = neighbour(square, way, layout.rows, layout.cols)
            is_free = near != NOWHERE and not layout.walls[near] and near not in starts
            if is_free and len(starts) < players:
                starts.append(near)
    return starts
