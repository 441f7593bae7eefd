"""The styles of random map. Each cuts its floor into solid rock, and returns a point of it.

Most divide the board into a grid of plots, hollow out each plot, and join neighbours. The floor
stays connected because every cut touches earlier floor, and a pillar stands only in the open.
Characters are about twice as tall as they are wide, so all shapes have more columns than rows.
"""

from itertools import pairwise
from math import pi, sin, sqrt
from random import Random

from goldchase.generate.rock import Point, Rock
from goldchase.records import Record


class Plot(Record):
    """A rectangle of the board, with a wall's width between it and the next."""

    rows: range
    cols: range


def mine(rock: Rock, random: Random) -> Point:
    """Chambers joined by narrow tunnels."""
    centres = {place: _chamber(rock, plot, random) for place, plot in _plots(rock, 7, 16).items()}
    for one, other in _links(list(centres), 0.5, random):
        for start, end in _legs(centres[one], centres[other], random):
            rock.cut(start, end)
    for side in _ways_out(rock, centres):
        for centre, edge in random.sample(side, 1 + len(side) // 8):
            rock.cut(centre, edge)
    return centres[0, 0]


def halls(rock: Rock, random: Random) -> Point:
    """Square rooms with pillars, joined by wide corridors."""
    centres = {}
    for place, plot in _plots(rock, 8, random.randint(15, 21)).items():
        centres[place] = _near_the_middle(plot, random)
        rows, cols = len(plot.rows) // 4, len(plot.cols) // 4
        rock.dig(
            (plot.rows[random.randint(0, rows)], plot.cols[random.randint(0, cols)]),
            (plot.rows[-1 - random.randint(0, rows)], plot.cols[-1 - random.randint(0, cols)]),
        )
    for one, other in _links(list(centres), _many_loops(len(centres)), random):
        for start, end in _legs(centres[one], centres[other], random):
            _corridor(rock, start, end)
    _wide_exits(rock, centres, random)
    _pillars(rock, random)
    return _any_floor(rock)


def caves(rock: Rock, random: Random) -> Point:
    """Round hollows joined by winding passages."""
    centres = {}
    for place, plot in _plots(rock, 8, random.randint(15, 21)).items():
        centres[place] = _near_the_middle(plot, random)
        for tall, wide in ((0.22, 0.48), (0.42, 0.3)):
            scale = random.uniform(0.65, 1)
            height, width = scale * tall * len(plot.rows), scale * wide * len(plot.cols)
            _hollow(rock, centres[place], height, width, random)
    for one, other in _links(list(centres), _many_loops(len(centres)), random):
        _winding_passage(rock, centres[one], centres[other], random)
    _wide_exits(rock, centres, random)
    _pillars(rock, random)
    return _any_floor(rock)


def maze(rock: Rock, random: Random) -> Point:
    """Wide passages between thin walls, with many ways round."""
    plots = _plots(rock, 3, random.randint(5, 8))
    corners = {place: (plot.rows[0], plot.cols[0]) for place, plot in plots.items()}
    rock.dig(corners[0, 0], (plots[0, 0].rows[-1], plots[0, 0].cols[-1]))
    for one, other in _links(list(plots), 0.35, random):
        rock.dig(corners[one], (plots[other].rows[-1], plots[other].cols[-1]))
    _wide_exits(rock, corners, random)
    return corners[0, 0]


def ruins(rock: Rock, random: Random) -> Point:
    """Open ground, with walls for cover that are mirrored left to right."""
    rock.dig((0, 0), (rock.rows, rock.cols))
    last_col = rock.cols - 1
    for _ in range(rock.rows * rock.cols // 12):
        top, left = random.randrange(rock.rows), random.randrange(rock.cols // 2)
        bottom, right = top + random.randint(0, 3), left + random.randint(1, 11)
        if not rock.is_clear((top - 2, left - 3), (bottom + 2, right + 3)):
            continue
        row, col = random.choice((top, bottom)), random.choice((left, right - 1))
        for (row_a, col_a), (row_b, col_b) in (
            ((row, left), (row, right)),
            ((top, col), (bottom, col + 1)),
        ):
            rock.build((row_a, col_a), (row_b, col_b))
            rock.build((row_a, last_col - col_a), (row_b, last_col - col_b))
    corners = {place: (plot.rows[0], plot.cols[0]) for place, plot in _plots(rock, 3, 6).items()}
    _wide_exits(rock, corners, random)
    return 1, 1


def _plots(rock: Rock, height: int, width: int) -> dict[Point, Plot]:
    """Plots of about this size, by their row and column in the grid of plots."""
    across = _stretches(rock.cols, width)
    return {
        (row, col): Plot(rows, cols)
        for row, rows in enumerate(_stretches(rock.rows, height))
        for col, cols in enumerate(across)
    }


def _stretches(length: int, size: int) -> list[range]:
    """Split a side into stretches, with a wall's width around each where there is room."""
    if length < 3:
        return [range(length)]
    count = max(1, round((length - 1) / size))
    fences = [index * (length - 1) // count for index in range(count + 1)]
    return [range(start + 1, stop) for start, stop in pairwise(fences)]


def _near_the_middle(plot: Plot, random: Random) -> Point:
    row, col = (random.choice(span[len(span) // 3 : len(span) - len(span) // 3]) for span in plot)
    return row, col


def _any_floor(rock: Rock) -> Point:
    return divmod(rock.squares.index(0), rock.cols)


def _links(places: list[Point], loops: float, random: Random) -> list[tuple[Point, Point]]:
    """Pairs of neighbouring plots to join: a random spanning tree, and this share of the rest."""
    leaders = {place: place for place in places}

    def leader(place: Point) -> Point:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    pairs = [
        ((row, col), other)
        for row, col in places
        for other in ((row + 1, col), (row, col + 1))
        if other in leaders
    ]
    random.shuffle(pairs)
    chosen = []
    for one, other in pairs:
        if leader(one) != leader(other) or random.random() < loops:
            leaders[leader(one)] = leader(other)
            chosen.append((one, other))
    return chosen


def _many_loops(plots: int) -> float:
    """A small map needs every link that it can have, or there may be no way round at all."""
    return 1 if plots <= 6 else 0.75


def _legs(one: Point, other: Point, random: Random) -> list[tuple[Point, Point]]:
    """Two straight lines that lead from one point to the other."""
    bend = random.choice([(one[0], other[1]), (other[0], one[1])])
    return [(one, bend), (bend, other)]


def _chamber(rock: Rock, plot: Plot, random: Random) -> Point:
    """Two overlapping rectangles, a wide one and a tall one. Returns a point that they share."""
    (rows, cols), (row, col) = plot, _near_the_middle(plot, random)
    for tall, wide in ((0.25, 0.48), (0.45, 0.24)):
        up, down = (round(len(rows) * tall * random.uniform(0.5, 1)) for _ in range(2))
        left, right = (round(len(cols) * wide * random.uniform(0.5, 1)) for _ in range(2))
        rock.cut(
            (max(row - up, rows[0]), max(col - left, cols[0])),
            (min(row + down, rows[-1]), min(col + right, cols[-1])),
        )
    return row, col


def _corridor(rock: Rock, one: Point, other: Point) -> None:
    """A straight passage, two rows or three columns wide."""
    (top, left), (bottom, right) = sorted((one, other))
    rock.dig((top, left), (bottom + 1, right + 2))


def _hollow(rock: Rock, centre: Point, height: float, width: float, random: Random) -> None:
    """A rough ellipse that reaches this far from its centre."""
    row, col = centre
    for down in range(-round(height), round(height) + 1):
        reach = round(width * sqrt(1 - (down / (height + 1)) ** 2))
        left, right = reach + random.randint(0, 1), reach + random.randint(0, 1)
        rock.dig((row + down, col - left), (row + down, col + right))


def _winding_passage(rock: Rock, one: Point, other: Point, random: Random) -> None:
    """A passage that swings to either side of the straight line between two points."""
    down, across = other[0] - one[0], other[1] - one[1]
    steps = max(abs(down), abs(across) // 2, 1)
    swing, bends = random.uniform(-1.5, 1.5), random.randint(1, 2)
    last = one
    for step in range(1, steps + 1):
        along = step / steps
        aside = swing * sin(bends * pi * along)
        row, col = one[0] + along * down, one[1] + along * across
        row, col = (row + aside, col) if abs(across) > 2 * abs(down) else (row, col + 2 * aside)
        here = min(max(round(row), 1), rock.rows - 2), min(max(round(col), 1), rock.cols - 2)
        rock.dig(last, here)
        _corridor(rock, here, here)
        last = here


def _pillars(rock: Rock, random: Random) -> None:
    """Put something to run round in the open spaces."""
    for _ in range(rock.rows * rock.cols // 16):
        top, left = random.randrange(2, rock.rows - 2), random.randrange(3, rock.cols - 3)
        bottom, right = top + random.randint(0, 1), left + random.randint(1, 4)
        if rock.is_clear((top - 2, left - 3), (bottom + 2, right + 3)):
            rock.build((top, left), (bottom, right))


def _ways_out(rock: Rock, centres: dict[Point, Point]) -> list[list[tuple[Point, Point]]]:
    """For each side of the board, the straight lines to it from the plots along it."""
    last_row, last_col = max(centres)
    return [
        [(at, (0, at[1])) for (row, _), at in centres.items() if row == 0],
        [(at, (rock.rows - 1, at[1])) for (row, _), at in centres.items() if row == last_row],
        [(at, (at[0], 0)) for (_, col), at in centres.items() if col == 0],
        [(at, (at[0], rock.cols - 1)) for (_, col), at in centres.items() if col == last_col],
    ]


def _wide_exits(rock: Rock, centres: dict[Point, Point], random: Random) -> None:
    """One exit on each side, away from the corners, and more on a long side."""
    counts = [1 + rock.cols // 100] * 2 + [1 + rock.rows // 40] * 2
    for side, count in zip(_ways_out(rock, centres), counts, strict=True):
        for (row, col), (edge_row, edge_col) in random.sample(side[1:-1] or side, count):
            sideways = row == edge_row
            rock.cut((row, col), (row + 1, edge_col) if sideways else (edge_row, col + 2))
