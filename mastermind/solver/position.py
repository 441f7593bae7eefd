"""What the replies so far leave possible, and what to guess next."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mastermind.rules import TOO_MANY_CODES, Rules, Turn, score
from mastermind.solver import book, estimate, symmetry
from mastermind.solver.codes import (
    Codes,
    Numbers,
    decode,
    encode,
    every_code,
    fitting,
    group_sizes,
    replies,
)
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


class Choice(NamedTuple):
    guess: str
    cost: int | None = None
    """The guesses that all the codes will take from here, if that is proven to be the least."""


class Position:
    """The `codes` that fit `turns`. Turns that ruled nothing out are not kept.

    In `hard` mode the solver guesses only among those codes.
    """

    def __init__(self, rules: Rules, codes: Codes, turns: tuple[Turn, ...], hard: bool) -> None:
        self.rules = rules
        self.codes = codes
        self.turns = turns
        self.hard = hard
        self._latest: Position | None = None
        """The last result of `after`, so that a growing history is not scored again and again."""

    @staticmethod
    def of(rules: Rules, turns: Sequence[Turn] = (), *, hard: bool = False) -> "Position":
        """The position after `turns`. Raises `Contradiction` if no code fits them."""
        if not rules.solvable:
            raise ValueError(TOO_MANY_CODES)
        position = _start(rules, hard)
        for turn in dict.fromkeys(turns):
            position = position.after(turn)
            if not position.count:
                raise position.contradiction(turns)
        return position

    @property
    def count(self) -> int:
        return int(self.codes.shape[1])

    @property
    def played(self) -> tuple[str, ...]:
        return tuple(turn.guess for turn in self.turns)

    @property
    def guesses(self) -> Codes:
        """All that the solver may guess."""
        return self.codes if self.hard else every_code(self.rules)

    def after(self, turn: Turn) -> "Position":
        position = self._latest
        if position is None or position.turns[-1] != turn:
            position = self._keeping(fitting(self.rules, self.codes, turn), turn)
            self._latest = None if position is self else position
        return position

    def outcomes(self, guess: str) -> Iterator["Position"]:
        """The position after each reply that `guess` could get, other than a win."""
        column = replies(self.rules, encode(self.rules, guess), self.codes)[:, 0]
        for reply, first in zip(*np.unique(column, return_index=True), strict=True):
            turn = score(guess, decode(self.rules, self.codes, first))
            if not turn.won:
                yield self._keeping(column == reply, turn)

    def _keeping(self, fits: NDArray[np.bool_], turn: Turn) -> "Position":
        if fits.all():
            return self
        codes = self.codes.compress(fits, axis=1)
        return Position(self.rules, codes, (*self.turns, turn), self.hard)

    def contradiction(self, history: Sequence[Turn]) -> Contradiction:
        """Why no code is left, in terms of the `history` that led here."""
        codes = every_code(self.rules)
        fits = {turn: np.packbits(fitting(self.rules, codes, turn)) for turn in self.turns}
        for turn in self.turns:
            others = [bits for other, bits in fits.items() if other != turn]
            if others and not reduce(np.bitwise_and, others).any():
                del fits[turn]
        return Contradiction([history.index(turn) + 1 for turn in fits])

    def group_sizes(self, guess: str) -> Numbers:
        """How many codes give each reply to `guess`. The last reply is the win."""
        table = replies(self.rules, encode(self.rules, guess), self.codes)
        return group_sizes(self.rules, table)[:, 0]

    def split(self, guess: str) -> Split:
        sizes = self.group_sizes(guess)
        return Split(bool(sizes[-1]), int(np.count_nonzero(sizes)), int(sizes.max()))

    def promising_code(self) -> str:
        """A good guess among those that could be the code, found without a search."""
        guesses = estimate.shortlist(self.rules, self.codes, self.codes, _RACE_PAIRS // 4, 1)
        return decode(self.rules, guesses, 0)

    def best_guess(self, last: bool = False) -> str:
        """The solver's guess. A `last` one, which no other will follow, is able to win."""
        if last:
            return decode(self.rules, self.codes, 0)
        return (self.known_choice() or self.think(usual_effort(self.rules))).guess

    def known_choice(self) -> Choice | None:
        """The best guess, where it takes no thought: among one or two codes, or in a book."""
        if self.count <= 2:
            return Choice(decode(self.rules, self.codes, 0), 2 * self.count - 1)
        guess = book.look_up(self.rules, self.hard, self.turns)
        return Choice(guess) if guess else None

    def think(self, effort: float) -> Choice:
        """Search for a guess. In a game that is not small, `effort` limits the search."""
        if self.rules.small:
            search = Search(self.rules, self.guesses, self.codes, self.played, hard=self.hard)
            choice = Choice(search.run([EVERY_GUESS]), search.cost)
        elif self.count <= _SEARCH_CODES:
            choice = self._search(effort)
        else:
            choice = Choice(decode(self.rules, self._shortlist(effort, 8), 0))
        if not self.turns:  # A first guess is easier to read as AABC than as FCFA.
            return choice._replace(guess=symmetry.pattern(self.rules, choice.guess))
        return choice

    def _search(self, effort: float) -> Choice:
        guesses = self.guesses
        shortened = guesses.shape[1] > _SEARCH_GUESSES
        if shortened:
            shortlist = self._shortlist(effort, _SEARCH_GUESSES - self.count)
            guesses = np.concatenate([self.codes, shortlist], axis=1)
        work = effort * _SEARCH_PAIRS
        search = Search(self.rules, guesses, self.codes, self.played, work, hard=self.hard)
        guess = search.run(_WIDTHS)
        return Choice(guess, search.cost if search.finished and not shortened else None)

    def _shortlist(self, effort: float, keep: int) -> Codes:
        pairs = round(effort * _RACE_PAIRS)
        return estimate.shortlist(self.rules, self.guesses, self.codes, pairs, keep)


@lru_cache(maxsize=1)
def _start(rules: Rules, hard: bool) -> Position:
    return Position(rules, every_code(rules), (), hard)


def usual_effort(rules: Rules) -> int:
    """How hard a hint thinks. Long codes have more kinds of reply, and need larger samples."""
    return 1 if rules.length <= 6 else 4
