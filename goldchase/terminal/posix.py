"""The console on POSIX systems.

Input is read here and not through curses, which cannot tell a closed terminal from a quiet one,
and hands over the letters of an unknown escape sequence as if they had been typed.
"""

import sys

assert sys.platform != "win32"  # mypy reads no further on Windows.

# ruff: noqa: E402
import curses
import os
import termios
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

from goldchase.terminal import colours, keys, signals, waiting
from goldchase.terminal.console import BaseConsole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from goldchase.terminal.parser import KeyParser

_ESCAPE_SECONDS = 0.05
"""How long an ESC waits for the rest of a sequence, before it counts as the Esc key."""
_PASTE_MODE, _MOUSE_MODES = "2004", "1000;1006"
_STAND_INS = ("xterm-256color", "xterm", "vt100")
"""For a terminal that terminfo lacks, as is common over SSH. Today's all follow xterm."""


class Console(BaseConsole):
    """Reads standard input, and a pipe to which each signal writes a byte."""

    @staticmethod
    def unfit() -> str | None:
        name = os.environ.get("TERM", "")
        if name and not _load_terminfo(name):
            return "curses knows no terminals here; install terminfo (on Debian, ncurses-base)"
        if not name or not curses.tigetstr("cup"):
            return f"TERM={name!r} is no terminal that curses can draw on; try TERM=xterm-256color"
        return None

    def __init__(self, window: "curses.window", mouse: bool) -> None:
        self.encoding = window.encoding
        self._window = window
        self._modes: list[str] = []
        if curses.tigetstr("kmous"):  # A terminal too old for a mouse has neither mode.
            self._modes = [_PASTE_MODE, _MOUSE_MODES] if mouse else [_PASTE_MODE]
        self._signal_reader, self._signal_writer = os.pipe()
        self.sources = [0, self._signal_reader]
        signals.wake(self._signal_writer)
        signals.wake_for_redrawing()
        signals.before_stop.append(self._suspend)
        curses.typeahead(-1)  # Or curses breaks off drawing whenever a key is waiting.
        _disable_flow_control()
        curses.def_prog_mode()
        self._set_modes(on=True)

    def close(self) -> None:
        signals.before_stop.remove(self._suspend)
        signals.wake(-1)
        os.close(self._signal_reader)
        os.close(self._signal_writer)
        self._suspend()

    def palette_size(self) -> int:
        if curses.COLORS > 256 and curses.COLORS != colours.DIRECT:
            return 8  # This is direct colour, which this curses is too old to reach.
        return curses.COLORS if curses.COLORS >= 8 and curses.COLOR_PAIRS >= 32 else 0

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        return waiting.readable(sources, timeout)

    def read(self, ready: Collection[int]) -> list[keys.Event]:
        if self._signal_reader in ready:
            os.read(self._signal_reader, 4096)
            self._resume()
            return [keys.RESIZE]
        if 0 not in ready:
            return []
        parser = self._parser
        events = parser.feed(_read_input(), time.monotonic())
        while parser.unfinished:
            if not self.wait([0], _ESCAPE_SECONDS if parser.may_be_escape else 0):
                return events + parser.take_escape() if parser.may_be_escape else events
            events += parser.feed(_read_input(), time.monotonic())
        return events

    @cached_property
    def _parser(self) -> "KeyParser":
        from goldchase.terminal.parser import KeyParser  # A first frame does not need it, or `re`.

        return KeyParser(self.encoding)

    def _suspend(self) -> None:
        """Hand the terminal back to the shell."""
        if not curses.isendwin():
            with suppress(curses.error, OSError):  # The terminal may be gone.
                self._set_modes(on=False)
                curses.flushinp()  # Keys meant for the game are not for the shell.
                curses.endwin()

    def _resume(self) -> None:
        """After a signal the window may have a new size, and a shell may have used it."""
        try:
            cols, rows = os.get_terminal_size(1)
            curses.reset_prog_mode()
            self._set_modes(on=True)
        except (OSError, curses.error):
            raise signals.Quit from None
        if rows and cols:
            curses.resize_term(rows, cols)
        self._window.clearok(True)

    def _set_modes(self, on: bool) -> None:
        os.write(1, "".join(f"\x1b[?{mode}{'h' if on else 'l'}" for mode in self._modes).encode())


def _load_terminfo(name: str) -> bool:
    """Have curses load this terminal's description, or else a stand-in. False if there is none."""
    for candidate in (name, *_STAND_INS):
        with suppress(curses.error):
            curses.setupterm(candidate)
            os.environ["TERM"] = candidate
            return True
    return False


def _disable_flow_control() -> None:
    """Keep the system from acting on Ctrl-S and Ctrl-Q, and on macOS on Ctrl-O and Ctrl-Y."""
    with suppress(termios.error):  # The terminal may be gone, which the first read will find.
        input_flags, output_flags, control_flags, local_flags, *rest = termios.tcgetattr(0)
        input_flags &= ~termios.IXON
        local_flags &= ~termios.IEXTEN
        settings = [input_flags, output_flags, control_flags, local_flags, *rest]
        termios.tcsetattr(0, termios.TCSANOW, settings)


def _read_input() -> bytes:
    try:
        if data := os.read(0, 256):  # Asking for more would cost a slow allocation.
            return data
    except OSError:
        pass
    raise signals.Quit  # The terminal has been closed.
