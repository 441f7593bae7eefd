"""Random mines: chambers in a loose grid, joined by tunnels, with an exit on each side.

Every cut starts from floor that is already connected, so the result is always one region.
"""

from itertools import pairwise
from random import Random

from goldchase.errors import Refused

Point = tuple[int, int]

_PLOT_ROWS, _PLOT_COLS = 7, 16
"""The size of the plot that holds one chamber. Characters are about twice as tall as wide."""
_FLOOR, _ROCK = b" *"


def generate(rows: int, cols: int, gold: int | None, random: Random) -> str:
    """The text of a map on which a round can be won."""
    if (gold or 1) >= rows * cols:
        raise Refused(
            f"{rows}x{cols} has no room for {gold or 1} gold and a player; "
            "ask for a larger map, or less gold"
        )
    rock = _Rock(rows, cols)
    centres = {
        (down, across): _chamber(rock, row_span, col_span, random)
        for down, row_span in enumerate(_plots(rows, _PLOT_ROWS))
        for across, col_span in enumerate(_plots(cols, _PLOT_COLS))
    }
    for one, other in _tunnels(list(centres), random):
        rock.tunnel(centres[one], centres[other], random)
    _exits(rock, centres, random)
    gold = gold or max(1, min(round(rock.floor**0.5 / 4), rock.floor - 1))
    rock.widen(gold + 1, centres[0, 0])
    return "".join(f"{line}\n" for line in [str(gold), *rock.lines()])


class _Rock:
    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        self._squares = bytearray([_ROCK]) * (rows * cols)

    @property
    def floor(self) -> int:
        return self._squares.count(_FLOOR)

    def lines(self) -> list[str]:
        text = self._squares.decode()
        return [text[start : start + self.cols] for start in range(0, len(text), self.cols)]

    def cut(self, one: Point, other: Point) -> None:
        """Clear the rectangle with these corners."""
        (top, bottom), (left, right) = (sorted(pair) for pair in zip(one, other, strict=True))
        for start in range(top * self.cols + left, bottom * self.cols + left + 1, self.cols):
            self._squares[start : start + right - left + 1] = bytes([_FLOOR]) * (right - left + 1)

    def tunnel(self, one: Point, other: Point, random: Random) -> None:
        bend = random.choice([(one[0], other[1]), (other[0], one[1])])
        self.cut(one, bend)
        self.cut(bend, other)

    def widen(self, floor: int, start: Point) -> None:
        """Clear whole rows, outwards from one that has floor, until there is this much."""
        missing = floor - self.floor
        for row in sorted(range(self.rows), key=lambda row: abs(row - start[0])):
            if missing <= 0:
                return
            missing -= self._squares.count(_ROCK, row * self.cols, (row + 1) * self.cols)
            self.cut((row, 0), (row, self.cols - 1))


def _plots(length: int, size: int) -> list[range]:
    """Split a side into stretches, with a wall's width around each where there is room."""
    if length < 3:
        return [range(length)]
    count = max(1, round((length - 1) / size))
    fences = [index * (length - 1) // count for index in range(count + 1)]
    return [range(start + 1, stop) for start, stop in pairwise(fences)]


def _chamber(rock: _Rock, rows: range, cols: range, random: Random) -> Point:
    """Two overlapping rectangles, a wide one and a tall one. Returns a point that they share."""
    row, col = (
        random.choice(span[len(span) // 3 : len(span) - len(span) // 3]) for span in (rows, cols)
    )
    for tall, wide in ((0.25, 0.48), (0.45, 0.24)):
        up, down = (round(len(rows) * tall * random.uniform(0.5, 1)) for _ in "ud")
        left, right = (round(len(cols) * wide * random.uniform(0.5, 1)) for _ in "lr")
        rock.cut(
            (max(row - up, rows[0]), max(col - left, cols[0])),
            (min(row + down, rows[-1]), min(col + right, cols[-1])),
        )
    return row, col


def _tunnels(plots: list[Point], random: Random) -> list[tuple[Point, Point]]:
    """A random spanning tree of neighbouring plots, and some loops for a chase to go round."""
    leaders = {plot: plot for plot in plots}

    def leader(plot: Point) -> Point:
        while leaders[plot] != plot:
            leaders[plot] = leaders[leaders[plot]]
            plot = leaders[plot]
        return plot

    pairs = [
        ((down, across), other)
        for down, across in plots
        for other in ((down + 1, across), (down, across + 1))
        if other in leaders
    ]
    random.shuffle(pairs)
    chosen = []
    for one, other in pairs:
        if leader(one) != leader(other) or random.random() < 0.5:
            leaders[leader(one)] = leader(other)
            chosen.append((one, other))
    return chosen


def _exits(rock: _Rock, centres: dict[Point, Point], random: Random) -> None:
    last = max(centres)
    for axis, side in ((0, 0), (0, 1), (1, 0), (1, 1)):
        outer = [centre for plot, centre in centres.items() if plot[axis] == side * last[axis]]
        for row, col in random.sample(outer, 1 + len(outer) // 8):
            edge = (side * (rock.rows - 1), col) if axis == 0 else (row, side * (rock.cols - 1))
            rock.cut((row, col), edge)
