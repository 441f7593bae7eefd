"""A curses screen that starts and stops cleanly, and on which drawing cannot fail."""

import curses
import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Self

from goldchase.terminal import keys, signals, text

if sys.platform == "win32":
    from goldchase.terminal import windows as platform
else:
    from goldchase.terminal import posix as platform

Wait = Callable[[Sequence[int], float | None], Collection[int]]

_BASIC = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_EXTRA: dict[str, tuple[int, str | None]] = {
    # Its number among 256 colours, and what stands in for it among 8; among 16, that made bright.
    "orange": (208, "yellow"),
    "pink": (218, "magenta"),
    "purple": (99, "blue"),
    "brown": (130, "red"),
    "gold": (220, "yellow"),
    "sky": (75, "blue"),
    "grey": (244, "white"),
    "stone": (137, None),
}


def unfit() -> str | None:
    """Why there can be no `Terminal` here, and the way out; None if there can."""
    if not (os.isatty(0) and os.isatty(1)):
        return "this needs a terminal: run it with neither input nor output redirected"
    return platform.unfit()


class Terminal:
    """The whole screen, until `close` or the end of a `with` block. Ask `unfit` first.

    From then on INT, TERM, HUP and a closed terminal raise `signals.Quit`, and Ctrl-Z works.
    """

    def __init__(self, *, mouse: bool = False) -> None:
        signals.hold()
        signals.install()
        for name in ("LINES", "COLUMNS"):  # curses would believe these over the window.
            os.environ.pop(name, None)
        self.window = curses.initscr()
        curses.noecho()
        curses.cbreak()
        curses.def_prog_mode()
        curses.endwin()  # Until it has been stopped once, ncurses writes out each cursor move.
        self.window.refresh()
        self.coloured = curses.has_colors() and not os.environ.get("NO_COLOR")
        if self.coloured:
            try:
                curses.start_color()
                curses.use_default_colors()
            except curses.error:
                self.coloured = False
        self._console = platform.Console(self.window, mouse)
        self.unicode = self._console.encoding.lower() in ("utf-8", "utf8")
        self.rows, self.cols = self.window.getmaxyx()
        self.typed: deque[keys.Event] = deque()
        """Events that have arrived and that `read` has yet to return."""
        self._pairs: dict[tuple[str | None, str | None], int] = {}
        self.show_cursor(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Restore the terminal. Signals are held from here on."""
        signals.hold()
        self._console.close()

    def read(self, timeout: float | None = None, wait: Wait | None = None) -> keys.Event | None:
        """The next event; None if the time ran out, or `wait` returned for a reason of its own."""
        signals.release()
        if not self.typed:
            ready = (wait or platform.wait)(self._console.sources, timeout)
            self.typed += self._console.read(ready)
            if not self.typed:
                return None
        event = self.typed.popleft()
        if event == keys.RESIZE:
            self.rows, self.cols = self.window.getmaxyx()
        return event

    def style(
        self,
        colour: str | None = None,
        on: str | None = None,
        *,
        bold: bool = False,
        reverse: bool = False,
        underline: bool = False,
    ) -> int:
        """A curses attribute. The colours, by name, count only if the terminal is `coloured`."""
        style = bold * curses.A_BOLD | reverse * curses.A_REVERSE | underline * curses.A_UNDERLINE
        if not self.coloured or not (colour or on):
            return style
        if (colour, on) not in self._pairs:
            pair = len(self._pairs) + 1
            curses.init_pair(pair, _colour_number(colour), _colour_number(on))
            self._pairs[colour, on] = curses.color_pair(pair)
        return style | self._pairs[colour, on]

    def put(self, row: int, col: int, words: str, style: int = 0) -> int:
        """Draw what fits of any text at all, harmlessly. Returns the column after it."""
        encoding = self._console.encoding
        words = text.harmless(words).encode(encoding, "replace").decode(encoding)
        words = text.clip(words, self.cols - col)
        self.paint(row, col, platform.cells(words), style)
        return col + text.width(words)

    def paint(self, row: int, col: int, glyphs: str, style: int = 0) -> None:
        """Like `put` but quicker, for the program's own text that ends within its row."""
        try:  # noqa: SIM105 (this is on the path of every move)
            self.window.addstr(row, col, glyphs, style)
        except curses.error:
            pass  # Off the screen; or in its last cell, which curses draws and then complains of.

    def clear_row(self, row: int) -> None:
        """Blank one row."""
        with suppress(curses.error):
            self.window.move(row, 0)
            self.window.clrtoeol()

    def show_cursor(self, shown: bool) -> None:
        """Show the cursor where drawing last ended, or hide it."""
        self.window.leaveok(not shown)
        with suppress(curses.error):
            curses.curs_set(shown)

    def flush(self) -> None:
        """Send what has changed to the terminal."""
        self.window.refresh()


def _colour_number(name: str | None) -> int:
    bright = 0
    if name is not None and name not in _BASIC:
        number, name = _EXTRA[name]
        colours = min(curses.COLORS, platform.COLOURS)
        if colours >= 256:
            return number
        if colours >= 16 and name != "white":  # Plain white is a grey already.
            bright = 8
    return -1 if name is None else int(getattr(curses, f"COLOR_{name.upper()}")) + bright
