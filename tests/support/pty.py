"""A real process on a real pseudo-terminal, seen through the pyte emulator."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time

import pyte

DEADLINE = 20
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"


class Screen(pyte.Screen):
    """pyte, with the three xterm commands that ncurses uses and pyte lacks."""

    last = " "

    def draw(self, data):
        self.last = data[-1:]
        super().draw(data)

    def repeat(self, count=1, **_):
        self.draw(self.last * (count or 1))

    def scroll_up(self, count=1, **_):
        self._scroll(count, 1, self.index)

    def scroll_down(self, count=1, **_):
        self._scroll(count, 0, self.reverse_index)

    def _scroll(self, count, margin, step):
        row, self.cursor.y = self.cursor.y, (self.margins or (0, self.lines - 1))[margin]
        for _ in range(count or 1):
            step()
        self.cursor.y = row


class Stream(pyte.ByteStream):
    def feed(self, data):
        """pyte knows direct colour only with semicolons."""
        super().feed(re.sub(rb"8:2::(\d+):(\d+):(\d+)", rb"8;2;\1;\2;\3", data))

    csi = pyte.ByteStream.csi | {"b": "repeat", "S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"repeat", "scroll_up", "scroll_down"}


def set_size(fd, rows, cols):
    fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack("HHHH", rows, cols, 0, 0))


def start_on_pty(argv, rows, cols, env=None, cwd=None):
    """Returns the process, the master fd, and the terminal's settings before the start.

    A variable given as None is removed from the environment.
    """
    utf8 = "en_US.UTF-8" if os.uname().sysname == "Darwin" else "C.UTF-8"
    unset = dict.fromkeys(["NO_COLOR", "LINES", "COLUMNS"])  # pytest's workers inherit a size.
    env = os.environ | {"TERM": "xterm-256color", "LC_ALL": utf8} | unset | (env or {})
    master, slave = os.openpty()
    set_size(master, rows, cols)
    settings = termios.tcgetattr(master)
    process = subprocess.Popen(
        [str(word) for word in argv],
        env={name: value for name, value in env.items() if value is not None},
        cwd=cwd,
        preexec_fn=lambda: os.login_tty(slave),
        pass_fds=[slave],
    )
    os.close(slave)
    return process, master, settings


class Pty:
    """Runs `argv` in a terminal of its own. As a context manager, it ends the process."""

    def __init__(self, argv, rows=24, cols=80, env=None, cwd=None):
        self.process, self.fd, self._settings = start_on_pty(argv, rows, cols, env, cwd)
        os.set_blocking(self.fd, False)
        self.screen = Screen(cols, rows)
        self.output = bytearray()
        self._stream = Stream(self.screen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        try:
            self.process.send_signal(signal.SIGCONT)
            self.process.wait(DEADLINE)
        finally:
            self.process.kill()
            self.process.wait()

    @property
    def lines(self):
        cells = self.screen.buffer
        rows, cols = range(self.screen.lines), range(self.screen.columns)
        return ["".join(cells[row][col].data for col in cols) for row in rows]

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.lines)

    @property
    def restored(self):
        """Whether the terminal's settings and cursor are as they were at the start."""
        return termios.tcgetattr(self.fd) == self._settings and not self.screen.cursor.hidden

    def cell(self, row, col):
        """A pyte Char: data, fg, bg, bold, reverse, underscore."""
        return self.screen.buffer[row][col]

    def send(self, keys):
        data = keys.encode() if isinstance(keys, str) else keys
        end = time.monotonic() + DEADLINE
        while data:
            assert time.monotonic() < end, f"the program stopped reading:\n{self.text}"
            if select.select([], [self.fd], [], 0.01)[1]:
                data = data[os.write(self.fd, data) :]
            else:
                self.pump(0)

    def click(self, row, col, button=0):
        self.send("".join(f"\x1b[<{button};{col + 1};{row + 1}{end}" for end in "Mm"))

    def resize(self, rows, cols):
        self.pump(0)
        self.screen.resize(rows, cols)
        set_size(self.fd, rows, cols)

    def pump(self, seconds):
        """Take in what the program has written, waiting up to `seconds` for the first of it."""
        while select.select([self.fd], [], [], seconds)[0]:
            try:
                data = os.read(self.fd, 65536)
            except OSError:
                data = b""
            if not data:
                return
            self.output += data
            self._stream.feed(data)
            seconds = 0

    def until(self, condition, what="a condition"):
        """Wait for `condition()` to be true and return it; fail with the screen if it is not."""
        end = time.monotonic() + DEADLINE
        self.pump(0)
        while not (result := condition()):
            assert time.monotonic() < end, f"waited in vain for {what}:\n{self.text}"
            self.pump(0.02)
        return result

    def expect(self, text):
        """Wait for a string, or a compiled pattern, to be on the screen."""
        pattern = text if isinstance(text, re.Pattern) else re.compile(re.escape(text))
        return self.until(lambda: pattern.search(self.text), repr(text))

    def expect_gone(self, text):
        self.until(lambda: text not in self.text, f"{text!r} to go")

    def wait(self):
        """Wait for the program to end, and return its exit status."""
        self.until(lambda: self.process.poll() is not None, "the program to end")
        self.pump(0)
        return self.process.returncode

    def hang_up(self):
        """Close the terminal, as when its window is closed."""
        if self.fd is not None:
            os.close(self.fd)
            self.fd = None
