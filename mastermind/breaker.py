"""A game in which the computer guesses and a person replies, whatever the front end."""

import re

from goldchase.words import counted
from mastermind.game import Kind
from mastermind.rules import Rules, Turn
from mastermind.solver import Contradiction, Position

_REPLY_FORMS = (
    r"(?P<black>\d{1,3}) ?b[ ,]*(?:(?P<white>\d{1,3}) ?w)?",
    r"(?P<white>\d{1,3}) ?w[ ,]*(?:(?P<black>\d{1,3}) ?b)?",
    r"(?P<black>\d{1,3})[ ,]+(?P<white>\d{1,3})",
    r"0",
)


def read_reply(rules: Rules, text: str) -> tuple[int, int]:
    """Black and white pegs, from "1b,2w", "1b", "1 2", "12", "bww" or "0". Else ValueError."""
    text = " ".join(text.lower().split())
    if re.fullmatch("[bw][bw ]*", text):
        return text.count("b"), text.count("w")
    if len(text) == 2 and text.isdigit() and rules.length < 10:  # Else "12" could mean twelve.
        text = " ".join(text)
    for form in _REPLY_FORMS:
        if match := re.fullmatch(form, text):
            numbers = match.groupdict("0")
            return int(numbers.get("black", 0)), int(numbers.get("white", 0))
    raise ValueError("give black pegs, then white, like 1b,2w or 1 2 or bww; 0 for none")


class Breaker:
    """The turns so far, any of which can be corrected, and what follows from them."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.turns: list[Turn] = []
        self._think()

    def reply(self, index: int, black: int, white: int) -> None:
        """Answer `guess`, if `index` is the number of turns; else correct that turn's reply."""
        guesses = [turn.guess for turn in self.turns] + ([self.guess] if self.guess else [])
        if not 0 <= index < len(guesses):
            raise ValueError(f"there is no guess {index + 1}")
        turn = self.kind.rules.as_turn(guesses[index], black, white)
        later = [] if turn.won else self.turns[index + 1 :]
        self.turns = [*self.turns[:index], turn, *later]
        self._think()

    def _think(self) -> None:
        self.guess = ""
        """The guess that awaits a reply; none during a conflict or after the end."""
        self.conflict: Contradiction | None = None
        self.counts: list[int] = [self.kind.rules.size]
        """How many codes are possible at the start, and after each turn."""
        position = Position.of(self.kind.rules, hard=self.kind.hard)
        for turn in self.turns:
            position = position.after(turn)
            self.counts.append(position.count)
        if not position.count:
            self.conflict = position.contradiction(self.turns)
        elif not self.won and len(self.turns) < self.kind.limit:
            self.guess = position.best_guess(last=len(self.turns) + 1 == self.kind.limit)

    @property
    def won(self) -> bool:
        return bool(self.turns) and self.turns[-1].won and not self.conflict

    @property
    def over(self) -> bool:
        return not self.guess and not self.conflict

    @property
    def verdict(self) -> str:
        """How the game ended."""
        if self.won:
            return f"I found {self.turns[-1].guess} in {counted(len(self.turns), 'guess')}."
        return f"I ran out of guesses with {counted(self.counts[-1], 'code')} still possible."
