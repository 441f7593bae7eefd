"""A driver written to the TestMap protocol alone."""

import os
import struct
import subprocess
import sys
from typing import NamedTuple

from tests.support.rooms import DEADLINE

if sys.platform == "win32":
    from tests.support.windows_pipes import pipe, readable, start
else:
    from tests.support.posix_pipes import pipe, readable, start

GOLDCHASE = [sys.executable, "-m", "goldchase"]


class Record(NamedTuple):
    draws: int
    notices: int
    board: bytes


class Driver:
    """Runs the game with `--renderer test`. `last` is the latest record."""

    def __init__(self, *arguments, cwd=None, env=None):
        (keys, self.keys), (self.records, records), (self._events, events) = pipe(), pipe(), pipe()
        self.process = start(
            ["--renderer", "test", *map(str, arguments)],
            (keys, records, events),
            stderr=subprocess.PIPE,
            text=True,
            cwd=cwd,
            env=os.environ | {"GOLDCHASE_EVENTS": "5"} | (env or {}),
        )
        for fd in (keys, records, events):
            os.close(fd)
        self._told = b""

    def handshake(self):
        """Read the constructor's record and the first getKey's. False if the game wrote nothing."""
        if not (size := self.read(8)):
            return False
        self.rows, self.cols = struct.unpack("=II", size)
        self.first_board = self.read(self.rows * self.cols)
        self.last = self.record()
        return True

    def read(self, count):
        data = b""
        while len(data) < count:
            assert readable(self.records, DEADLINE), "no answer"
            if not (more := os.read(self.records, count - len(data))):
                assert not data, "a record was cut short"
                break
            data += more
        return data

    def record(self):
        data = self.read(8 + self.rows * self.cols)
        self._take_events()
        return Record(*struct.unpack("=II", data[:8]), data[8:]) if data else None

    def press(self, keys="."):
        """Returns how many draws and notices the keys brought."""
        before = self.last
        for byte in keys.encode() if isinstance(keys, str) else keys:
            os.write(self.keys, bytes([byte]))
            self.last = self.record()
        return self.last.draws - before.draws, self.last.notices - before.notices

    @property
    def events(self):
        return self._told.decode().splitlines()

    @property
    def notices(self):
        return [line[7:] for line in self.events if line.startswith("notice ")]

    def wait(self):
        """Returns the exit status and what went to stderr."""
        errors = self.process.communicate(timeout=DEADLINE)[1]
        return self.process.returncode, errors

    def close(self):
        for fd in (self.keys, self.records, self._events):
            os.close(fd)
        try:
            self.process.wait(DEADLINE)
        finally:
            self.process.kill()
            self.process.stderr.close()

    def _take_events(self):
        while readable(self._events, 0) and (data := os.read(self._events, 9999)):
            self._told += data
