"""The game by lines, on stdin and stdout."""

import re
import sys
from functools import cache
from random import Random

from mastermind.game import Kind
from mastermind.rules import Rules, Turn, score

_CHUNK = 1 << 16


def say(line: str) -> None:
    """Print a line now: a program at the other end of a pipe is waiting for it."""
    print(line, flush=True)


@cache
def _other_characters(rules: Rules) -> re.Pattern[str]:
    return re.compile(f"[^{rules.letters}{rules.letters.lower()}]+")


class _Input:
    """Stdin as a stream of characters. It reads no further than it must to go on."""

    def __init__(self) -> None:
        self._held = ""
        self._after_y = False

    def _read(self, count: int) -> str:
        """`count` characters, or EOFError."""
        text, self._held = self._held[:count], self._held[count:]
        text += sys.stdin.read(count - len(text))
        if len(text) < count:
            raise EOFError("the input ended in the middle of a game")
        return text

    def _skip_rest_of_yes(self) -> None:
        """Drop an "es" that follows a Y. Looking for it sooner would hold up the welcome."""
        self._after_y = False
        ahead = self._read(1)
        if ahead in "Ee":
            ahead += sys.stdin.read(1)
        if ahead.lower() != "es":
            self._held = ahead

    def guess(self, rules: Rules) -> str:
        if self._after_y:
            self._skip_rest_of_yes()
        others = _other_characters(rules)
        parts = []
        missing = rules.length
        while missing:
            if letters := others.sub("", self._read(min(missing, _CHUNK))):
                parts.append(letters)
                missing -= len(letters)
        return "".join(parts).upper()

    def yes(self) -> bool:
        """Skip to the next Y or N. The end of the input is a no."""
        try:
            while (answer := self._read(1)) not in "YyNn":
                pass
        except EOFError:
            return False
        self._after_y = answer in "Yy"
        return self._after_y


class Mastermind:
    """The codemaster: it holds a secret code and scores guesses at it."""

    def __init__(
        self,
        codeLength: int = 4,
        guessLimit: int = 10,
        *,
        colours: int = 6,
        repeats: bool = True,
        seed: int | None = None,
        hard: bool = False,
    ) -> None:
        if guessLimit < 1:
            raise ValueError(f"the guess limit must be 1 or more, not {guessLimit}")
        self.guessLimit = guessLimit
        self._kind = Kind(Rules(codeLength, colours, repeats), hard=hard)
        self._random = Random(seed)
        self._input = _Input()
        self._code = ""
        self._code_played = False

    @classmethod
    def _of_kind(cls, kind: Kind, seed: int | None) -> "Mastermind":
        game = cls(guessLimit=kind.limit, seed=seed)
        game._kind = kind
        return game

    @property
    def codeLength(self) -> int:
        """The number of letters in a code. Changing it discards the code."""
        return self._kind.rules.length

    @codeLength.setter
    def codeLength(self, length: int) -> None:
        rules = self._kind.rules
        self._kind = self._kind._replace(rules=Rules(length, rules.colours, rules.repeats))
        self._code = ""

    @property
    def code(self) -> str:
        """The secret. Each code serves for one game; the next draws another unless one is set."""
        self._code = self._code or self._kind.rules.random_code(self._random)
        return self._code

    @code.setter
    def code(self, code: str) -> None:
        self._code = self._kind.rules.as_code(code)
        self._code_played = False

    def playGame(self) -> bool:
        """Play one game and return whether the player won. Raises EOFError if stdin ends first."""
        if self._code_played:
            self._code = ""
        self._code_played = True
        say("Welcome to Mastermind! Please enter your first guess:")
        turns: list[Turn] = []
        for number in range(1, self.guessLimit + 1):
            turn = score(self._guess(turns), self.code)
            if self._kind.hard:  # No other game looks back, so a long one takes no memory.
                turns.append(turn)
            print(turn.reply)  # It goes out with the line that follows.
            if turn.won:
                say(f"You won in {number} guesses!")
                return True
            if number < self.guessLimit:
                say(f"{self.guessLimit - number} guesses left. Enter guess:")
        say(f"You lost! The password was: {self.code}")
        return False

    def _guess(self, turns: list[Turn]) -> str:
        """The next guess that is allowed. Refusals go to stderr, outside the transcript."""
        kind = self._kind
        while objection := kind.objection(guess := self._input.guess(kind.rules), turns):
            print(objection, file=sys.stderr, flush=True)
        return guess


def play(kind: Kind, code: str | None = None, seed: int | None = None) -> None:
    """Play games until the player has had enough. The first one's code may be given."""
    game = Mastermind._of_kind(kind, seed)
    if code:
        game.code = code
    while True:
        game.playGame()
        say("Would you like to play again? (Y/N):")
        if not game._input.yes():
            return
