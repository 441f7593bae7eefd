"""What the user can do at a terminal, and how terminals spell it.

A key is a string: the character typed, or one of the longer names below.
"""

import re
from typing import NamedTuple

ENTER = "\n"
ESCAPE = "\x1b"
BACKSPACE = "\x7f"
TAB = "\t"
UP, DOWN, LEFT, RIGHT = "up", "down", "left", "right"
SHIFT_UP, SHIFT_DOWN = "shift up", "shift down"
SHIFT_LEFT, SHIFT_RIGHT = "shift left", "shift right"
HOME, END, DELETE = "home", "end", "delete"
PAGE_UP, PAGE_DOWN = "page up", "page down"
WHEEL_UP, WHEEL_DOWN = "wheel up", "wheel down"
RESIZE = "resize"
"""Not a key: the screen has a new size, or was lost, and must be drawn whole."""


class Click(NamedTuple):
    """A press of the left mouse button, or else the right one, counted from 0."""

    row: int
    col: int
    right: bool = False


class Paste(NamedTuple):
    """Text that was pasted, on a terminal that tells pasting from typing."""

    text: str


Event = str | Click | Paste

SAME_KEY = {"\r": ENTER, "\b": BACKSPACE}
"""Second spellings."""

SHIFTED = {UP: SHIFT_UP, DOWN: SHIFT_DOWN, LEFT: SHIFT_LEFT, RIGHT: SHIFT_RIGHT}
"""What each arrow key is while Shift is held."""

PASTE_LIMIT = 4096

_NAMES = {
    "A": UP,
    "B": DOWN,
    "C": RIGHT,
    "D": LEFT,
    "H": HOME,
    "F": END,
    "1~": HOME,
    "7~": HOME,
    "4~": END,
    "8~": END,
    "3~": DELETE,
    "5~": PAGE_UP,
    "6~": PAGE_DOWN,
}
_SEQUENCE = re.compile(r"\x1b(?:\[\[|\[|O)([0-?]*)[ -/]*([@-~])")
_UNFINISHED = re.compile(r"\x1b(?:O|\[\[|\[[ -?]{0,32})?\Z")
_PASTE_END = "\x1b[201~"


class KeyParser:
    """Turns a terminal's input into events, however the input is split.

    An escape sequence that means nothing here is dropped whole, so that F2, which ends in a Q,
    quits no game.
    """

    def __init__(self) -> None:
        self._rest = ""
        self.pasted: str | None = None
        """The text so far, in the middle of a paste."""

    @property
    def undecided(self) -> bool:
        """Whether the input ends in what may be Esc, or the start of a sequence."""
        return bool(self._rest) and self.pasted is None

    def give_up(self) -> list[Event]:
        """Decide that the rest of the sequence is not coming."""
        rest, self._rest = self._rest, ""
        return list(rest)

    def feed(self, text: str) -> list[Event]:
        """The events that `text` completes."""
        text, self._rest = self._rest + text, ""
        events: list[Event] = []
        at = 0
        while at < len(text):
            if self.pasted is not None:
                end = text.find(_PASTE_END, at)
                stop = end if end >= 0 else max(at, len(text) - len(_PASTE_END))
                self.pasted = (self.pasted + text[at:stop])[:PASTE_LIMIT]
                if end < 0:
                    self._rest = text[stop:]
                    break
                events.append(Paste(self.pasted))
                self.pasted, at = None, end + len(_PASTE_END)
            elif (char := text[at]) != ESCAPE:
                events.append(SAME_KEY.get(char, char))
                at += 1
            elif _UNFINISHED.match(text, at):
                self._rest = text[at:]
                break
            elif match := _SEQUENCE.match(text, at):
                at = match.end()
                if match[0] == "\x1b[200~":
                    self.pasted = ""
                elif not match[0].startswith("\x1b[[") and (event := _meaning(*match.groups())):
                    events.append(event)
            else:
                events.append(ESCAPE)
                at += 1
        return events


def _meaning(numbers: str, final: str) -> Event | None:
    if final == "M" and (mouse := re.fullmatch(r"<(\d{1,4});(\d{1,4});(\d{1,4})", numbers)):
        button, col, row = map(int, mouse.groups())
        if button in (0, 2):
            return Click(row - 1, col - 1, right=button == 2)
        return {64: WHEEL_UP, 65: WHEEL_DOWN}.get(button)
    if numbers == "1;2" and final in "ABCD":
        return SHIFTED[_NAMES[final]]
    return _NAMES.get(numbers.partition(";")[0] + final if final == "~" else final)
