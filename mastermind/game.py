"""The state of a game that a person guesses. It knows nothing of screens or files."""

from datetime import date
from typing import Literal

from goldchase.records import Record
from goldchase.words import counted
from mastermind.rules import Rules, Turn, hard_mode_objection, score

Source = Literal["random", "daily", "friend", "player"]
"""Where the code comes from. If it is the "player" who thinks of it, the computer guesses."""

LOST = 0
"""The result of a game that was lost. That of a win is its number of guesses."""


class Kind(Record):
    """All that is chosen before a game starts. Each kind has statistics of its own."""

    rules: Rules = Rules()
    limit: int = 10
    """The guesses allowed."""
    hard: bool = False
    source: Source = "random"

    def __str__(self) -> str:
        size = f"{self.rules}, {counted(self.limit, 'guess')}"
        name = {
            "random": size,
            "daily": "Daily game",
            "friend": f"{size}, set by a friend",
            "player": f"{self.rules}, the computer guesses",
        }[self.source]
        return f"{name}, hard" if self.hard else name


class Game(Record):
    """A game at one moment. A move returns the game that follows, and changes nothing."""

    kind: Kind
    code: str
    turns: tuple[Turn, ...] = ()
    hinted: frozenset[int] = frozenset()
    """The guesses, numbered from 1, for which a hint was shown."""
    given_up: bool = False
    day: date | None = None
    """The date of a daily game."""

    @property
    def won(self) -> bool:
        return bool(self.turns) and self.turns[-1].won

    @property
    def over(self) -> bool:
        return self.won or self.given_up or len(self.turns) == self.kind.limit

    @property
    def on_last_guess(self) -> bool:
        return len(self.turns) + 1 == self.kind.limit

    @property
    def begun(self) -> bool:
        """Whether anything would be lost by forgetting it."""
        return bool(self.turns or self.hinted or self.given_up) or self.kind.source == "friend"

    @property
    def result(self) -> int:
        return len(self.turns) if self.won else LOST

    def after_guess(self, guess: str) -> "Game":
        """Raises ValueError, with the reason, for a guess that the rules do not allow."""
        guess = self.kind.rules.as_guess(guess)
        if self.over:
            raise ValueError("This game is over.")
        if self.kind.hard and (objection := hard_mode_objection(guess, self.turns)):
            raise ValueError(objection)
        return self._replace(turns=(*self.turns, score(guess, self.code)))

    def after_hint(self) -> "Game":
        return self._replace(hinted=self.hinted | {len(self.turns) + 1})

    def after_giving_up(self) -> "Game":
        return self._replace(given_up=True)
