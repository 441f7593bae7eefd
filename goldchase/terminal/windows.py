"""The console on Windows.

Input is read here and not through curses, which can only poll for it, and which numbers one key
differently from one console to the next.
"""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import codecs
import ctypes
import curses
import msvcrt
import struct
import time
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID

from goldchase.terminal import kernel32, keys, signals, text
from goldchase.terminal.console import BaseConsole

_get_mode = kernel32.declare("kernel32", "GetConsoleMode", BOOL, HANDLE, LPVOID)
_peek = kernel32.declare("kernel32", "PeekConsoleInputW", BOOL, HANDLE, LPVOID, DWORD, LPVOID)
_take = kernel32.declare("kernel32", "ReadConsoleInputW", BOOL, HANDLE, LPVOID, DWORD, LPVOID)

_RECORD = struct.Struct("=H2x16s")
_KEY, _MOUSE, _SIZE = 1, 2, 4
_KEY_FIELDS, _MOUSE_FIELDS, _SIZE_FIELDS = "=iHH2xHI", "=hhi4xI", "=hh12x"
_BATCH = 256
_ALT_KEY = 0x12
_SHIFT_PRESSED = 0x10
_DOUBLE_CLICK, _WHEEL = 2, 4
_COLOUR_NAMES = ("BLACK", "RED", "GREEN", "YELLOW", "BLUE", "MAGENTA", "CYAN", "WHITE")
_KEY_NAMES = {
    0x21: keys.PAGE_UP,
    0x22: keys.PAGE_DOWN,
    0x23: keys.END,
    0x24: keys.HOME,
    0x25: keys.LEFT,
    0x26: keys.UP,
    0x27: keys.RIGHT,
    0x28: keys.DOWN,
    0x2E: keys.DELETE,
}


def _cells(char: str) -> str:
    """`char`, padded or replaced so that it has one UTF-16 unit for each of its columns."""
    columns, units = text.width(char), 1 + (char > "\uffff")
    return "?" * columns if units > columns else char + "\N{ZERO WIDTH SPACE}" * (columns - units)


def _peek_records(console: int) -> list[tuple[int, bytes]]:
    """The first of the console's input records, which stay in its queue."""
    buffer, count = ctypes.create_string_buffer(_BATCH * _RECORD.size), DWORD()
    if not _peek(console, buffer, _BATCH, byref(count)):
        raise signals.Quit  # The console has been closed.
    return list(_RECORD.iter_unpack(buffer.raw[: count.value * _RECORD.size]))


def _discard(console: int, count: int) -> None:
    if count:
        _take(console, ctypes.create_string_buffer(count * _RECORD.size), count, byref(DWORD()))


def _events(kind: int, fields: bytes) -> list[keys.Event]:
    """What a key or the mouse did. A character may be half of a surrogate pair."""
    if kind == _KEY:
        down, repeats, key, unit, modifiers = struct.unpack(_KEY_FIELDS, fields)
        if chr(unit) in keys.FLOW_CONTROL:
            return []
        if unit and (down or key == _ALT_KEY):  # Alt and digits type on Alt's release.
            return [keys.SAME_KEY.get(chr(unit), chr(unit))] * repeats
        if down and key in _KEY_NAMES:
            name = _KEY_NAMES[key]
            return [keys.SHIFTED.get(name, name) if modifiers & _SHIFT_PRESSED else name] * repeats
    elif kind == _MOUSE:
        col, row, buttons, action = struct.unpack(_MOUSE_FIELDS, fields)
        if action == _WHEEL:
            return [keys.WHEEL_UP if buttons > 0 else keys.WHEEL_DOWN]
        if action in (0, _DOUBLE_CLICK) and buttons in (1, 2):
            return [keys.Click(row, col, right=buttons == 2)]
        if action == 0 and not buttons:
            return [keys.Release(row, col)]
    return []


class Console(BaseConsole):
    """Reads the console's input records."""

    encoding = "utf-8"

    @staticmethod
    def unfit() -> str | None:
        """NUL passes for a terminal, but is no console."""
        if all(_get_mode(msvcrt.get_osfhandle(fd), byref(DWORD())) for fd in (0, 1)):
            return None
        return "this needs a console, such as Windows Terminal, with no input or output redirected"

    def __init__(self, window: "curses.window", mouse: bool) -> None:
        self._window = window
        self._decode = codecs.getincrementaldecoder("utf-16-le")("replace").decode
        self.sources = [msvcrt.get_osfhandle(0)]
        if mouse:
            curses.mousemask(curses.ALL_MOUSE_EVENTS)

    def close(self) -> None:
        with suppress(curses.error):
            curses.flushinp()  # Keys meant for the game are not for the shell.
            curses.endwin()

    def palette_size(self) -> int:
        """curses claims more, but not every console has them."""
        return 16

    def colour(self, number: int) -> int:
        """curses may number the basic colours as Windows does, with red and blue swapped."""
        bright, basic = divmod(number, 8)
        return int(getattr(curses, f"COLOR_{_COLOUR_NAMES[basic]}")) + 8 * bright

    def cells(self, words: str) -> str:
        """curses counts one column for each UTF-16 unit here."""
        return "".join(map(_cells, unicodedata.normalize("NFC", words)))

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Releasing a key and moving the mouse do not count as input."""
        start, left = time.monotonic(), timeout
        while ready := kernel32.wait(sources, left):
            records = _peek_records(ready[0])
            if any(kind == _SIZE or _events(kind, fields) for kind, fields in records):
                break
            _discard(ready[0], len(records))
            if timeout is not None:
                left = max(start + timeout - time.monotonic(), 0)
        return ready

    def read(self, ready: Collection[int]) -> list[keys.Event]:
        (console,) = self.sources
        if console not in ready:
            return []
        records = _peek_records(console)
        _discard(console, len(records))
        events: list[keys.Event] = []
        for kind, fields in records:
            if kind == _SIZE:
                events += self._resize(*struct.unpack(_SIZE_FIELDS, fields))
            for event in _events(kind, fields):
                if isinstance(event, str) and len(event) == 1:
                    events += self._decode(event.encode("utf-16-le", "surrogatepass"))
                else:
                    events.append(event)
        return events

    def _resize(self, cols: int, rows: int) -> list[keys.Event]:
        if (rows, cols) == self._window.getmaxyx():  # Resizing curses is itself reported.
            return []
        with suppress(curses.error):  # It refuses a window of one row or column.
            curses.resize_term(0, 0)
        self._window.clearok(True)
        return [keys.RESIZE]
