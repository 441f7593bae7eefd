"""A book for a game that is too large to search whole: second guesses compete in heats.

A second guess is judged by searching each group that it leaves, among a shortlist of guesses for
that group. The best of each heat go on to a wider search.
"""

from typing import NamedTuple

import numpy as np

from mastermind.solver import estimate, symmetry
from mastermind.solver.book import Book
from mastermind.solver.codes import Codes, decode, every_code, group_sizes, replies
from mastermind.solver.position import Position
from mastermind.solver.search import Search

_SHORTLIST_PAIRS = 4_000_000


class _Heat(NamedTuple):
    entrants: int
    shortlist: int
    widths: tuple[int, ...]


_HEATS = (_Heat(60, 500, (2,)), _Heat(16, 1500, (3, 12)), _Heat(3, 4000, (3, 12, 50)))
_FINAL = _Heat(1, 5000, (3, 20, 160))


def strategy(start: Position, opening: str, smallest: int) -> tuple[int, Book]:
    """The cost of a strategy, and its guesses. Groups below `smallest` are left to the hints."""
    book: Book = {}

    def store(position: Position, guess: str) -> int:
        book[position.turns] = guess
        return position.count + sum(map(plan, position.outcomes(guess)))

    def plan(position: Position) -> int:
        if position.count < smallest:
            return _cost_by_hints(position)
        if len(position.turns) == 1:
            return store(position, _winner(position))
        return store(position, _search(position, _FINAL)[1])

    return store(start, opening), book


def _cost_by_hints(position: Position) -> int:
    return position.count + sum(map(_cost_by_hints, position.outcomes(position.best_guess())))


def _winner(position: Position) -> str:
    rules, guesses = position.rules, _distinct_guesses(position)
    sizes = group_sizes(rules, replies(rules, guesses, position.codes))
    estimates = estimate.total(estimate.group_costs(rules, position.count), sizes)
    # Guesses with the same estimate nearly always split the codes alike, so one of them will do.
    _, ranking = np.unique(estimates, return_index=True)
    entrants = [decode(rules, guesses, index) for index in ranking]
    for heat in _HEATS:
        costs = {
            guess: sum(_search(outcome, heat)[0] for outcome in position.outcomes(guess))
            for guess in entrants[: heat.entrants]
        }
        entrants = sorted(costs, key=costs.__getitem__)
    return entrants[0]


def _search(position: Position, heat: _Heat) -> tuple[int, str]:
    """The cost of the best strategy that this heat finds, and its first guess."""
    rules, codes = position.rules, position.codes
    guesses = codes
    if position.count > 2:
        pool = _distinct_guesses(position)
        shortlist = estimate.shortlist(rules, pool, codes, _SHORTLIST_PAIRS, heat.shortlist)
        guesses = np.concatenate([codes, shortlist], axis=1)
    search = Search(rules, guesses, codes, position.played)
    guess = search.run(heat.widths)
    return search.cost, guess


def _distinct_guesses(position: Position) -> Codes:
    guesses = every_code(position.rules)
    numbers = np.arange(guesses.shape[1])
    chosen = symmetry.distinct(position.rules, position.played, guesses, numbers)
    return guesses.take(chosen, axis=1)
