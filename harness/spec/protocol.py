"""What a game's TestMap sends: records on fd 4, and lines on the events descriptor."""

import re
import struct
import zlib
from collections import deque
from typing import NamedTuple

HEAD = struct.Struct("=ii")
UNKNOWN = "-"
KEPT = 1000  # of each kind of event, so that a flood takes bounded memory
LONGEST_LINE = 1 << 16


class Record(NamedTuple):
    draws: int
    notices: int
    board: bytes


class Object(NamedTuple):
    """Something that outlives a process: a `shm`, `sem`, `mq` or `file`."""

    kind: str
    name: str


def checksum(board: bytes) -> str:
    return zlib.crc32(board).to_bytes(4).hex()


class Events:
    """What one process has reported so far."""

    def __init__(self) -> None:
        self.offers: set[str] = set()
        self.objects: set[Object] = set()
        self.notices: deque[str] = deque(maxlen=KEPT)
        self.notice_under_lock: str | None = None
        self.spare_unlocks = 0
        self.locks = 0
        self.held: str | None = None  # the checksum when the semaphore was taken
        self.released: str | None = None  # the checksum when it was last given back
        self.relocking = False  # waiting for the semaphore while holding it
        self.guarded: str | None = None
        self.lacks: set[str] = set()  # what the system refused it: mq, shm, sem or fork
        self.unguarded = False  # the board changed without the lock before the Map was made
        self.shows_a_copy = False  # its Map's board is not in the shared memory
        self.no_lock = ""  # something that it took as a lock, which keeps nobody out
        self.redrawn = 0  # waits for a key in which it drew a change to the board unprompted
        self.stale = 0  # records before which a player moved after the last drawMap
        self.crash_site: list[str] = []  # "FILE:LINE, in FUNCTION", innermost first
        self._changes: deque[tuple[str, str]] = deque(maxlen=KEPT)
        self._locks_accounted = 0
        self._partial = b""

    def feed(self, data: bytes) -> None:
        whole, _, partial = (self._partial + data).rpartition(b"\n")
        self._partial = partial[:LONGEST_LINE]
        for line in whole.decode("utf-8", "replace").split("\n"):
            word, _, rest = line.partition(" ")
            if word == "lock":
                self.held = rest
                self.locks += 1
            elif word == "unlock":
                if self.held is None:
                    self.spare_unlocks += 1
                elif self.held != rest:
                    self._changes.append((self.held, rest))
                self.held, self.released, self.relocking = None, rest, False
            else:
                self._note(word, rest)

    def _note(self, word: str, rest: str) -> None:
        if word == "relock":
            self.relocking = True
        elif word == "notice":
            text = re.sub(r"\\([\\n])", lambda found: found[1].replace("n", "\n"), rest)
            self.notices.append(text)
            if self.held is not None:
                self.notice_under_lock = text
        elif word == "object":
            kind, _, name = rest.partition(" ")
            if kind in {"shm", "sem", "mq", "file"} and len(self.objects) < KEPT:
                self.objects.add(Object(kind, name))
        elif word == "short" and rest in {"mq", "shm", "sem", "fork"}:
            self.lacks.add(rest)
        elif word == "guarded":
            self.guarded = rest
        elif word == "no-lock":
            self.no_lock = rest
        elif word == "unguarded":
            self.unguarded = True
        elif word == "copy":
            self.shows_a_copy = True
        elif word == "redrawn":
            self.redrawn += 1
        elif word == "stale":
            self.stale += 1
        elif word == "crash" and len(self.crash_site) < KEPT:
            self.crash_site.append(rest)
        elif word == "offers":
            self.offers = set(rest.split())

    @property
    def has_locked(self) -> bool:
        """Whether it has held the semaphore since the changes were last forgotten."""
        return self.locks > self._locks_accounted or self.held is not None

    def forget_changes(self) -> None:
        self._changes.clear()
        self.released = None
        self._locks_accounted = self.locks
        if self.held is not None:
            self.held = UNKNOWN

    def account_for(self, before: str, after: str) -> bool:
        """Whether the changes made under the semaphore since the last call lead from one checksum
        to the other. If not, the board also changed outside it."""
        if self.shows_a_copy:  # Its checksums say nothing, so taking the semaphore has to do.
            is_guarded = self.has_locked or before == after
            self.forget_changes()
            return is_guarded
        changes = list(self._changes)
        if self.held is not None:
            changes.append((self.held, after))
        self.forget_changes()
        for taken, given in changes:
            if UNKNOWN not in (before, taken) and taken != before:
                return False
            before = given
        return before in (after, UNKNOWN)
