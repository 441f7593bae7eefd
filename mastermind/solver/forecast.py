"""How many guesses the solver takes for so many codes, where that is too much to play out.

The average is taken to depend only on the number of codes, and to grow with its logarithm, at a
rate of its own in each of a few ranges. In any position it should be one guess more than the
average over the groups that the guess leaves. The rates are fitted to that in a few quick games.
"""

from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray

from mastermind.rules import score
from mastermind.solver.codes import Numbers
from mastermind.solver.position import Position

_RANGE_ENDS = np.array([6, 20, 100, np.inf])
_GAMES = 10
_EFFORT = 0.05


class Forecast:
    """For the games that begin at `start`."""

    def __init__(self, start: Position) -> None:
        before, after, guesses = [], [], []
        for count, sizes in _quick_games(start):
            before.append(_growth(np.array([count]))[0])
            after.append(sizes @ _growth(sizes) / count)
            guesses.append(1 + sizes @ _base(sizes) / count - 1.5)
        # Solves (before - after) @ rates = guesses. Plain least squares would give too low rates,
        # since `after` is noisy; weighting by `before` does not.
        weights = np.transpose(before)
        fit = np.linalg.lstsq(weights @ np.subtract(before, after), weights @ guesses, rcond=None)
        self._rates = fit[0]

    def cost(self, sizes: Numbers) -> float:
        """The guesses that groups of these sizes take, summed over their codes."""
        averages = _base(sizes) + _growth(sizes) @ self._rates
        return float(np.maximum(averages * sizes, 2 * sizes - 1).sum())


def _base(sizes: Numbers) -> NDArray[np.float64]:
    """One code takes one guess, and two take 1.5 on average."""
    return np.where(sizes > 1, 1.5, 1)


def _growth(sizes: Numbers) -> NDArray[np.float64]:
    """How far the logarithm of each size is above that of 2, up to the end of each range."""
    growth: NDArray[np.float64] = np.log(np.clip(sizes[:, None], 2, _RANGE_ENDS) / 2)
    return growth


def _quick_games(start: Position) -> Iterator[tuple[int, Numbers]]:
    """For each guess: the codes before it, and the sizes of the groups that it leaves unsolved."""
    moves = {start.turns: _move(start)}
    random, opening = Random(0), moves[start.turns][0]
    sample = [start.rules.random_code(random) for _ in range(40 * _GAMES)]
    sample.sort(key=lambda code: score(opening, code))
    for code in sample[20::40]:  # So that each first reply is met about as often as it is given.
        position = start
        while position.count > 2:
            if position.turns not in moves:
                moves[position.turns] = _move(position)
            guess, sizes = moves[position.turns]
            yield position.count, sizes
            position = position.after(score(guess, code))


def _move(position: Position) -> tuple[str, Numbers]:
    guess = (position.known_choice() or position.think(_EFFORT)).guess
    return guess, position.group_sizes(guess)[:-1]
