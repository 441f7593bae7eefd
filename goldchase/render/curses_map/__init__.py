"""The Map for people. It decides what needs painting and when; its parts do the painting.

A plain step repaints only the squares that changed. Anything else repaints the whole window, and
curses sends the terminal only the difference.
"""

import os
import time
from collections.abc import Sequence

from goldchase.board import NOWHERE, gold_squares
from goldchase.controls import DIRECTIONS
from goldchase.errors import Refused
from goldchase.render.base import Map, View
from goldchase.render.curses_map import frame, situation
from goldchase.render.curses_map.field import Field
from goldchase.render.curses_map.keyboard import Keyboard
from goldchase.render.curses_map.log import Log
from goldchase.render.curses_map.panels import Panels
from goldchase.terminal import keys, screen

MIN_ROWS, MIN_COLS = 5, 16

_MOST_RANDOM_ROWS, _MOST_RANDOM_COLS = 30, 120
"""A larger random map would only make the rounds drag."""
_PLENTY = 200
"""With more gold than this on the board, nobody needs pointing to it."""
_LOOKING_KEYS = (keys.RESIZE, keys.PAGE_UP, keys.PAGE_DOWN)
_FRAME_SECONDS = 0.03
"""While more keys are waiting, the screen is painted only this often."""


class CursesMap(Map):
    """Paints in `getKey`, once the game has told it all that there is to tell."""

    keeps_pace = True

    @classmethod
    def check(cls) -> None:
        if reason := screen.unfit():
            raise Refused(reason)
        cols, rows = os.get_terminal_size(1)
        if 0 < rows < MIN_ROWS or 0 < cols < MIN_COLS:  # Zero means that it does not know.
            raise Refused(
                f"the window is {cols}x{rows}; make it at least {MIN_COLS}x{MIN_ROWS}, "
                "or better 80x24"
            )

    @classmethod
    def best_size(cls) -> tuple[int, int]:
        cols, rows = os.get_terminal_size(1)
        if not (rows and cols):
            return super().best_size()
        most = frame.fit(rows, cols - 2, _MOST_RANDOM_ROWS, _MOST_RANDOM_COLS, has_cards=False)
        return most.field_rows, most.cols

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        super().__init__(board, rows, cols, view)
        self._terminal = terminal = screen.Terminal()
        self._field = Field(terminal, self)
        self._log = Log(terminal, self.view)
        self._panels = Panels(terminal, self.view)
        self._keyboard = Keyboard(self)
        self._followed = self.view.number or next((p.number for p in self.view.roster), None)
        self._focus = NOWHERE
        self._sought_gold: Sequence[int] = ()
        self._compass = ""
        self._is_covered = False
        """Whether anything but the board is drawn in the field."""
        self._painted_at = 0.0
        # What the screen has yet to catch up with:
        self._changed: list[int] = []
        self._all_stale = True
        self._stamp = -1
        self._stale_at: float | None = None
        self._paint()

    def drawMap(self) -> None:
        if self.view.changed is None:
            self._all_stale = True
        else:
            self._changed += self.view.changed

    def postNotice(self, text: str) -> None:
        self._log.post(text)
        self._all_stale = True

    def getKey(self) -> str | None:
        view, keyboard = self.view, self._keyboard
        if self._stale_at and time.monotonic() >= self._stale_at:
            self._all_stale = True
        if self._changed or self._all_stale or self.view.stamp != self._stamp:
            self._paint()
        elif not self._is_covered:
            # Nothing has changed, so most likely another player has pressed a key and their step
            # is on its way. Painting a player where they are changes nothing, but it brings
            # this code into the processor's caches, and the step shows sooner.
            self._field.paint([max(view.squares)])
        if key := self._keyboard.key_that_is_due():
            return key
        event = self._terminal.read(self._seconds_to_sleep(), self.view.wait)
        if isinstance(event, str):
            if (view.watching or event in _LOOKING_KEYS) and self._look_around(event):
                return None
            shown = keyboard.shown
            key = keyboard.translate(event)
            if keyboard.shown is not shown:
                self._all_stale = True
            return key
        draft = self.view.mode.draft
        if isinstance(event, keys.Paste) and draft and draft.to is not None:
            import re

            self._terminal.typed.extendleft(reversed(re.sub("[\0- \x7f]+", " ", event.text)))
        return None

    def close(self) -> None:
        self._terminal.close()

    def _seconds_to_sleep(self) -> float | None:
        """None means no limit: no step is waiting, and the screen has no clock on it."""
        step_at, stale_at = self._keyboard.due, self._stale_at
        if step_at is None and stale_at is None:
            return None
        soonest = min(moment for moment in (step_at, stale_at) if moment is not None)
        return max(soonest - time.monotonic(), 0)

    def _look_around(self, key: str) -> bool:
        """Act on a key that changes only which part of things this screen shows, if it is one."""
        view, field = self.view, self._field
        if key == keys.RESIZE:
            self._focus = NOWHERE
        elif key in (keys.PAGE_UP, keys.PAGE_DOWN):
            lines = max(self._frame.log_rows - 1, 1)
            self._log.scroll(lines if key == keys.PAGE_UP else -lines)
        elif not view.watching or view.mode.help:
            return False
        elif key.lower() in DIRECTIONS:
            down, right = DIRECTIONS[key.lower()]
            field.scroll_to(field.top + 2 * down, field.left + 4 * right)
            self._followed = None
        elif key in [str(player.number) for player in view.roster]:
            self._followed, self._focus = int(key), NOWHERE
        else:
            return False
        self._all_stale = True
        return True

    def _paint(self) -> None:
        terminal = self._terminal
        if self.view.stamp != self._stamp:
            self._stamp, self._all_stale = self.view.stamp, True
            self._log.take_in_news()
            self._keyboard.take_in_news()
        if terminal.typed:
            if time.monotonic() - self._painted_at < _FRAME_SECONDS:
                return
            self._painted_at = time.monotonic()
        if self._all_stale or self._is_covered:
            self._paint_all(time.monotonic())
        else:
            self._paint_steps()
        self._changed, self._all_stale = [], False
        terminal.flush()

    def _paint_steps(self) -> None:
        field = self._field
        if not field.shows_all and self._follow():
            field.paint_all()
        else:
            field.paint(self._changed)
        if not field.shows_all and (compass := self._point()) != self._compass:
            self._compass = compass
            self._panels.status(self._frame, self._frame.status_row, time.monotonic(), compass)

    def _paint_all(self, now: float) -> None:
        terminal, view, shown = self._terminal, self.view, self._keyboard.shown
        self._frame = frame.fit(
            terminal.rows, terminal.cols, self.rows, self.cols, bool(view.match)
        )
        self._stale_at = situation.next_change(view, now, shown.pointer_until)
        terminal.window.erase()
        terminal.show_cursor(bool(view.mode.draft))
        self._is_covered = True
        if view.mode.help or shown.invitation:
            from goldchase.render.curses_map import pages  # Not needed for a first frame.

            pages.paint(terminal, view, self._panels, now, shown.invitation)
            return
        self._field.prepare(self._frame, now)
        self._follow()
        self._field.paint_all()
        self._is_covered = bool(view.mode.draft)  # Painting a step would move the cursor away.
        if view.match or now < shown.pointer_until:
            from goldchase.render.curses_map import overlays  # Likewise.

            pointing = now < shown.pointer_until
            if overlays.paint(terminal, view, self._field, self._frame, now, pointing):
                self._is_covered = True
        self._sought_gold = self._find_sought_gold()
        self._compass = self._point()
        self._panels.roster(self._frame, now)
        self._panels.status(self._frame, self._frame.status_row, now, self._compass)
        self._log.paint(self._frame)
        latest = None if self._frame.log_rows else self._log.latest
        self._panels.footer(self._frame, shown, latest)

    def _follow(self) -> bool:
        """Keep the followed player in view. True if the field has scrolled."""
        view = self.view
        square = view.squares[self._followed - 1] if self._followed else NOWHERE
        if square == NOWHERE and self._followed and not view.winner:
            # They are not in this round, so show somebody who is.
            square = next((other for other in view.squares if other != NOWHERE), NOWHERE)
        moved, self._focus = square not in (self._focus, NOWHERE), square
        return moved and not self._field.shows_all and self._field.follow(square)

    def _point(self) -> str:
        """Which way to look for what matters now, if it is out of view."""
        view, field = self.view, self._field
        if view.winner or field.shows_all:
            return ""
        if view.carrier is None:
            what, squares = "$", self._sought_gold
        elif view.carrier == view.number:
            what, squares = "exits", view.exits
        else:
            what, squares = "carrier", [view.squares[view.carrier - 1]]
        found = field.out_of_view(squares)
        ways = [f"{arrow}{found[way]}" for way, arrow in field.arrows.items() if found[way]]
        words = f"{what} off screen:" if self._frame.cols >= 60 else what
        return " ".join([words, *ways]) if ways else ""

    def _find_sought_gold(self) -> Sequence[int]:
        if self._field.shows_all or self.view.gold_left > _PLENTY:
            return ()
        return [s for s in gold_squares(self.board) if self.view.may_be_real(s, self.cols)]
