"""Real game processes that a test can drive, see into, and kill at a chosen step.

They are forked, since the tests start thousands, and play through a Map of their own that is
woken as the curses one is. The killing is done by a trace function, so the game needs no hooks.
"""

import json
import os
import re
import select
import signal
import sys
import time
import warnings
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

import goldchase.room
from goldchase import cli
from goldchase.render.base import Map
from tests.support.rooms import DEADLINE, eventually

ARM, QUIT_ARMED, FRENZY = "\x01", "\x02", "\x03"
"""Keys: set the trap; set it and quit; press keys at random, flat out, until killed."""

_SYSTEM = ("posix", "fcntl", "posix_ipc", "select")
_ONLY_LOOKS = {"fstat", "lstat", "stat", "listdir", "lseek", "select", "poll"}
_PRIVATE = {"geteuid", "getpid", "urandom", "fspath", "kill"}
_STORES_OR_CREATES = re.compile(r"\] = |posix_ipc\.S")
EVERY_LINE = bool(os.environ.get("EVERY_LINE"))
_trap = None

# This is done once here, and not in each of the forked players.
for _module in ("getpass", "goldchase.generate", "goldchase.rules.fair", "goldchase.standings"):
    import_module(_module)
_LINES_THAT_ACT = {
    str(path): {
        number
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if _STORES_OR_CREATES.search(line)
    }
    for path in Path(goldchase.room.__file__).parent.rglob("*.py")
    if path.name != "encoding.py"
}
"""For each file of the room's code, the lines that write to shared memory or make an object."""


class Trap:
    """Sends this process a signal at the room code's nth step, or on calling a function.

    Others can tell a death before one line from a death before the next only if that line wrote to
    shared memory or called on the system. So a step is the line after each of those. For a stop,
    calls that only look count too, since what they see may change meanwhile. With EVERY_LINE=1 in
    the environment every line is a step, which takes ten times as long.

    A line counts only the first few times that it runs, so that waiting adds no steps.
    """

    def __init__(self, at, number=signal.SIGKILL, armed=False):
        self.at, self.number, self.armed = at, number, armed
        self._runs, self._steps, self._has_acted = Counter(), 0, True
        self._ignored = _PRIVATE | _ONLY_LOOKS if number == signal.SIGKILL else _PRIVATE

    def set(self):
        sys.settrace(self)

    def __call__(self, frame, event, _):
        code = frame.f_code
        if event == "call":
            if code.co_name == self.at:
                self._spring()
            if code.co_filename not in _LINES_THAT_ACT or code.co_name == "_check_descriptors":
                return None
            if not sys.getprofile():
                sys.setprofile(self._note_system_call)
            return self
        if event == "line":
            line = code.co_filename, frame.f_lineno
            if self._has_acted or EVERY_LINE:
                self._runs[line] += 1
                self._steps += self._runs[line] <= 4
                if self._steps == self.at:
                    self._spring()
            self._has_acted = frame.f_lineno in _LINES_THAT_ACT[code.co_filename]
        return self

    def _note_system_call(self, frame, event, function):
        if event in ("c_return", "c_exception") and function.__name__ not in self._ignored:
            module = function.__module__ or type(function.__self__).__module__
            self._has_acted |= module in _SYSTEM

    def _spring(self):
        self.at = None
        os.kill(os.getpid(), self.number)


class PuppetMap(Map):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.notices, self.keys, self.random = [], 0, None

    def drawMap(self):
        pass

    def postNotice(self, text):
        self.notices.append(text)

    def getKey(self):
        view = self.view
        if self.random:
            return self.random.choice("hjklhjklr")
        report = {
            **{name: getattr(view, name) for name in ("number", "carrier", "winner", "round")},
            "players": [player.number for player in view.roster],
            "bots": [player.number for player in view.roster if player.bot],
            "wins": [player.wins for player in view.roster],
            "squares": view.squares,
            "stalled": view.stalled,
            "board": self.board.hex(),
            "notices": self.notices,
            "keys": self.keys,
            "phase": view.match and view.match.phase,
            "deal": view.deal,
        }
        os.write(4, json.dumps(report).encode() + b"\n")
        if 3 not in view.wait([3], None):
            return None
        if not (key := os.read(3, 1).decode()):
            raise EOFError
        self.keys += 1
        if key in (ARM, QUIT_ARMED):
            _trap.set()
        elif key == FRENZY:
            self.random = Random(os.getpid())
        return "Q" if key == QUIT_ARMED else key


def _become(arguments, fds, trap):
    global _trap
    try:
        high = [os.dup2(fd, 200 + index) for index, fd in enumerate(fds)]
        for target, fd in zip((2, 3, 4), high, strict=True):
            os.dup2(fd, target)
        os.closerange(5, 4096)
        os.setpgid(0, 0)
        sys.stdout = sys.stderr = open(2, "w", 1, closefd=False)  # noqa: SIM115
        sys.argv = ["goldchase", f"--renderer={__name__}:PuppetMap", *map(str, arguments)]
        _trap = trap
        if trap and trap.armed:
            trap.set()
        os._exit(cli.main())
    finally:
        os._exit(99)


class Puppet:
    """One player. `seen` is what its Map last reported, and None until it has joined."""

    def __init__(self, *arguments, trap=None):
        (keys, self._keys), (self._reports, reports) = os.pipe(), os.pipe()
        self._errors, errors = os.pipe()
        with warnings.catch_warnings(action="ignore"):  # The test runner has a thread of its own.
            self.pid = os.fork()
        if not self.pid:
            _become(arguments, (errors, keys, reports), trap)
        for fd in (keys, reports, errors):
            os.close(fd)
        self.seen = self.status = None
        self.errors = ""
        self._sent, self._buffer = 0, b""

    def until(self, condition):
        """Wait until `condition(seen)`, and return True; or False if the process ends first."""
        end = time.monotonic() + DEADLINE
        while not (self.seen and condition(self.seen)):
            if self.status is not None:
                return False
            left = end - time.monotonic()
            assert select.select([self._reports], [], [], max(left, 0))[0], f"stuck at {self.seen}"
            self._take(os.read(self._reports, 1 << 16))
        return True

    def expect(self, condition):
        assert self.until(condition), f"it ended with {self.status}: {self.errors}"
        return self.seen

    def joined(self):
        return self.until(lambda _: True)

    def send(self, keys):
        self._sent += len(keys)
        with suppress(BrokenPipeError):
            os.write(self._keys, keys.encode())

    def play(self, keys="."):
        """Press keys, and wait until they have been acted on. False if the process ends."""
        self.send(keys)
        return self.until(lambda seen: seen.keys == self._sent)

    def wait(self):
        self.until(lambda _: False)
        return self.status

    def signal(self, number):
        if self.status is None:
            os.kill(self.pid, number)

    def wait_until_stopped(self):
        eventually(self._is_stopped, "it to stop")

    def progress(self, seconds=0):
        """Whether it has "stopped", or has "reported" or ended and this is yet to be read."""
        if select.select([self._reports], [], [], seconds)[0]:
            return "reported"
        return "stopped" if self._is_stopped() else None

    def _is_stopped(self):
        if not hasattr(os, "waitid"):
            pytest.skip("on macOS this needs Python 3.13")
        news = os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return news and news.si_code == os.CLD_STOPPED

    def kill(self):
        self.signal(signal.SIGKILL)
        return self.wait()

    def quit(self):
        self.signal(signal.SIGTERM)
        self.signal(signal.SIGCONT)
        return self.wait()

    def _take(self, data):
        if data:
            *lines, self._buffer = (self._buffer + data).split(b"\n")
            if lines:
                self.seen = SimpleNamespace(**json.loads(lines[-1]))
                self.seen.board = bytes.fromhex(self.seen.board)
            return
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.errors = os.read(self._errors, 1 << 16).decode()
        for fd in (self._keys, self._reports, self._errors):
            os.close(fd)
