"""Games on real ptys, timed from outside with no emulator in the way."""

import os
import select
import shlex
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random

from goldchase import mapfile
from goldchase.generate import random_map
from tests.support.pty import start_on_pty

BIN = Path(sys.executable).parent


def peak_megabytes(pid: int) -> float | None:
    """A running process's peak resident memory, where /proc tells."""
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return None
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024


class Seat:
    """One process on one pty."""

    def __init__(self, argv: Sequence[object], size: tuple[int, int], cwd: Path) -> None:
        self.process, self.fd, _ = start_on_pty(argv, *size, cwd=cwd)
        self.started = time.perf_counter()  # From the exec: our own fork would pad both sides.

    def send(self, keys: str) -> float:
        """Type, and return when that was."""
        now = time.perf_counter()
        os.write(self.fd, keys.encode())
        return now

    def read(self, seconds: float) -> bytes:
        """The next output; empty if none comes in time, or the process has gone."""
        try:
            return (
                os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], seconds)[0] else b""
            )
        except OSError:
            return b""

    def until(self, text: str = "") -> float:
        """When the output first held `text`."""
        seen = b""
        while not seen or text.encode() not in seen:
            if not (data := self.read(20)):
                raise TimeoutError(f"waited in vain for {text!r} in {seen[-400:]!r}")
            seen += data
        return time.perf_counter()

    def drain(self, quiet: float = 0.0) -> None:
        """Discard output until there has been none for this long."""
        while self.read(quiet):
            pass

    @property
    def megabytes(self) -> float | None:
        return peak_megabytes(self.process.pid)

    def close(self) -> None:
        if self.fd >= 0:
            self.process.send_signal(signal.SIGTERM)
            self.drain(1)
            os.close(self.fd)
            self.fd = -1
            self.process.kill()
            self.process.wait()


class Rig:
    """A scratch folder, a room of its own, and whatever was started in them."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.room = self.folder.name

    def map(self, rows: int, cols: int, gold: int | None = None) -> Path:
        """A generated map, saved as mymap.txt."""
        path = self.folder / "mymap.txt"
        path.write_text(mapfile.text(random_map(rows, cols, Random(rows * cols), gold, "mine")))
        return path

    def start(self, argv: Sequence[object], size: tuple[int, int] = (24, 80)) -> Seat:
        seat = Seat(argv, size, self.folder)
        self._stack.callback(seat.close)
        return seat

    def peer(self, command: str, size: tuple[int, int] = (24, 80)) -> Seat:
        """Start another Gold Chase, on the latest `map`."""
        path = str(self.folder / "mymap.txt")
        return self.start([word.replace("{map}", path) for word in shlex.split(command)], size)

    def launch(self, *arguments: object, size: tuple[int, int] = (24, 80)) -> Seat:
        """Start our game."""
        return self.start([BIN / "goldchase", "--room", self.room, *arguments], size)

    def player(self, *arguments: object, size: tuple[int, int] = (24, 80)) -> Seat:
        """Start our game, and wait for its first frame."""
        seat = self.launch(*arguments, size=size)
        seat.until("quit")
        seat.drain(0.02)
        return seat


@contextmanager
def rig() -> Iterator[Rig]:
    with ExitStack() as stack:
        yield Rig(stack)
