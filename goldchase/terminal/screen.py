"""A curses screen that starts and stops cleanly, and on which drawing cannot fail."""

import curses
import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from goldchase.terminal import colours, keys, signals, text

if sys.platform == "win32":
    from goldchase.terminal.windows import Console
else:
    from goldchase.terminal.posix import Console

Wait = Callable[[Sequence[int], float | None], Collection[int]]


def unfit() -> str | None:
    """Why there can be no `Terminal` here, and the way out; None if there can."""
    if not (os.isatty(0) and os.isatty(1)):
        return "this needs a terminal: run it with neither input nor output redirected"
    return Console.unfit()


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
        try:
            curses.noecho()
            curses.cbreak()
            curses.def_prog_mode()
            curses.endwin()  # Until it has been stopped once, ncurses writes out each cursor move.
            self.window.refresh()
            self._console = Console(self.window, mouse)
        except BaseException:
            with suppress(curses.error):
                curses.endwin()
            raise
        self._palette_size = _start_colours(self._console)
        self.coloured = self._palette_size > 0
        self.unicode = self._console.encoding.lower() in ("utf-8", "utf8")
        self.rows, self.cols = self.window.getmaxyx()
        self.typed: deque[keys.Event] = deque()
        """Events that have arrived and that `read` has yet to return."""
        self._pairs: dict[tuple[int, int], int] = {}
        if 0 < self._palette_size < 256:
            self.window.bkgd(" ", self._pair(colours.WHITE, colours.BLACK))
        self.show_cursor(False)

    def __enter__(self) -> "Terminal":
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
            ready = (wait or self._console.wait)(self._console.sources, timeout)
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
        *,
        bold: bool = False,
        reverse: bool = False,
        underline: bool = False,
    ) -> int:
        """A curses attribute for text. The colour is one of `colours.COLOURS`, if there are any."""
        style = bold * curses.A_BOLD | reverse * curses.A_REVERSE | underline * curses.A_UNDERLINE
        if colour and self.coloured:
            background = colours.DEFAULT if self._palette_size >= 256 else colours.BLACK
            style |= self._pair(colours.COLOURS[colour].text.number(self._palette_size), background)
        return style

    def badge(self, colour: str) -> int:
        """A curses attribute for black or white text on a colour; without colour, reverse video."""
        if not self.coloured:
            return curses.A_REVERSE
        shades = colours.COLOURS[colour]
        ink, fill = shades.ink.number(self._palette_size), shades.fill.number(self._palette_size)
        # Bold brightens a basic colour, which helps white and turns black into grey.
        return self._pair(ink, fill) | self.style(bold=ink == colours.WHITE)

    def _pair(self, foreground: int, background: int) -> int:
        if (foreground, background) not in self._pairs:
            pair = len(self._pairs) + 1
            curses.init_pair(pair, *map(self._console.colour, (foreground, background)))
            self._pairs[foreground, background] = curses.color_pair(pair)
        return self._pairs[foreground, background]

    def put(self, row: int, col: int, words: str, style: int = 0) -> int:
        """Draw what fits of any text at all, harmlessly. Returns the column after it."""
        encoding = self._console.encoding
        words = text.harmless(words).encode(encoding, "replace").decode(encoding)
        words = text.clip(words, self.cols - col)
        self.paint(row, col, self._console.cells(words), style)
        return col + text.width(words)

    def paint(self, row: int, col: int, glyphs: str, style: int = 0) -> None:
        """Like `put` but quicker, for the program's own text that ends within its row."""
        try:  # noqa: SIM105 (this is on the path of every move)
            self.window.addstr(row, col, glyphs, style)
        except curses.error:
            pass  # Off the screen; or in its last cell, which curses draws and then complains of.

    def show_cursor(self, shown: bool) -> None:
        """Show the cursor where drawing last ended, or hide it."""
        self.window.leaveok(not shown)
        with suppress(curses.error):
            curses.curs_set(shown)

    def flush(self) -> None:
        """Send what has changed to the terminal."""
        self.window.refresh()
        if sys.platform == "linux":
            # The kernel passes the output on in a thread of its own, which may be waiting for our
            # processor.
            os.sched_yield()


def _start_colours(console: Console) -> int:
    """Turn colour on, and return how many colours there are to draw with; 0 for none."""
    if not curses.has_colors() or os.environ.get("NO_COLOR"):
        return 0
    try:
        curses.start_color()
        curses.use_default_colors()
    except curses.error:
        return 0
    return console.palette_size()
