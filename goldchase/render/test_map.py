"""A Map for test drivers: keys come on fd 3, and boards and counters go out on fd 4."""

import codecs
import os
import struct
import sys
from contextlib import suppress

from goldchase.errors import Refused
from goldchase.render.base import Map, View
from goldchase.terminal import signals

if sys.platform != "win32":
    from goldchase.terminal.waiting import readable

KEYS, RECORDS = 3, 4
EVENTS = "GOLDCHASE_EVENTS"
"""The environment variable that may name a third descriptor, for what the records cannot say."""

_PAIR = struct.Struct("=II")
_LAST_RECORD_SECONDS = 2.0


class TestMap(Map):
    """Counts draws and notices, and reports before each byte that it reads."""

    __test__ = False  # Despite its name, it is nothing for pytest to collect.

    @classmethod
    def check(cls) -> None:
        try:
            os.read(KEYS, 0)
            os.write(RECORDS, b"")
            os.fstat(KEYS), os.fstat(RECORDS)
        except OSError:
            raise Refused(
                "--renderer test reads keys from fd 3 and writes to fd 4, which are not open; "
                "run it from goldchase-harness or a driver of your own"
            ) from None

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        super().__init__(board, rows, cols, view)
        self.draws = self.notices = 0
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._decoded = ""
        self._mid_record = False
        self._events: list[str] = []
        self._events_fd = _events_fd()
        if sys.platform == "win32":
            import msvcrt

            for fd in (KEYS, RECORDS, self._events_fd or RECORDS):
                msvcrt.setmode(fd, os.O_BINARY)
        else:
            self._alarm, writing_end = os.pipe()
            signals.wake(writing_end)
        if self._events_fd is not None and self.view.report_locks:
            self._events.append("offers notices locks objects\n")
            self._events += (f"object {kind} {name}\n" for kind, name in self.view.objects)
            self.view.report_locks(lambda what, crc: self._events.append(f"{what} {crc:08x}\n"))
        self._record(rows, cols)

    def drawMap(self) -> None:
        self.draws += 1

    def postNotice(self, text: str) -> None:
        self.notices += 1
        if self._events_fd is not None:
            self._events.append("notice " + text.replace("\\", r"\\").replace("\n", r"\n") + "\n")

    def getKey(self) -> str | None:
        if not self._decoded:  # It is not empty only if a byte has cut a character short.
            self._record(self.draws, self.notices)
            if sys.platform != "win32":
                while KEYS not in readable([KEYS, self._alarm], None):
                    os.read(self._alarm, 4096)
                    signals.release()
            if not (byte := os.read(KEYS, 1)):
                raise EOFError
            self._decoded = self._decode(byte)
        key, self._decoded = self._decoded[:1], self._decoded[1:]
        return key or None

    def close(self) -> None:
        """Write the last record, unless the driver has gone or no longer reads."""
        from threading import Thread

        if not self._mid_record:
            writer = Thread(target=self._last_record, daemon=True)
            writer.start()
            writer.join(_LAST_RECORD_SECONDS)

    def _last_record(self) -> None:
        with suppress(EOFError):
            self._record(self.draws, self.notices)

    def _record(self, first: int, second: int) -> None:
        self._mid_record = True
        if self._events and self._events_fd is not None:
            with suppress(EOFError):
                _write(self._events_fd, "".join(self._events).encode())
            self._events.clear()
        _write(RECORDS, _PAIR.pack(first, second) + self.board)
        self._mid_record = False


def _events_fd() -> int | None:
    """The descriptor for events, which only a driver can have opened: ours are not inheritable."""
    with suppress(KeyError, ValueError, OverflowError, OSError):
        fd = int(os.environ[EVENTS])
        if fd not in (KEYS, RECORDS) and os.get_inheritable(fd):
            return fd
    return None


def _write(fd: int, data: bytes) -> None:
    try:
        sent = os.write(fd, data)
        while sent < len(data):
            sent += os.write(fd, memoryview(data)[sent:])
    except OSError:
        raise EOFError from None
