"""What the replies so far leave possible, and what to guess next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from mastermind.rules import TOO_MANY_CODES, Rules, Turn
from mastermind.solver import book, estimate, symmetry
from mastermind.solver.codes import Codes, decode, encode, every_code, fitting, group_sizes, replies
from mastermind.solver.search import EVERY_GUESS, Search

_RACE_PAIRS = 1_000_000
_SEARCH_PAIRS = 8_000_000
_SEARCH_GUESSES = 1500
_SEARCH_CODES = 400
_WIDTHS = (1, 3, 10, 40, EVERY_GUESS)


class Contradiction(ValueError):
    """No code fits. `replies` numbers, from 1, some that conflict; any fewer of them would not."""

    def __init__(self, replies: Sequence[int]) -> None:
        super().__init__(replies)
        self.replies = replies

    def __str__(self) -> str:
        *others, last = self.replies
        if not others:
            return f"No code gives reply {last}."
        every = "both" if len(others) == 1 else "all"
        return f"Replies {', '.join(map(str, others))} and {last} cannot {every} be right."


class Split(NamedTuple):
    """How a guess divides the possible codes."""

    possible: bool
    """Whether it could be the code."""
    groups: int
    largest: int


@dataclass(frozen=True, eq=False)
class Position:
    """The `codes` that fit `turns`. Turns that ruled nothing out are not kept."""

    rules: Rules
    codes: Codes
    turns: tuple[Turn, ...] = ()

    @classmethod
    def of(cls, rules: Rules, turns: Sequence[Turn] = ()) -> "Position":
        """The position after `turns`. Raises `Contradiction` if no code fits them."""
        if not rules.solvable:
            raise ValueError(TOO_MANY_CODES)
        position = cls(rules, every_code(rules))
        for turn in dict.fromkeys(turns):
            position = position.after(turn)
            if not position.count:
                raise position.contradiction(turns)
        return position

    @property
    def count(self) -> int:
        return int(self.codes.shape[1])

    def after(self, turn: Turn) -> "Position":
        fits = fitting(self.rules, self.codes, turn)
        if fits.all():
            return self
        return Position(self.rules, self.codes.compress(fits, axis=1), (*self.turns, turn))

    def contradiction(self, history: Sequence[Turn]) -> Contradiction:
        """Why no code is left, in terms of the `history` that led here."""
        codes = every_code(self.rules)
        fits = {turn: np.packbits(fitting(self.rules, codes, turn)) for turn in self.turns}
        for turn in self.turns:
            others = [bits for other, bits in fits.items() if other != turn]
            if others and not reduce(np.bitwise_and, others).any():
                del fits[turn]
        return Contradiction([history.index(turn) + 1 for turn in fits])

    def split(self, guess: str) -> Split:
        table = replies(self.rules, encode(self.rules, guess), self.codes)
        sizes = group_sizes(self.rules, table)
        return Split(bool(sizes[-1, 0]), int(np.count_nonzero(sizes)), int(sizes.max()))

    def best_guess(self, last: bool = False) -> str:
        """The guess that finds the code soonest on average. A `last` one must be able to win."""
        if last or self.count <= 2:
            return decode(self.rules, self.codes, 0)
        if guess := book.look_up(self.rules, self.turns):
            return guess
        guess = self._think()
        return guess if self.turns else symmetry.pattern(self.rules, guess)

    def best_possible_split(self) -> Split:
        """The split by the most promising guess among those that could be the code."""
        guesses = estimate.shortlist(self.rules, self.codes, self.codes, _RACE_PAIRS // 4, 1)
        return self.split(decode(self.rules, guesses, 0))

    def _think(self) -> str:
        """Search as far as a hint's time allows, among all guesses or else the promising ones."""
        rules, guesses = self.rules, every_code(self.rules)
        effort = 1 if rules.length <= 6 else 4
        if self.count > _SEARCH_CODES or rules.size > _SEARCH_GUESSES:
            keep = 8 if self.count > _SEARCH_CODES else _SEARCH_GUESSES - self.count
            guesses = estimate.shortlist(rules, guesses, self.codes, effort * _RACE_PAIRS, keep)
            if self.count > _SEARCH_CODES:
                return decode(rules, guesses, 0)
            guesses = np.concatenate([self.codes, guesses], axis=1)
        played = tuple(turn.guess for turn in self.turns)
        return Search(rules, guesses, self.codes, played, effort * _SEARCH_PAIRS).run(_WIDTHS)
