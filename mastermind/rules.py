"""What a code is and how a guess is scored. Nothing here does I/O."""

import math
import operator
from collections.abc import Callable, Iterable
from itertools import starmap
from random import Random
from typing import Any, NamedTuple, Self

from goldchase.words import counted

ALPHABET = "ABCDEFGHIJ"
SOLVER_LIMIT = 6**8
"""The most codes that the solver will count, or choose a guess among."""
TOO_MANY_CODES = (
    f"the solver handles at most {SOLVER_LIMIT:,} codes; use a shorter code or fewer colours"
)


class Turn(NamedTuple):
    """A guess and its reply."""

    guess: str
    black: int
    white: int

    @property
    def won(self) -> bool:
        return self.black == len(self.guess)

    @property
    def reply(self) -> str:
        return f"{self.black}b,{self.white}w"


def pegs(
    places: Iterable[tuple[Any, Any]],
    tallies: Iterable[tuple[Any, Any]],
    same: Callable[[Any, Any], Any] = operator.eq,
    fewer: Callable[[Any, Any], Any] = min,
) -> tuple[Any, Any]:
    """The scoring rule: black and white pegs.

    `places` pairs the guess's letter with the code's at each place, and `tallies` pairs how often
    each colour occurs in them. The solver passes arrays, with `same` and `fewer` to suit.
    """
    black = sum(starmap(same, places))
    shared = sum(starmap(fewer, tallies))
    return black, shared - black


def score(guess: str, code: str) -> Turn:
    """Score `guess` against a `code` of the same length."""
    tallies = [(guess.count(letter), code.count(letter)) for letter in set(guess)]
    return Turn(guess, *pegs(zip(guess, code, strict=True), tallies))


def broken_reply(guess: str, turns: Iterable[Turn]) -> int | None:
    """The number, from 1, of the first reply which shows that `guess` is not the code."""
    for number, turn in enumerate(turns, 1):
        if score(turn.guess, guess) != turn:
            return number
    return None


class _Shape(NamedTuple):
    length: int
    colours: int
    repeats: bool


class Rules(_Shape):
    """The shape of a code. Without `repeats` a code uses no colour twice, but a guess still may.

    `_Shape` holds the fields, because a NamedTuple cannot have a `__new__` to check them.
    """

    def __new__(cls, length: int = 4, colours: int = 6, repeats: bool = True) -> Self:
        if length < 1:
            raise ValueError(f"the length must be 1 or more, not {length}")
        if not 2 <= colours <= len(ALPHABET):
            raise ValueError(f"there must be 2 to {len(ALPHABET)} colours, not {colours}")
        if not repeats and length > colours:
            raise ValueError(
                f"{length} pegs cannot all differ with {colours} colours; "
                "use a shorter code or more colours"
            )
        return super().__new__(cls, length, colours, repeats)

    def __str__(self) -> str:
        return f"{counted(self.length, 'peg')}, {self.span}{'' if self.repeats else ', no repeats'}"

    @property
    def letters(self) -> str:
        return ALPHABET[: self.colours]

    @property
    def span(self) -> str:
        return f"A to {self.letters[-1]}"

    @property
    def size(self) -> int:
        """How many codes there are."""
        if self.repeats:
            return int(self.colours**self.length)
        return math.perm(self.colours, self.length)

    @property
    def solvable(self) -> bool:
        """Whether there are few enough codes for the solver."""
        return self.length <= SOLVER_LIMIT.bit_length() and self.size <= SOLVER_LIMIT

    @property
    def small(self) -> bool:
        """Whether the solver has time to try every guess in every position."""
        return self.length <= 4 and self.colours <= 6

    def random_code(self, random: Random) -> str:
        if self.repeats:
            return "".join(random.choices(self.letters, k=self.length))
        return "".join(random.sample(self.letters, self.length))

    def as_guess(self, text: str) -> str:
        """`text` in capitals. Raises ValueError unless it has the right letters and length."""
        if stray := text.lstrip(self.letters + self.letters.lower())[:1]:
            raise ValueError(f"{stray!a} is not a colour; use the letters {self.span}")
        if len(text) != self.length:
            raise ValueError(f"it needs {counted(self.length, 'letter')}, not {len(text):,}")
        return text.upper()

    def as_code(self, text: str) -> str:
        """`text` in capitals. Raises ValueError unless it could be the secret."""
        code = self.as_guess(text)
        if not self.repeats and len(set(code)) < len(code):
            raise ValueError("it repeats a colour, and this game has no repeats")
        return code

    def as_turn(self, guess: str, black: int, white: int) -> Turn:
        """A checked turn. Raises ValueError for a reply that no guess could ever get."""
        turn = Turn(self.as_guess(guess), black, white)
        if min(black, white) < 0 or black + white > self.length:
            raise ValueError(f"{turn.reply} is impossible: a reply has 0 to {self.length} pegs")
        if (black, white) == (self.length - 1, 1):
            raise ValueError(f"{turn.reply} is impossible: the white peg has nowhere else to go")
        return turn
