"""The state of a game that a person guesses. It knows nothing of screens or files."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from goldchase.records import Record
from goldchase.words import counted
from mastermind.rules import Rules, Turn, broken_reply, score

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
        return name + self._variants

    @property
    def short_name(self) -> str:
        return f"{self.rules}{self._variants}"

    @property
    def _variants(self) -> str:
        return ", hard" if self.hard else ""

    def objection(self, guess: str, turns: Sequence[Turn]) -> str | None:
        """Why `guess` is not allowed after `turns`; None if it is. Both front ends ask this."""
        if self.hard and (number := broken_reply(guess, turns)):
            turn = turns[number - 1]
            return (
                f"Hard mode: that breaks reply {number}. If it were the code, guess {number} "
                f"would have got {score(turn.guess, guess).reply}, not {turn.reply}."
            )
        return None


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
        if objection := self.kind.objection(guess, self.turns):
            raise ValueError(objection)
        return self._replace(turns=(*self.turns, score(guess, self.code)))

    def after_hint(self) -> "Game":
        return self._replace(hinted=self.hinted | {len(self.turns) + 1})

    def after_giving_up(self) -> "Game":
        return self._replace(given_up=True)
