"""The review of a game: each guess beside the solver's, and the luck of its reply.

The *cost* of a position is the number of guesses that the solver takes from there, summed over its
codes. An exact cost comes from playing the solver against them all. A small game allows that for
every guess. In a larger one the review works back from the last guess while its budget lasts, and
estimates the rest from the sizes of the groups that each guess leaves.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mastermind.rules import Rules, Turn, broken_reply
from mastermind.solver import book
from mastermind.solver.forecast import Forecast
from mastermind.solver.position import Choice, Position, usual_effort

_BUDGET = 20
"""The effort that the review of a large game may take, in the units of `Position.think`."""
_SHARE = 0.5
"""The most of it that goes on the solver's guesses in the positions that were played."""
_MOST_TO_PLAY_OUT = 100
"""In a large game, the budget would not last for more codes than this."""


class ReviewItem(NamedTuple):
    """What the review says of one guess."""

    guess: str
    before: int
    """The codes that were possible before it."""
    after: int
    """The codes that were possible after its reply."""
    expected: float
    """The average number of guesses from here, counting this one, if the solver makes the rest."""
    best: str
    """The solver's guess."""
    best_expected: float
    """Like `expected`, for the solver's guess."""
    luck: float
    """The guesses that this reply saved, against the average reply. Bad luck is negative."""
    ruled_out_by: int | None
    """The number, from 1, of the first earlier reply which showed that this was not the code."""
    exact: bool
    """False if `expected`, `best_expected` and `luck` are estimates."""


def review_turns(rules: Rules, turns: Sequence[Turn], hard: bool) -> list[ReviewItem]:
    """Raises `Contradiction` if no code fits `turns`."""
    positions = list(accumulate(turns, Position.after, initial=Position.of(rules, hard=hard)))
    if not positions[-1].count:
        raise positions[-1].contradiction(turns)
    reviewer = _Reviewer(positions[0], positions[:-1])
    items: list[ReviewItem] = []
    for row in reversed(range(len(turns))):
        following = items[-1] if items else None
        items.append(reviewer.item(turns[: row + 1], positions[row], positions[row + 1], following))
    return items[::-1]


class _Costs(NamedTuple):
    played: float
    """Of the position before a guess, with that guess."""
    best: float
    """Of the same position, with the solver's."""
    rest: float
    """Of the position after the reply."""


class _OverBudget(Exception):
    pass


class _Reviewer:
    """Finds the solver's guess in each of `positions` first, and spends the rest on costs."""

    def __init__(self, start: Position, positions: Sequence[Position]) -> None:
        self._start = start
        self._small = start.rules.small
        self._budget: float = math.inf if self._small else _BUDGET
        self._effort: float = usual_effort(start.rules)
        self._costs: dict[tuple[Turn, ...], int] = {}
        self._choices: dict[tuple[Turn, ...], Choice] = {}
        unknown = {each.turns: each for each in positions if not each.known_choice()}
        effort = min(self._effort, _SHARE * self._budget / max(len(unknown), 1))
        for turns, position in unknown.items():
            self._choices[turns] = position.think(effort)
        self._budget -= effort * len(unknown)
        self._hurried = effort < self._effort
        """Whether those guesses had less thought than a hint has, and so may differ from it."""

    def item(
        self, turns: Sequence[Turn], before: Position, after: Position, following: ReviewItem | None
    ) -> ReviewItem:
        """The item for the last of `turns`, given that for the next turn, if there was one."""
        *earlier, turn = turns
        best = self._choice(before).guess
        exact = self._exact_costs(turn, before, after)
        cost, best_cost, rest = exact or self._estimated_costs(turn, before, after)
        if following and not exact:  # So that estimated costs and luck add up, as exact ones do.
            rest = following.best_expected * after.count
        expected = cost / before.count
        return ReviewItem(
            guess=turn.guess,
            before=before.count,
            after=after.count,
            expected=expected,
            best=best,
            best_expected=best_cost / before.count,
            luck=expected - 1 - (0 if turn.won else rest / after.count),
            ruled_out_by=broken_reply(turn.guess, earlier),
            exact=exact is not None,
        )

    def _exact_costs(self, turn: Turn, before: Position, after: Position) -> _Costs | None:
        most = 2 if self._hurried else _MOST_TO_PLAY_OUT
        if before.count > most and not self._small:
            return None
        try:
            return _Costs(
                self._cost_with(before, turn.guess), self._cost(before), self._cost(after)
            )
        except _OverBudget:
            return None

    def _choice(self, position: Position) -> Choice:
        if choice := position.known_choice() or self._choices.get(position.turns):
            return choice
        if self._budget < self._effort:
            raise _OverBudget
        self._budget -= self._effort
        return position.think(self._effort)

    def _cost(self, position: Position) -> int:
        if position.turns not in self._costs:
            guess, proven = self._choice(position)
            self._costs[position.turns] = proven or self._cost_with(position, guess)
        return self._costs[position.turns]

    def _cost_with(self, position: Position, guess: str) -> int:
        """The cost of a position, with its next guess given."""
        return _stored_cost(position, guess) or (
            position.count + sum(map(self._cost, position.outcomes(guess)))
        )

    def _estimated_costs(self, turn: Turn, before: Position, after: Position) -> _Costs:
        guesses, estimate = (turn.guess, self._choice(before).guess), self._forecast.cost
        played, best = (estimate(before.group_sizes(guess)[:-1]) for guess in guesses)
        # The solver looks further ahead than this estimate does, so its guess is taken as better.
        excess = max(played - best, 0)
        best = _stored_cost(before, guesses[1]) or before.count + best
        played = _stored_cost(before, turn.guess) or best + excess
        return _Costs(played, best, estimate(np.array([after.count])))

    @cached_property
    def _forecast(self) -> Forecast:
        return Forecast(self._start)


def _stored_cost(position: Position, guess: str) -> int | None:
    """A book has the cost of each first guess that it covers."""
    return None if position.turns else book.total(position.rules, position.hard, guess)
