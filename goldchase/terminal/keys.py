"""What the user can do at a terminal: press a key, click or paste.

A key is a string: the character typed, or one of the longer names below.
"""

from goldchase.records import Record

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
"""Not a key: the screen has a new size, or another program has used it, so draw all of it."""

SHIFTED = {UP: SHIFT_UP, DOWN: SHIFT_DOWN, LEFT: SHIFT_LEFT, RIGHT: SHIFT_RIGHT}
"""What each arrow key is while Shift is held."""

SAME_KEY = {"\r": ENTER, "\b": BACKSPACE}
"""Other characters that terminals send for these keys."""

FLOW_CONTROL = ("\x11", "\x13")
"""Ctrl-Q and Ctrl-S. They are ignored: Ctrl-S would freeze the screen, and S is a movement key."""


class Click(Record):
    """A press of the left mouse button, or else the right one, counted from 0."""

    row: int
    col: int
    right: bool = False


class Release(Record):
    """The left mouse button going up. Some terminals report the right one's in the same way."""

    row: int
    col: int


class Paste(Record):
    """Text that was pasted, on a terminal that tells pasting from typing."""

    text: str


Event = str | Click | Release | Paste
