"""Renaming colours and reordering places changes no score, so many guesses are the same guess."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mastermind.rules import Rules
from mastermind.solver.codes import Codes, Numbers


class Symmetry(NamedTuple):
    """New place `i` takes old place `places[i]`, and new colour `i` is old colour `colours[i]`."""

    places: Sequence[int]
    colours: Sequence[int]

    def apply(self, rules: Rules, code: str) -> str:
        old = rules.letters
        return "".join(old[self.colours.index(old.index(code[place]))] for place in self.places)

    def undo(self, rules: Rules, code: str) -> str:
        return Symmetry(_inverse(self.places), _inverse(self.colours)).apply(rules, code)


def _inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def tidying(rules: Rules, guess: str) -> Symmetry:
    """The symmetry that turns `guess` into its pattern: FCFA into AABC."""
    tally = Counter(guess)
    colours = sorted(range(rules.colours), key=lambda colour: -tally[rules.letters[colour]])
    places = sorted(range(rules.length), key=lambda i: colours.index(rules.letters.index(guess[i])))
    return Symmetry(places, colours)


def pattern(rules: Rules, guess: str) -> str:
    return tidying(rules, guess).apply(rules, guess)


@lru_cache(maxsize=256)
def _keeping(rules: Rules, played: tuple[str, ...]) -> list[Symmetry]:
    """Swaps of two places, or of two colours and their places, that keep every guess as it is."""
    columns = ["".join(guess[place] for guess in played) for place in range(rules.length)]
    found = []
    for one, other in combinations(range(rules.length), 2):
        if columns[one] == columns[other]:
            found.append(Symmetry(_swapped(rules.length, one, other), range(rules.colours)))
    ranked = sorted(range(rules.length), key=columns.__getitem__)
    for one, other in combinations(range(rules.colours), 2):
        pair = rules.letters[one] + rules.letters[other]
        swap = str.maketrans(pair, pair[::-1])
        renamed = sorted((column.translate(swap), place) for place, column in enumerate(columns))
        if all(column == columns[to] for (column, _), to in zip(renamed, ranked, strict=True)):
            places = [renamed[rank][1] for rank in _inverse(ranked)]
            found.append(Symmetry(places, _swapped(rules.colours, one, other)))
    return found


def _swapped(size: int, one: int, other: int) -> list[int]:
    order = list(range(size))
    order[one], order[other] = other, one
    return order


def distinct(rules: Rules, played: tuple[str, ...], guesses: Codes, chosen: Numbers) -> Numbers:
    """Drop from `chosen` the guesses that, after `played`, are symmetric to an earlier one."""
    weights = rules.colours ** np.arange(rules.length, dtype=np.int64)[::-1]
    for places, colours in _keeping(rules, played):
        letters = guesses[: rules.length].take(chosen, axis=1)
        image = np.take(colours, letters[list(places)])
        chosen = chosen[weights @ letters <= weights @ image]
    return chosen
