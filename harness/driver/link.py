"""The pipes to one player's process. Every read has a deadline and a size."""

import fcntl
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from harness.driver import clock
from harness.driver.host import Child
from harness.spec.board import LONGEST_SIDE, Layout
from harness.spec.failure import Crash, Failure, Hang
from harness.spec.protocol import HEAD, Events, Record

FIRST_LOOK = 0.005  # seconds that a player may take before the harness looks at why
LATER_LOOKS = 0.05
PIPE_SIZE = 1 << 16
KEYS_PER_DRAIN = 200  # the events of this many keys fit in a pipe
LAST_WORDS = 3  # keys that a game may ask for on its way out
GROWTH = range(1 << 24)  # what a counter may gain from one record to the next
MEMORY_HINT = "Look for a loop that allocates or writes without end, or a size that was never set."

# Given a link and what it is expected to do, this yields a Hang once waiting is useless.
LookRound = Callable[["Link", str], Iterator[Hang | None]]


class Link:
    """One process. `start` is given the descriptors that are to be its 3, 4 and 5."""

    def __init__(
        self, start: Callable[[Sequence[int]], Child], name: str, watch: LookRound
    ) -> None:
        self.name = name
        self.last = Record(0, 0, b"")
        self._watch = watch
        self._events = Events()
        self._asked = 0
        self._record_size = 0
        (their_keys, self._keys), (self._records, their_records) = os.pipe(), os.pipe()
        self._event_fd, their_events = os.pipe()
        self._open = {self._keys, self._records, self._event_fd}
        os.set_blocking(self._keys, False)
        self._event_poll = select.poll()
        self._event_poll.register(self._event_fd, select.POLLIN)
        self._poll = select.poll()
        self._poll.register(self._records, select.POLLIN)
        theirs = their_keys, their_records, their_events
        try:
            self.child = start(theirs)
        except BaseException:
            self.close()
            raise
        finally:
            for fd in theirs:
                os.close(fd)

    @property
    def events(self) -> Events:
        """All that the process has reported up to now."""
        self.drain()
        return self._events

    def drain(self) -> None:
        if self._event_fd in self._open and self._event_poll.poll(0):
            self._events.feed(os.read(self._event_fd, PIPE_SIZE))

    def failure(self, what: str, kind: type[Failure] = Failure, hint: str = "") -> Failure:
        return kind(f"{self.name} {what}.", output=self.child.output(), hint=hint)

    def greeting(self) -> tuple[int, int] | None:
        """The rows and columns of the game's Map, or None if it ends without making one."""
        head = self._read(HEAD.size, "make its Map")
        if head is None:
            return None
        rows, cols = HEAD.unpack(head)
        if not (0 < rows <= LONGEST_SIDE and 0 < cols <= LONGEST_SIDE):
            raise self.failure(f"sent an absurd size, {rows} rows by {cols} columns ({head!r})")
        return rows, cols

    def handshake(self, layout: Layout) -> bytes | None:
        """The constructor's board, or None if the game ends without making a Map."""
        if (size := self.greeting()) is None:
            return None
        rows, cols = size
        if size != (layout.rows, layout.cols):
            raise self.failure(
                f"made a Map of {rows} rows by {cols} columns "
                f"from a map of {layout.rows} by {layout.cols}"
            )
        self._record_size = HEAD.size + rows * cols
        if sys.platform == "linux" and self._record_size > PIPE_SIZE:
            with suppress(OSError):  # only a matter of speed
                fcntl.fcntl(self._records, fcntl.F_SETPIPE_SZ, self._record_size)
        board = self._read(rows * cols, "send its first board")
        if board is None:
            raise self.failure("ended between its board's size and the board")
        return board

    def send(self, keys: bytes) -> None:
        # A game that has ended, or reads nothing, is found out by the read that follows.
        if self._keys in self._open:
            try:
                os.write(self._keys, keys)
            except (BrokenPipeError, BlockingIOError):
                return

    def receive(self, *, alone: bool = True) -> Record | None:
        """The next record, or None once the game has ended. If `alone`, nothing may follow it."""
        data = self._read(self._record_size, "ask for a key", alone=alone)
        if data is None:
            return None
        draws, notices = HEAD.unpack_from(data)
        last = self.last
        if draws - last.draws not in GROWTH or notices - last.notices not in GROWTH:
            raise self.failure(
                f"sent garbage: its counts of draws and notices went from {last.draws} and "
                f"{last.notices} to {draws} and {notices}"
            )
        self._asked += 1
        if self._asked % KEYS_PER_DRAIN == 0:
            self.drain()
        self.last = Record(draws, notices, data[HEAD.size :])
        return self.last

    def ask(self, key: bytes) -> Record | None:
        self.send(key)
        return self.receive()

    def lingers(self) -> bool:
        """Whether the game plays on. A last record looks like any other, so only keys can tell."""
        for _ in range(LAST_WORDS):
            self.send(b".")
            if self.receive(alone=False) is None:
                return False
        return True

    def has_stopped(self) -> bool:
        """Whether the game has ended by itself. Ask only while no key is unanswered."""
        return bool(self._poll.poll(0)) or self.child.ended()

    def gone(self) -> bool:
        """Whether the process has ended. What it writes is discarded, so that it cannot block."""
        self.drain()
        if self._poll.poll(0):
            os.read(self._records, PIPE_SIZE)
        return self.child.ended()

    def await_end(self, after: str, by_signal: int = 0) -> None:
        """Wait for the process to end. Dying of any signal but `by_signal` is a crash."""
        watch = self._watch(self, f"exit after {after}")
        pauses = clock.pauses(FIRST_LOOK, LATER_LOOKS)
        while not self.gone() and not self.child.wait(next(pauses)):
            if (hang := next(watch)) and not self.gone():
                raise hang
        if self.child.status == -by_signal:
            return
        if excess := self.child.excess():
            raise self.failure(excess, hint=MEMORY_HINT)
        if crash := self.child.crash():
            places = ", called from ".join(self.events.crash_site)
            failure = self.failure(f"{crash} at {places}" if places else crash, Crash)
            # SIGKILL more often comes from the machine, or from its keeper, than from the game.
            failure.doubtful = self.child.status == -signal.SIGKILL
            raise failure

    def _read(self, size: int, goal: str, *, alone: bool = False) -> bytes | None:
        """This many bytes, or None if the game ends first. If `alone`, no more may follow them."""
        most = size + 1 if alone else size
        data = os.read(self._records, most) if self._poll.poll(FIRST_LOOK * 1000) else b""
        return data if len(data) == size else self._read_on(data, size, most, goal)

    def _read_on(self, data: bytes, size: int, most: int, goal: str) -> bytes | None:
        """Wait for the rest of what has not come at once, and watch the room meanwhile."""
        watch, pause, last_look = self._watch(self, goal), FIRST_LOOK, time.monotonic()
        while len(data) < size:
            if self._poll.poll(pause * 1000):
                if not (chunk := os.read(self._records, most - len(data))):
                    break
                data += chunk
                if len(data) >= size or time.monotonic() - last_look < pause:
                    continue
            elif self.child.ended() and not self._poll.poll(0):
                break  # Something that it forked still has the pipe open.
            if (hang := next(watch)) and not self._poll.poll(0) and not self.child.ended():
                hang.message += f" It sent {len(data)} of {size} bytes." if data else ""
                raise hang
            pause, last_look = min(2 * pause, LATER_LOOKS), time.monotonic()
        if len(data) == size:
            return data
        if len(data) > size:
            raise self.failure("floods fd 4: it wrote more than one record for one key")
        self.await_end("closing fd 4")
        if data:
            raise self.failure(
                f"sent garbage: it ended {len(data)} bytes into {size} ({data[:20]!r})"
            )
        return None

    def close_keys(self) -> None:
        if self._keys in self._open:
            self._open.remove(self._keys)
            os.close(self._keys)

    def close(self) -> None:
        self.drain()
        while self._open:
            os.close(self._open.pop())
