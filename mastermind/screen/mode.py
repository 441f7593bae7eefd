"""What the ways of playing on the screen have in common. They take events and do no drawing."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar, Literal

from goldchase.records import Record
from goldchase.terminal import keys
from mastermind.game import Kind
from mastermind.pages.page import Page
from mastermind.rules import Turn

Tone = Literal["plain", "good", "bad"]


class Spot(Record):
    """A place on the board, or None beside the pegs of a row."""

    row: int
    place: int | None


class Swatch(Record):
    """A colour of the palette."""

    colour: str


class Click(Record):
    target: Spot | Swatch
    right: bool = False


class Drag(Record):
    """It follows the `Click` on `start`. `end` is None off the board."""

    start: Spot | Swatch
    end: Spot | None


Event = str | keys.Paste | Click | Drag


class Button(Record):
    """A key as the foot of the screen shows it. A click presses it."""

    key: str
    meaning: str


class Board(Record):
    """All that there is to draw of a mode, besides its note and its buttons."""

    kind: Kind
    turns: Sequence[Turn] = ()
    counts: Sequence[int] | None = None
    """How many codes were possible at the start and after each turn; None to show no count."""
    entry: Sequence[str] = ()
    """The row after the last turn. An empty place is an empty string, and a covered one "?"."""
    held: Collection[int] = ()
    cursor: int = 0
    """The place to keep in view. It may be one past the last."""
    row: int = 0
    """The row to keep in view."""
    over: bool = False
    revealed: str = ""
    palette: bool = False
    """Whether the player places pegs."""
    crossed: Collection[str] = ()
    typed: str | None = None
    """A reply that is being typed for `row`."""
    suspects: Collection[int] = ()
    """Rows whose replies conflict."""
    tally: str = ""


class Refusal(Exception):
    """A key does nothing, for the reason given."""


class Mode(ABC):
    """One game, from the player's side."""

    help: ClassVar[Sequence[tuple[str, str]]]
    """Keys, and what they do."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.note = ""
        self.tone: Tone = "plain"
        self.verdict = ""
        """How the game ended; empty until it has."""
        self.pause: float | None = None
        """Seconds until `step` is due, if the mode has something to do unasked."""
        self.answering = ""
        """The key whose question the present event answers, if there is one."""
        self._verdict_tone: Tone = "plain"
        self._asked = ""

    @abstractmethod
    def board(self) -> Board: ...

    @abstractmethod
    def buttons(self) -> Sequence[Button]: ...

    @abstractmethod
    def press(self, key: str) -> None:
        """Act on a key, in lower case. This and the next two may raise `Refusal`."""

    @abstractmethod
    def paste(self, text: str) -> None: ...

    @abstractmethod
    def click(self, click: Click) -> None: ...

    def drag(self, drag: Drag) -> None:  # noqa: B027
        """Act on a drag, if that means more than the click with which it began."""

    def page_for(self, key: str) -> Page | None:
        """The page of this mode's own that `key` opens, if there is one. It may raise `Refusal`."""
        return None

    def step(self) -> None:  # noqa: B027
        """Do what `pause` was set for."""

    def save(self) -> None:  # noqa: B027
        """Put the game in the store, if it is one that is kept and has changed."""

    def begin_event(self) -> None:
        """Clear the note. A question that the last event asked can be answered only by this one."""
        self.answering, self._asked = self._asked, ""
        self.clear_note()

    def ask(self, key: str, question: str, tone: Tone = "plain") -> None:
        self._asked = key
        self.say(question, tone)

    def confirmed(self, key: str, question: str) -> bool:
        """Whether `key` has now been pressed twice running. The first time, ask the question."""
        if self.answering != key:
            self.ask(key, question, "bad")
        return self.answering == key

    def say(self, note: str, tone: Tone = "plain") -> None:
        self.note, self.tone = note, tone

    def refuse(self, reason: str) -> None:
        """Say why nothing happened. A stray key does not take away how the game ended."""
        self.say(f"{reason} {self.note}" if self.verdict else reason, "bad")

    def clear_note(self) -> None:
        if self.verdict:
            self.say(f"{self.verdict} {self._what_next()}", self._verdict_tone)
        else:
            self.say("")

    def _finish(self, won: bool, verdict: str) -> None:
        self.verdict, self._verdict_tone = verdict, "good" if won else "bad"
        self.clear_note()

    def _what_next(self) -> str:
        return "Play again? (y/n)"


def moved(key: str, cursor: int, length: int) -> int | None:
    """Where `key` takes a cursor along a row; None if that is not what it is for."""
    moves = {keys.LEFT: cursor - 1, keys.RIGHT: cursor + 1, keys.HOME: 0, keys.END: length - 1}
    if key in moves and not 0 <= moves[key] < length:
        raise Refusal(f"That is the {'start' if key == keys.LEFT else 'end'} of the row.")
    return moves.get(key)


_KEY_NAMES = {
    " ": "Space",
    keys.ENTER: "Enter",
    keys.TAB: "Tab",
    keys.ESCAPE: "Esc",
    keys.BACKSPACE: "Backspace",
}


def key_label(key: str) -> str:
    """How a button shows its key."""
    return _KEY_NAMES.get(key, key)


def key_name(key: str) -> str:
    """How a message speaks of a key."""
    if key in _KEY_NAMES:
        return _KEY_NAMES[key]
    if key < " ":
        return f"Ctrl-{chr(ord(key) + 64)}"
    return key.title() if key.isascii() else "That key"
