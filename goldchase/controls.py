"""What keys mean. A key becomes a rule to apply; a half-typed message is not game state."""

from functools import partial
from typing import NamedTuple

from goldchase import board, rules
from goldchase.state import EVERYONE, MAX_MESSAGE
from goldchase.terminal import keys
from goldchase.terminal.signals import Quit
from goldchase.terminal.text import harmless

STEPS = {
    board.LEFT: ("h", "a", keys.LEFT),
    board.DOWN: ("j", "s", keys.DOWN),
    board.UP: ("k", "w", keys.UP),
    board.RIGHT: ("l", "d", keys.RIGHT),
}
DIRECTIONS = {key: direction for direction, bound in STEPS.items() for key in bound}

_RULES: dict[str, rules.Rule] = {
    **{key: partial(rules.move, direction) for key, direction in DIRECTIONS.items()},
    "r": rules.restart,
}
_DIGITS = tuple("12345")


class Draft(NamedTuple):
    """A message that is being written."""

    to: int | None
    """A player's number; 0 for everyone; None while it is still to be chosen."""
    text: str = ""


class Mode(NamedTuple):
    """What the keys so far have put on the screen."""

    draft: Draft | None = None
    sent: Draft | None = None
    """The message that the last key sent."""
    help: bool = False
    hint: str = ""


PLAYING = Mode()


def press(mode: Mode, key: str, seated: bool) -> tuple[Mode, rules.Rule | None]:
    """The mode after a key, and the rule that it calls on. Raises `Quit` for Q."""
    if mode.draft:
        return _edit(mode.draft, keys.SAME_KEY.get(key, key))
    if rule := _RULES.get(key):
        return PLAYING, rule
    if key == "Q":
        raise Quit
    if key == "q":
        return Mode(hint="To quit, press capital Q."), None
    if key == "?":
        return Mode(help=not mode.help), None
    if key in ("m", "b"):
        if not seated:
            return Mode(hint="Spectators cannot talk."), None
        return Mode(Draft(None if key == "m" else 0)), None
    return PLAYING, None


def _edit(draft: Draft, key: str) -> tuple[Mode, rules.Rule | None]:
    to, text = draft
    if key == keys.ESCAPE or (key in (keys.ENTER, keys.BACKSPACE) and to is None):
        return PLAYING, None
    if to is None:
        return Mode(Draft(int(key)) if key in _DIGITS else draft), None
    if key == keys.ENTER:
        if not text.strip():
            return PLAYING, None
        return Mode(sent=draft), partial(rules.say, 1 << to - 1 if to else EVERYONE, text)
    if key == keys.BACKSPACE:
        text = text[:-1]
    elif key == "\x15":  # Ctrl-U
        text = ""
    elif len(key) == 1 and len(text) < MAX_MESSAGE:
        text += " " if key == keys.TAB else harmless(key)
    return Mode(Draft(to, text)), None
