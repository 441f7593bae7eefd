"""Branch and bound for the strategy that needs the fewest guesses.

The *cost* of a group of codes is the number of guesses that finding each of them takes, summed.
A guess costs one for each code, plus the cost of each group that its replies leave.

- `_best[group]` is a cost that has been achieved, and the guess that achieves it.
- `_floors[group]` is a cost that cannot be beaten at the present width, which is how many of the
  most promising guesses are tried for each group. With no limit on it, floors are proofs.
- `_cost` returns an achieved cost if that is below the bound, and otherwise a floor.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mastermind.rules import Rules, Turn, score
from mastermind.solver import estimate, symmetry
from mastermind.solver.codes import (
    Codes,
    Numbers,
    count_replies,
    decode,
    every_code,
    group_sizes,
    replies,
    reply_bits,
    winning_byte,
)

Group = tuple[int, ...]
Played = tuple[str, ...]

EVERY_GUESS = 1 << 30
"""The width of an exhaustive search."""

_UNKNOWN = 1 << 40
_STEP_WORK = 6000
"""The interpreter's share of any step, as the number of pairs that NumPy counts in that time."""


class _OutOfWork(Exception):
    pass


class _Outlook(NamedTuple):
    """One step ahead from a group: a floor and an estimate for each guess."""

    floors: Numbers
    estimates: Numbers


class Search:
    """Chooses among `guesses`, which must include all of `codes`, after the guesses `played`.

    It stops after about `work` pairs. Work is counted, not timed, so that answers are repeatable.
    In `hard` mode a guess for a group is one of that group.
    """

    def __init__(
        self,
        rules: Rules,
        guesses: Codes,
        codes: Codes,
        played: Played,
        work: float = math.inf,
        *,
        hard: bool = False,
    ) -> None:
        self.finished = False
        """Whether the work lasted through every width."""
        self._rules = rules
        self._hard = hard
        self._guesses = guesses
        self._complete = hard or guesses is every_code(rules)
        """Whether every guess is there, so that one of each symmetric pair can be left out."""
        self._played = played
        self._work = work
        self._table = np.ascontiguousarray(replies(rules, guesses, codes))
        self._win = winning_byte(rules)
        self._as_guess: list[int] = self._table.argmax(axis=1).tolist()
        """Where each code stands among the guesses: the one that wins against it."""
        self._estimates = estimate.group_costs(rules, len(self._table))
        self._reply_bits = reply_bits(rules, self._table)
        self._least: list[int] = _least_costs(self._win, len(self._table)).tolist()
        self._best: dict[Group, tuple[int, int]] = {}
        self._floors: dict[Group, int] = {}
        self._width = 1
        self._everything = tuple(range(len(self._table)))
        self._outlook = lru_cache(maxsize=(1 << 22) // guesses.shape[1])(self._look_ahead)
        self._column = lru_cache(maxsize=4096)(lambda guess: self._table[:, guess].tobytes())

    def run(self, widths: Sequence[int]) -> str:
        """Search at each width in turn while the work lasts, and return the best guess found."""
        with suppress(_OutOfWork):
            for self._width in widths:
                self._floors.clear()
                self._cost(self._everything, self._played, _UNKNOWN)
            self.finished = True
        if self._everything in self._best:
            return self._name(self._best[self._everything][1])
        return self._name(int(self._outlook(self._everything).estimates.argmin()))

    @property
    def cost(self) -> int:
        """The cost of the best strategy found."""
        return self._best[self._everything][0]

    def strategy(self, smallest: int = 3) -> Iterator[tuple[tuple[Turn, ...], str]]:
        """The best strategy found: the guess after each run of turns that leaves enough codes."""
        pending: list[tuple[Group, tuple[Turn, ...]]] = [(self._everything, ())]
        while pending:
            group, turns = pending.pop()
            if len(group) >= smallest:
                choice = self._best[group][1]
                guess = self._name(choice)
                yield turns, guess
                for part in self._split(group, choice):
                    turn = score(guess, self._name(self._as_guess[part[0]]))
                    pending.append((part, (*turns, turn)))

    def _name(self, guess: int) -> str:
        return decode(self._rules, self._guesses, guess)

    def _spend(self, pairs: int) -> None:
        if self._work < 0:
            raise _OutOfWork
        self._work -= pairs + _STEP_WORK

    def _split(self, group: Group, guess: int) -> list[Group]:
        """The groups that `guess` leaves unsolved, the largest first."""
        column = self._column(guess)
        parts = defaultdict(list)
        for code in group:
            parts[column[code]].append(code)
        parts.pop(self._win, None)
        return sorted(map(tuple, parts.values()), key=len, reverse=True)

    def _look_ahead(self, group: Group) -> _Outlook:
        sizes = group_sizes(self._rules, self._table.take(group, axis=0))
        self._work -= (len(group) + 2 * self._win) * sizes.shape[1] + 4 * _STEP_WORK
        branches = int((sizes[:-1] > 0).sum(axis=0).max())
        floors = len(group) + estimate.total(_least_costs(branches, len(group)), sizes)
        floors[sizes[:-1].max(axis=0) == len(group)] = _UNKNOWN  # Such a guess teaches nothing.
        if self._hard:
            floors[sizes[-1] == 0] = _UNKNOWN
        # Of two guesses with equal estimates, the one that could win comes first.
        estimates = 2 * estimate.total(self._estimates, sizes) - sizes[-1]
        return _Outlook(floors, estimates)

    def _floor(self, group: Group) -> int:
        if len(group) <= 2:
            self._best.setdefault(group, (2 * len(group) - 1, self._as_guess[group[0]]))
            return 2 * len(group) - 1
        if group not in self._floors:
            self._floors[group] = max(self._floor_by_replies(group), self._least[len(group)])
        return self._floors[group]

    def _floor_by_replies(self, group: Group) -> int:
        """A floor from the number of different replies that each guess can get.

        Each code takes three guesses or more, except that one code for each reply may take two,
        and the code that is guessed takes one. This is ten times as quick as `_look_ahead`.
        """
        size, own = len(group), [self._as_guess[code] for code in group]
        bits = self._reply_bits.take(group, axis=1)
        self._spend(bits.size // 4 + _STEP_WORK)
        counts = count_replies(bits)
        guess = own[counts.take(own).argmax()]
        floor = 3 * size - int(counts[guess]) - 1
        if floor <= 2 * size:  # It tells all the codes apart, or all but two. None does better.
            self._best[group] = floor, guess
        elif not self._hard:
            floor = min(floor, 3 * size - int(counts.max()))
        return floor

    def _cost(self, group: Group, played: Played, bound: int) -> int:
        floor = self._floor(group)
        best, choice = self._best.get(group, (_UNKNOWN, -1))
        if floor >= min(best, bound):
            return min(floor, best)
        possible = {self._as_guess[code] for code in group}
        for guess, floor in self._worth_trying(group, played, min(best + 1, bound)):
            # On a tie, a guess that could be the code beats one that could not.
            limit = min(best + (guess in possible and choice not in possible), bound)
            if floor < limit and (cost := self._try(group, guess, played, limit)) < limit:
                best, choice = self._best[group] = cost, guess
        self._floors[group] = min(best, bound)
        return self._floors[group]

    def _worth_trying(self, group: Group, played: Played, bound: int) -> Iterator[tuple[int, int]]:
        """The guesses that might beat `bound`, with their floors, the most promising first."""
        floors, estimates = self._outlook(group)
        hopeful = np.flatnonzero(floors < bound)
        self._spend(4 * _STEP_WORK + 8 * len(hopeful))
        if self._complete and min(self._width, len(hopeful)) > 1:
            hopeful = symmetry.distinct(self._rules, played, self._guesses, hopeful)
        chosen = hopeful[np.argsort(estimates[hopeful], kind="stable")[: self._width]]
        return zip(chosen.tolist(), floors[chosen].tolist(), strict=True)

    def _try(self, group: Group, guess: int, played: Played, bound: int) -> int:
        """Like `_cost`, with the guess given.

        The sum starts from the cheapest floor for each part. Better floors replace those, and
        then true costs, until it reaches the bound.
        """
        self._spend(30 * len(group))
        parts = self._split(group, guess)
        floors = [self._floors.get(part) or self._least[len(part)] for part in parts]
        cost = len(group) + sum(floors)
        parts = [part for part in parts if len(part) > 2]  # The others' floors are true costs.
        for index, part in enumerate(parts):
            if cost >= bound:
                return cost
            cost -= floors[index]
            floors[index] = self._floor(part)
            cost += floors[index]
        for part, floor in zip(parts, floors, strict=False):
            if cost >= bound:
                break
            cost += self._cost(part, (*played, self._name(guess)), bound - cost + floor) - floor
        return cost


@lru_cache(maxsize=1024)
def _least_costs(branches: int, largest: int) -> Numbers:
    """A floor for each size of group up to `largest`.

    It is the cost if every guess finds one code, and splits the others into `branches` groups.
    """
    sizes = np.arange(largest + 1, dtype=np.intp)
    costs = np.zeros_like(sizes)
    found = 0
    while found < largest:
        costs += np.maximum(sizes - found, 0)
        found = found * branches + 1
    return costs
