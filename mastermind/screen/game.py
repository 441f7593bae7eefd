"""What the two games on the screen have in common. They take events and do no drawing."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar, Literal, NamedTuple

from goldchase.terminal import keys
from mastermind.rules import Rules, Turn

Tone = Literal["plain", "good", "bad"]


class Spot(NamedTuple):
    """A click on the board. `place` is None beside the pegs."""

    row: int
    place: int | None
    right: bool = False


class Button(NamedTuple):
    """A key as the foot of the screen shows it. A click presses it."""

    key: str
    name: str
    meaning: str


class Refusal(Exception):
    """A key does nothing, for the reason given."""


HELP = Button("?", "?", "help")
QUIT = Button("q", "q", "quit")


class Game(ABC):
    """A series of games. The public attributes are all that there is to draw."""

    help: ClassVar[Sequence[tuple[str, str]]]
    """Keys, and what they do."""
    playing_buttons: ClassVar[Sequence[Button]]
    has_palette: ClassVar[bool] = False
    winner: ClassVar[str]

    def __init__(self, rules: Rules, limit: int) -> None:
        self.rules = rules
        self.limit = limit
        self.turns: list[Turn] = []
        self.counts: list[int] = []
        """How many codes are possible after each turn; empty if there are too many to count."""
        self.entry: Sequence[str] = ()
        """The row after the last turn. An empty place is an empty string."""
        self.held: Collection[int] = ()
        self.cursor = 0
        """The place to keep in view. It may be one past the last."""
        self.row = 0
        """The row to keep in view."""
        self.typed: str | None = None
        """A reply that is being typed for that row."""
        self.suspects: Collection[int] = ()
        """Rows whose replies conflict."""
        self.revealed = ""
        self.over = False
        self.note = ""
        self.tone: Tone = "plain"
        self.pause: float | None = None
        """Seconds until `step` is due, if the game is playing by itself."""
        self.quitting = False
        self._games = self._wins = self._winning_guesses = 0
        self._asked = self._confirming = ""
        self._verdict: tuple[str, Tone] = "", "plain"

    @property
    def tally(self) -> str:
        if not self._games:
            return ""
        average = f", average {self._winning_guesses / self._wins:.1f}" if self._wins else ""
        return f"{self.winner} won {self._wins} of {self._games}{average}"

    @property
    def buttons(self) -> Sequence[Button]:
        playing = [Button("y", "y", "play again")] if self.over else self.playing_buttons
        return [*playing, HELP, QUIT]

    def handle(self, event: str | keys.Paste | Spot) -> None:
        """Act on an event, or say in `note` why not."""
        self._confirming, self._asked = self._asked, ""
        self.clear_note()
        try:
            if event in ("q", "Q"):
                begun = event == "q" and self.turns and not self.over
                self.quitting = not begun or self._confirmed("q", "quit in the middle of this game")
            elif event == keys.ESCAPE and self._confirming:
                self.say("Carry on.")
            elif self.over:
                self._after_the_end(event)
            elif isinstance(event, Spot):
                self._click(event)
            elif isinstance(event, keys.Paste):
                self._paste(event.text)
            else:
                self._press(event.lower())
        except Refusal as refusal:
            self.refuse(str(refusal))

    def say(self, note: str, tone: Tone = "plain") -> None:
        self.note, self.tone = note, tone

    def refuse(self, reason: str) -> None:
        """Say why nothing happened. A stray key does not take away how the game ended."""
        self.say(f"{reason} {self._verdict[0]}" if self.over else reason, "bad")

    def clear_note(self) -> None:
        self.note, self.tone = self._verdict if self.over else ("", "plain")

    def step(self) -> None:  # noqa: B027
        """Make the next move unasked. Only a game that sets `pause` has one."""

    @abstractmethod
    def _start(self) -> None:
        """Set up the next game."""

    @abstractmethod
    def _press(self, key: str) -> None: ...

    @abstractmethod
    def _paste(self, text: str) -> None: ...

    @abstractmethod
    def _click(self, spot: Spot) -> None: ...

    def _finish(self, won: bool, code: str, verdict: str) -> None:
        self.over, self.revealed, self.entry, self.typed = True, code, (), None
        self.row = max(len(self.turns) - 1, 0)
        self._games += 1
        self._wins += won
        self._winning_guesses += won * len(self.turns)
        self._verdict = f"{verdict} Play again? (y/n)", "good" if won else "bad"
        self.clear_note()

    def _after_the_end(self, event: object) -> None:
        if event in ("y", "Y", keys.ENTER):
            self.over, self.revealed, self.cursor, self.row = False, "", 0, 0
            self._start()
        elif event in ("n", "N"):
            self.quitting = True
        elif not self._move(event):
            raise Refusal("This game is over.")

    def _move(self, key: object) -> bool:
        """Move the cursor, if that is what `key` is for."""
        last = self.rules.length - 1
        moves: dict[object, int] = {
            keys.LEFT: self.cursor - 1,
            keys.RIGHT: self.cursor + 1,
            keys.HOME: 0,
            keys.END: last,
        }
        if key not in moves:
            return False
        if not 0 <= moves[key] <= last:
            raise Refusal(f"That is the {'start' if key == keys.LEFT else 'end'} of the row.")
        self.cursor = moves[key]
        return True

    def _confirmed(self, key: str, deed: str) -> bool:
        """Whether `key` has now been pressed twice running."""
        if self._confirming != key:
            self._asked = key
            self.say(f"Press {key} again to {deed}.", "bad")
        return self._confirming == key


def key_name(key: str) -> str:
    """How to speak of a key in a message."""
    if len(key) > 1:
        return key.title()
    names = {" ": "Space", keys.TAB: "Tab", keys.ESCAPE: "Esc", keys.BACKSPACE: "Backspace"}
    if key < " " and key not in names:
        return f"Ctrl-{chr(ord(key) + 64)}"
    return names.get(key, key.upper() if key.isascii() else "That key")
