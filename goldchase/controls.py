"""What keys mean. A key becomes a rule to apply, or a change to what only this player sees."""

from functools import partial

from goldchase import board, rules
from goldchase.records import Record
from goldchase.state import MAX_MESSAGE, SKILLS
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

# Commands that a Map may return in place of a key. Each is longer than one character, so no byte
# that a test driver sends can be one.
MATCH, FREE_PLAY = "match", "free play"
ADD_BOT, REMOVE_BOT = "add bot", "remove bot"
SET_SKILL = {skill: f"{skill} bots" for skill in SKILLS}
SET_WINS = {wins: f"first to {wins}" for wins in (1, 3, 5, 7, 10)}

_RULES: dict[str, rules.Rule] = {
    **{key: partial(rules.move, direction) for key, direction in DIRECTIONS.items()},
    "r": rules.ready,
    MATCH: rules.match.open_lobby,
    FREE_PLAY: rules.match.close_lobby,
    REMOVE_BOT: lambda game, _seat: rules.remove_bot(game),
    **{command: partial(rules.set_skill, skill) for skill, command in SET_SKILL.items()},
    **{command: partial(rules.match.set_wins, wins) for wins, command in SET_WINS.items()},
}
_DIGITS = tuple("12345")
_CTRL_U = "\x15"


class Draft(Record):
    """A message that is being written."""

    to: int | None
    """A player's number; 0 for everyone; None while it is still to be chosen."""
    text: str = ""


class Mode(Record):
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
    to, text = draft.to, draft.text
    if key == keys.ESCAPE or (key in (keys.ENTER, keys.BACKSPACE) and to is None):
        return PLAYING, None
    if to is None:
        return Mode(Draft(int(key)) if key in _DIGITS else draft), None
    if key == keys.ENTER:
        if not text.strip():
            return PLAYING, None
        return Mode(sent=draft), partial(rules.say, to - 1 if to else None, text)
    if key == keys.BACKSPACE:
        text = text[:-1]
    elif key == _CTRL_U:
        text = ""
    elif len(key) == 1 and len(text) < MAX_MESSAGE:
        text += " " if key == keys.TAB else harmless(key)
    return Mode(Draft(to, text)), None
