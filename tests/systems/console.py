"""A real process in a Windows console of its own, which has no window."""

import json
import struct
import subprocess
import sys
import time
from pathlib import Path

from tests.support.rooms import DEADLINE

LEFT, UP, RIGHT, DOWN, SHIFT, F2 = 0x25, 0x26, 0x27, 0x28, 0x10, 0x71
ENTER = 13
MOVED, WHEEL = 1, 4


class Console:
    """As a context manager, it ends the process."""

    def __init__(self, argv, cwd=None):
        self._host = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("console_host.py"), *map(str, argv)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=cwd,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        self.lines, self.colours = [], []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._host.communicate(timeout=DEADLINE)

    def ask(self, *request):
        print(json.dumps(request), file=self._host.stdin, flush=True)
        reply = self._host.stdout.readline()
        assert not reply.startswith("Traceback"), self._host.stdout.read()
        return json.loads(reply)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    def press(self, key=0, unit=0, repeats=1, shift=False):
        """Press and release a key, given as its virtual code or the UTF-16 unit that it types."""
        fields = repeats, key, unit, 0x10 * shift
        records = (struct.pack("=H2xiHH2xHI", 1, down, *fields) for down in (1, 0))
        self.ask("post", b"".join(records).hex())

    def send(self, text):
        for unit in memoryview(text.encode("utf-16-le")).cast("H"):
            self.press(ENTER if unit == ENTER else 0, unit)

    def mouse(self, row, col, buttons, action=0):
        self.ask("post", struct.pack("=H2xhhi4xI", 2, col, row, buttons, action).hex())

    def click(self, row, col, buttons=1):
        self.mouse(row, col, buttons)
        self.mouse(row, col, 0)

    def until(self, condition, what="a condition"):
        """Wait for `condition()` to be true and return it; fail with the screen if it is not."""
        end = time.monotonic() + DEADLINE
        while True:
            self.lines, self.colours = self.ask("look")
            if result := condition():
                return result
            assert time.monotonic() < end, f"waited in vain for {what}:\n{self.text}"
            time.sleep(0.03)

    def expect(self, text):
        """Wait for a string to be on the screen, and return its row and column."""
        self.until(lambda: text in self.text, repr(text))
        return next((row, line.index(text)) for row, line in enumerate(self.lines) if text in line)

    def wait(self):
        """Wait for the program to end. Returns its status, and whether the console is restored."""
        self.until(lambda: self.ask("status") is not None, "the program to end")
        self.lines, self.colours = self.ask("look")
        return self.ask("status"), self.ask("restored")
