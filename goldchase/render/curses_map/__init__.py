"""The Map for people. It lays out the screen, and decides what needs painting and when."""

import os
import re
import time
from collections.abc import Sequence

from goldchase.board import NOWHERE, gold_squares
from goldchase.controls import DIRECTIONS, Mode
from goldchase.errors import Refused
from goldchase.render.base import Map, View
from goldchase.render.curses_map.field import Field
from goldchase.render.curses_map.panels import Panels
from goldchase.terminal import keys, screen

MIN_ROWS, MIN_COLS = 5, 16

_PLENTY = 200
"""With more gold than this on the board, nobody needs pointing to it."""
_FRAME_SECONDS = 0.03
"""While more keys are waiting, the screen is painted only this often."""


class CursesMap(Map):
    """The roster on top, then the board, a status line, the latest notices and the keys."""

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

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        super().__init__(board, rows, cols, view)
        self._terminal = screen.Terminal()
        self._field = Field(self._terminal, self)
        self._panels = Panels(self._terminal, self.view)
        self._followed = self.view.number or next((p.number for p in self.view.roster), None)
        self._status_row = self._log_rows = 0
        self._gold: Sequence[int] = ()
        self._compass = ""
        # What the screen has yet to catch up with:
        self._squares: list[int] | None = None
        self._panels_stale = self._layout_stale = True
        self._stamp, self._carrier, self._gold_key = -1, self.view.carrier, (0, 0)
        self._mode = Mode()
        self._focus = NOWHERE
        self._painted_at = 0.0
        self._paint()

    def drawMap(self) -> None:
        if self.view.changed is None or self._squares is None:
            self._squares = None
        else:
            self._squares += self.view.changed
        self._paint()

    def postNotice(self, text: str) -> None:
        self._panels.note(text)
        self._gold_key = 0, 0  # Gold that was taken and dropped has moved, yet counts the same.
        self._panels_stale = True

    def getKey(self) -> str | None:
        view, terminal = self.view, self._terminal
        if self._panels_stale or self._squares != [] or view.stamp != self._stamp:
            self._paint()
        event = terminal.read(None, view.wait)
        if event is None or (event in DIRECTIONS and not view.watching):
            return event
        if isinstance(event, keys.Paste) and view.mode.draft and view.mode.draft.to is not None:
            terminal.typed.extendleft(reversed(re.sub("[\0- \x7f]+", " ", event.text)))
        return event if isinstance(event, str) and not self._look_around(event) else None

    def close(self) -> None:
        self._terminal.close()

    def _look_around(self, key: str) -> bool:
        """Act on a key that changes only what this screen shows, if it is one."""
        field = self._field
        if key == keys.RESIZE:
            self._layout_stale = True
        elif key in (keys.PAGE_UP, keys.PAGE_DOWN):
            self._panels.scroll(max(self._log_rows - 1, 1) * (1 if key == keys.PAGE_UP else -1))
        elif not self.view.watching or self.view.mode.help:
            return False
        elif key in DIRECTIONS:
            down, right = DIRECTIONS[key]
            field.scroll_to(field.top + 2 * down, field.left + 4 * right)
            self._followed = self._squares = None
        elif key in [str(player.number) for player in self.view.roster]:
            self._followed, self._focus = int(key), NOWHERE
        else:
            return False
        self._panels_stale = True
        return True

    def _paint(self) -> None:
        terminal = self._terminal
        if self.view.stamp != self._stamp:
            self._take_news()
        if terminal.typed:
            if time.monotonic() - self._painted_at < _FRAME_SECONDS:
                return
            self._painted_at = time.monotonic()
        if self._mode.help:
            self._panels.help()
        else:
            self._paint_game()
        terminal.flush()

    def _take_news(self) -> None:
        view, old = self.view, self._mode
        self._stamp, self._mode, self._panels_stale = view.stamp, view.mode, True
        if view.mode.sent and view.mode is not old:
            self._panels.note_sent(view.mode.sent)
        if bool(view.mode.draft) != bool(old.draft):
            self._terminal.show_cursor(bool(view.mode.draft))
        self._layout_stale |= old.help
        if view.carrier != self._carrier:
            self._carrier, self._squares = view.carrier, None

    def _paint_game(self) -> None:
        field = self._field
        if self._layout_stale:
            self._lay_out()
        square = self.view.squares[self._followed - 1] if self._followed else NOWHERE
        if square not in (self._focus, NOWHERE) and field.follow(square):
            self._squares = None
        self._focus = square
        if self._squares is None:
            field.paint_all()
        else:
            field.paint(self._squares)
        if self._squares is None or self._panels_stale or self._carrier or self._mode.draft:
            self._paint_panels()
        self._squares = []

    def _lay_out(self) -> None:
        rows = self._terminal.rows
        least = 3 if rows >= 20 else 2 if rows >= 14 else 1 if rows >= 8 else 0
        self._log_rows = max(least, min(rows - 3 - self.rows, 8))
        self._status_row = rows - 2 - self._log_rows
        self._field.place(1, self._status_row - 1)
        self._terminal.window.erase()
        self._squares, self._focus = None, NOWHERE
        self._layout_stale, self._panels_stale = False, True

    def _paint_panels(self) -> None:
        panels, compass = self._panels, self._point()
        if self._panels_stale or compass != self._compass:
            panels.status(self._status_row, compass)
        if self._panels_stale:
            panels.roster(0)
            panels.log(self._status_row + 1, self._log_rows)
        if self._panels_stale or self._mode.draft:  # Last, which leaves the cursor in the prompt.
            panels.footer(self._terminal.rows - 1, show_notice=not self._log_rows)
        self._panels_stale, self._compass = False, compass

    def _point(self) -> str:
        """Which way to look for what matters now, if it is out of view."""
        view, field = self.view, self._field
        if view.winner or (field.height, field.width) == (self.rows, self.cols):
            return ""
        if view.carrier is None:
            what, squares = "$", self._find_gold()
        elif view.carrier == view.number:
            what, squares = "exits", view.exits
        else:
            what, squares = f"player {view.carrier}", [view.squares[view.carrier - 1]]
        found = field.out_of_view(squares)
        ways = [f"{arrow}{found[way]}" for way, arrow in field.arrows.items() if found[way]]
        return " ".join([f"{what} off screen:", *ways]) if ways else ""

    def _find_gold(self) -> Sequence[int]:
        key = self.view.round, self.view.gold_left
        if key != self._gold_key:
            self._gold_key, self._gold = key, ()
            if self.view.gold_left <= _PLENTY:
                self._gold = list(gold_squares(self.board))
        return self._gold
