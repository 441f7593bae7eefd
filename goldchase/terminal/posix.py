"""Input from a POSIX terminal.

It is read here and not through curses, which cannot tell a closed terminal from a quiet one, and
hands over the letters of an unknown escape sequence as if they had been typed.
"""

import codecs
import curses
import locale
import os
import select
import signal
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress

from goldchase.terminal import colours, keys, signals

assert sys.platform != "win32"

_ESCAPE_SECONDS = 0.05
_PASTE_MODE, _MOUSE_MODES = "2004", "1000;1006"
_COMMON = {
    typed.encode(): keys.KeyParser().feed(typed)
    for typed in (*"abcdefghijklmnopqrstuvwxyz", "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D")
}
"""Parsed ahead: after a sleep the caches are cold, and parsing costs as much as a move."""


def unfit() -> str | None:
    """Why curses cannot use this terminal, if it cannot."""
    try:
        curses.setupterm()
        if curses.tigetstr("cup"):
            return None
    except curses.error:
        pass
    name = os.environ.get("TERM", "")
    return f"TERM={name!r} is no terminal that curses can draw on; try TERM=xterm-256color"


def palette_size() -> int:
    """How many colours can be drawn with."""
    if curses.COLORS > 256 and curses.COLORS != colours.DIRECT:
        return 8  # Direct colour that this curses is too old to reach.
    return curses.COLORS if curses.COLORS >= 8 else 0


def colour(number: int) -> int:
    """What curses calls the colour with this number."""
    return number


def cells(words: str) -> str:
    """`words` as curses must be given them: it knows how wide each character is."""
    return words


def wait(sources: Sequence[int], timeout: float | None) -> Collection[int]:
    """Those of `sources` that have input, once any has."""
    return select.select(sources, (), (), timeout)[0]


def _read() -> bytes:
    try:
        if data := os.read(0, 4096):
            return data
    except OSError:
        pass
    raise signals.Quit  # The terminal has been closed.


class Console:
    """The keyboard, the mouse and the window's size, while curses runs."""

    def __init__(self, window: "curses.window", mouse: bool) -> None:
        self.encoding = locale.getencoding()
        self._decode = codecs.getincrementaldecoder(self.encoding)("replace").decode
        self._parser = keys.KeyParser()
        self._window = window
        self._modes = [_PASTE_MODE, _MOUSE_MODES][: 1 + mouse] if curses.tigetstr("kmous") else []
        self._alarm, self._ring = os.pipe()
        signals.wake(self._ring)
        for number in (signal.SIGWINCH, signal.SIGCONT):
            signal.signal(number, lambda *_: None)
        signals.before_stop.append(self._step_aside)
        self.sources = [0, self._alarm]
        curses.typeahead(-1)
        self._set_modes("h")

    def close(self) -> None:
        """Give the terminal back as it was."""
        signals.before_stop.remove(self._step_aside)
        signals.wake(-1)
        os.close(self._alarm)
        os.close(self._ring)
        self._step_aside()

    def read(self, ready: Collection[int]) -> list[keys.Event]:
        """The events behind those of `sources` that are `ready`."""
        if self._alarm in ready:
            os.read(self._alarm, 4096)
            self._take_back()
            return [keys.RESIZE]
        if 0 not in ready:
            return []
        data = _read()
        if data in _COMMON and self._parser.pasted is None:
            return _COMMON[data]
        parser = self._parser
        events = parser.feed(self._decode(data))
        while parser.undecided:
            more = wait([0], _ESCAPE_SECONDS)
            events += parser.feed(self._decode(_read())) if more else parser.give_up()
        return events

    def _step_aside(self) -> None:
        if not curses.isendwin():
            with suppress(curses.error, OSError):  # The terminal may be gone.
                curses.flushinp()  # Keys meant for the game are not for the shell.
                self._set_modes("l")
                curses.endwin()

    def _take_back(self) -> None:
        """After a signal the window may have a new size, and a shell may have used it."""
        try:
            cols, rows = os.get_terminal_size(1)
            curses.reset_prog_mode()
            self._set_modes("h")
        except (OSError, curses.error):
            raise signals.Quit from None
        if rows and cols:
            curses.resize_term(rows, cols)
        self._window.clearok(True)

    def _set_modes(self, switch: str) -> None:
        os.write(1, "".join(f"\x1b[?{mode}{switch}" for mode in self._modes).encode())
