"""The bytes of a room's shared memory.

    header | which slot is current | 2 state slots | notice ring | set-up | 2 boards

A writer may die between any two writes, so nothing that is in force is ever overwritten:

1. New notices go into ring entries that no state counts yet, a new deal into the board that is
   not in use, and the new state into the spare slot.
2. One byte is written to make that slot current. This is the commit.
3. The squares on which the two states differ are brought up to date on the board.

A death before 2 leaves no trace. A death after it leaves only 3 undone, and 3 can be repeated.

Each slot and each ring entry starts with the length and the CRC-32 of its contents, so one that is
half written or damaged is always noticed.
"""

import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from mmap import mmap
from zlib import crc32

from goldchase.board import NOWHERE, SEATS
from goldchase.room.encoding import SCHEMA, decode, encode
from goldchase.state import MAX_MESSAGE, Notice, Setup, State, Status

MAGIC = b"GoldChas"
VERSION = (2 + SCHEMA) % 2**31
"""Raise the number when this file's format changes. A record's new field changes it by itself."""
KEPT_NOTICES = 127
"""One less than the ring holds, since the entry that is written next cannot be trusted."""

_LABEL = struct.Struct("=8sI")  # The magic and the version, which every release keeps.
_FRAME = struct.Struct("=II")  # A length and a CRC-32. The header has those of the set-up.
_STEPS = struct.Struct(f"={SEATS}i{SEATS}d")  # The start of a slot; the status follows.
_SLOT_SIZE = 8192
_NOTICE_SIZE = 4 * MAX_MESSAGE + 480

_CURRENT = _LABEL.size + _FRAME.size
_SLOTS = _CURRENT + 1
_RING = _SLOTS + 2 * _SLOT_SIZE
_SETUP = _RING + (KEPT_NOTICES + 1) * _NOTICE_SIZE


class Damaged(Exception):
    """The segment does not hold what was written to it."""


class OtherVersion(Exception):
    """The segment was made by a release with another format."""


def create(allocate: Callable[[int], mmap], setup: Setup) -> "Segment":
    """A new room's segment, in memory of the size that it asks `allocate` for."""
    encoded = encode(setup)
    segment = Segment(allocate(_SETUP + len(encoded) + 2 * len(setup.layout.walls)), setup, encoded)
    segment.rewrite(State(), setup.layout.walls)
    return segment


def attach(memory: mmap) -> "Segment":
    """A running room's segment. The memory may be longer than was asked for."""
    if len(memory) < _LABEL.size or memory[: len(MAGIC)] != MAGIC:
        raise Damaged
    if memory[: _LABEL.size] != _LABEL.pack(MAGIC, VERSION):
        raise OtherVersion
    if len(memory) < _SETUP:
        raise Damaged
    length, checksum = _FRAME.unpack_from(memory, _LABEL.size)
    encoded = memory[_SETUP : _SETUP + length]
    if not encoded or crc32(encoded) != checksum:
        raise Damaged
    setup: Setup = decode(encoded)
    if len(memory) < _SETUP + length + 2 * len(setup.layout.walls):
        raise Damaged
    return Segment(memory, setup, encoded)


class Segment:
    """Reads and writes one room's memory."""

    def __init__(self, memory: mmap, setup: Setup, encoded_setup: bytes) -> None:
        self._memory, self.setup = memory, setup
        self._header = _LABEL.pack(MAGIC, VERSION) + _frame_of(encoded_setup)
        self._area = len(setup.layout.walls)
        self._boards = _SETUP + len(encoded_setup)
        # The latest state and its bytes, so that a plain step need not encode or decode the status.
        self._state, self._contents, self._status = State(), b"", b""

    def rewrite(self, state: State, board: bytes) -> None:
        """Write everything anew, but for the notices."""
        self._memory[_SETUP : self._boards + 2 * self._area] = encode(self.setup) + 2 * board
        self._remember(state)
        for slot in (0, 1):
            self._write(_SLOTS + slot * _SLOT_SIZE, _SLOT_SIZE, self._contents)
        self._memory[:_SLOTS] = self._header + b"\0"

    def read(self) -> State:
        """The state in force. It checks what it reads, so it alone does not need the lock.

        Parts of the state that have not changed are the same objects as before.
        """
        current = self._memory[_CURRENT]
        if current > 1 or self._memory[:_CURRENT] != self._header:
            raise Damaged
        contents = self._read(_SLOTS + current * _SLOT_SIZE, _SLOT_SIZE)
        if contents == self._contents:
            return self._state
        status = contents[_STEPS.size :]
        known_status = self._state.status if status == self._status else None
        self._state = _decode_state(contents, known_status)
        self._contents, self._status = contents, status
        return self._state

    def board(self, state: State) -> bytes:
        """A copy of this state's board."""
        start = self._board_start(state)
        return self._memory[start : start + self._area]

    def notices(self, start: int, stop: int) -> list[Notice]:
        """Those of the notices with these numbers that the ring still holds."""
        found = []
        for number in range(max(start, stop - KEPT_NOTICES), stop):
            with suppress(Damaged):
                found.append(decode(self._read(_ring_entry(number), _NOTICE_SIZE)))
        return found

    def post(self, state: State, notice: Notice) -> State:
        """Store one notice, and return the state that publishes it once committed."""
        status = state.status
        self._write(_ring_entry(status.posted), _NOTICE_SIZE, encode(notice))
        counts = (count + (notice.to >> place & 1) for place, count in enumerate(status.posted_to))
        return state.with_status(posted=status.posted + 1, posted_to=tuple(counts))

    def store_deal(self, state: State, board: bytes) -> None:
        """Store the board for a state that has a new deal, before that is committed."""
        start = self._board_start(state)
        self._memory[start : start + self._area] = board
        squares = (*state.squares, state.status.gold)
        self.update_board(state, [square for square in squares if square != NOWHERE])

    def commit(self, state: State) -> None:
        """Put a state in force. `update_board` must follow."""
        self._remember(state)
        spare = 1 - self._memory[_CURRENT]
        self._write(_SLOTS + spare * _SLOT_SIZE, _SLOT_SIZE, self._contents)
        self._memory[_CURRENT] = spare

    def update_board(self, state: State, squares: Iterable[int]) -> None:
        """Make these squares of the shared board agree with a state."""
        memory, start = self._memory, self._board_start(state)
        for square in squares:
            memory[start + square] = state.bits(square, memory[start + square])

    def repair(self) -> None:
        """Finish the commit of a writer who died."""
        state = self.read()
        spare = 1 - self._memory[_CURRENT]
        try:
            before = _decode_state(self._read(_SLOTS + spare * _SLOT_SIZE, _SLOT_SIZE))
        except Damaged:
            return  # It died while filling the spare slot, so it had committed nothing.
        self.update_board(state, state.moved_since(before))

    def _remember(self, state: State) -> None:
        if state.status is not self._state.status or not self._status:
            self._status = encode(state.status)
        self._state = state
        self._contents = _STEPS.pack(*state.squares, *state.next_steps) + self._status

    def _board_start(self, state: State) -> int:
        return self._boards + state.status.deals % 2 * self._area

    def _write(self, start: int, size: int, contents: bytes) -> None:
        framed = _frame_of(contents) + contents
        if len(framed) > size:
            raise OverflowError(f"{len(framed)} bytes do not fit the segment's {size}")
        self._memory[start : start + len(framed)] = framed

    def _read(self, start: int, size: int) -> bytes:
        length, checksum = _FRAME.unpack_from(self._memory, start)
        if 0 < length <= size - _FRAME.size:
            contents = self._memory[start + _FRAME.size : start + _FRAME.size + length]
            if crc32(contents) == checksum:
                return contents
        raise Damaged


def _frame_of(contents: bytes) -> bytes:
    return _FRAME.pack(len(contents), crc32(contents))


def _ring_entry(number: int) -> int:
    return _RING + number % (KEPT_NOTICES + 1) * _NOTICE_SIZE


def _decode_state(contents: bytes, known_status: Status | None = None) -> State:
    numbers = _STEPS.unpack_from(contents)
    return State(known_status or decode(contents[_STEPS.size :]), numbers[:SEATS], numbers[SEATS:])
