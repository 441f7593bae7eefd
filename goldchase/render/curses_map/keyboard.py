"""The keys that only the curses screen has: running, calling a match, bots, and asking to quit."""

import time
from collections.abc import Sequence

from goldchase import controls
from goldchase.board import SEATS
from goldchase.controls import DIRECTIONS, PLAYING, STEPS
from goldchase.records import Record
from goldchase.render.base import Map
from goldchase.render.curses_map import situation
from goldchase.render.curses_map.steering import Steering
from goldchase.terminal import keys

_CAPITALS_RUN = "Capitals run. Is Caps Lock on?"
_POINTER_SECONDS = 1.0
_RUNS = {keys.SHIFTED.get(key, key.upper()): way for key, way in DIRECTIONS.items()}


class Shown(Record):
    """What these keys have put on the screen."""

    hint: str = ""
    quit_question: bool = False
    invitation: bool = False
    pointer_until: float = 0.0
    """Until when the player's own marker is pointed out."""


_NOTHING = Shown()


class Keyboard:
    """Translates what is typed into the keys and commands that `goldchase.controls` knows."""

    def __init__(self, owner: Map) -> None:
        self._view = owner.view
        self._steering = Steering(owner)
        self.shown = _NOTHING
        self._deal, self._carrier = self._view.deal, self._view.carrier
        self._must_close_help = False
        self._has_typed_a_letter = False

    @property
    def due(self) -> float | None:
        """When `key_that_is_due` will next have one, if it will."""
        return self._steering.due

    def key_that_is_due(self) -> str | None:
        """A key that needs no typing: a step whose time has come, or Esc to get out of the help."""
        if self._must_close_help:
            self._must_close_help = False
            return keys.ESCAPE
        way = self._steering.take()
        return STEPS[way][0] if way else None

    def take_in_news(self) -> None:
        """A run ends when the real gold changes hands, and a match's new round closes any page."""
        view = self._view
        if (view.deal, view.carrier) != (self._deal, self._carrier):
            self._steering.stop()
        if view.deal != self._deal and view.match and view.match.is_under_way:
            self._must_close_help = view.mode.help
            self.shown = self.shown._replace(invitation=False)
        self._deal, self._carrier = view.deal, view.carrier

    def translate(self, key: str) -> str | None:
        """What to give the game for a key; None for nothing."""
        view = self._view
        if view.mode.draft:
            return key
        before, self.shown = self.shown, _NOTHING
        if before.quit_question and key in ("y", "Y"):
            return "Q"
        if way := DIRECTIONS.get(key):
            self._has_typed_a_letter |= len(key) == 1
            meaning = key if self._steering.step(way) else None
        elif way := _RUNS.get(key):
            self._steering.run(way)
            if len(key) == 1 and not self._has_typed_a_letter:
                self.shown, self._has_typed_a_letter = Shown(_CAPITALS_RUN), True
            meaning = None
        else:
            self._steering.stop()
            meaning = self._command(key if key == "Q" else key.lower(), before)
        # Any key ends the help and the last hint.
        return meaning or (None if view.mode == PLAYING else keys.ESCAPE)

    def _command(self, key: str, before: Shown) -> str | None:
        view, match = self._view, self._view.match
        if key == "i":
            self.shown = Shown(invitation=not before.invitation)
        elif view.watching:
            return key
        elif key == "Q" and match and match.is_under_way:
            self.shown = Shown(quit_question=True)
        elif key == " ":
            self.shown = Shown(pointer_until=time.monotonic() + _POINTER_SECONDS)
        elif key in ("+", "="):
            is_full = len(view.roster) == SEATS
            return self._hint("All five seats are taken.") if is_full else controls.ADD_BOT
        elif key in ("-", "_"):
            has_bot = any(player.bot for player in view.roster)
            return controls.REMOVE_BOT if has_bot else self._hint("There is no bot to remove.")
        elif key == "t":
            return controls.SET_SKILL[_after(view.skill, list(controls.SET_SKILL))]
        elif key == "p" and not match:
            can_be_won = view.has_gold and view.exits
            return controls.MATCH if can_be_won else self._hint("A match needs gold and an exit.")
        elif key in ("f", "n") and situation.celebration(view, time.monotonic()) is not None:
            return None  # They lie beside movement keys, which the losers are still pressing.
        elif key == "f" and match:
            return controls.FREE_PLAY
        elif key == "n" and match and not before.quit_question:
            more = [wins for wins in controls.SET_WINS if wins > match.wins_needed]
            return controls.SET_WINS[min(more or controls.SET_WINS)]
        else:
            return key
        return None

    def _hint(self, words: str) -> str | None:
        """Explain why a key does nothing, and give the game nothing."""
        self.shown = Shown(words)
        return None


def _after(item: str, items: Sequence[str]) -> str:
    return items[(items.index(item) + 1) % len(items)]
