"""The bytes of a room's segment.

    header | which slot is current | 2 state slots | notice ring | region | exits | 2 boards

A writer may die between any two writes, so nothing that is in force is ever overwritten:

1. New notices go into ring entries that no state counts yet, a new round into the board that is
   not in use, and the new state into the spare slot.
2. One byte is written to make that slot current. This is the commit.
3. The squares on which the two states differ are brought up to date on the board.

A death before 2 leaves no trace. A death after it leaves only 3 undone, and 3 can be repeated.

A slot holds the players' squares twice over, then the rest of the state behind its CRC-32. So a
torn or damaged slot is always known, yet a plain step, which changes only squares, sums nothing.
"""

import struct
from array import array
from collections.abc import Iterable
from mmap import mmap
from zlib import crc32

from goldchase.board import NOWHERE, ONLY_WALLS, SEATS, Layout
from goldchase.state import (
    MAX_MESSAGE,
    MAX_NAME,
    MAX_WATCHERS,
    Company,
    Notice,
    Occupant,
    Setup,
    State,
)

MAGIC, VERSION = b"GoldChas", 1
MAX_ROOM_NAME = 64
KEPT_NOTICES = 127
"""One less than the ring holds: the entry that is written next cannot be trusted."""

_LABEL = struct.Struct("=8sI")  # The one part that every version keeps.
_HEADER = struct.Struct(f"{_LABEL.format}5IQ?{4 * MAX_ROOM_NAME}sI")
_SQUARES = struct.Struct(f"={SEATS}i")
_FACTS = struct.Struct("=4i3I")
_SEAT = struct.Struct(f"=Q{4 * MAX_NAME}s?I")
_COUNTS = struct.Struct(f"={MAX_WATCHERS}QQ{SEATS + 1}Q")
_NOTICE = struct.Struct(f"=B{4 * MAX_MESSAGE + 32}sb{4 * MAX_NAME}s")
_SUM = 4
_REST = _SUM + _FACTS.size + SEATS * _SEAT.size + _COUNTS.size
_SLOT = 2 * _SQUARES.size + _REST

_CURRENT = _HEADER.size
_SLOTS = _CURRENT + 1
_RING = _SLOTS + 2 * _SLOT
_REGION = _RING + (KEPT_NOTICES + 1) * _NOTICE.size


class Damaged(Exception):
    """The segment does not hold what was written to it."""


class OtherVersion(Exception):
    """The segment was made by a release with another layout."""


def size(layout: Layout) -> int:
    """The bytes that a room on this map needs."""
    return _REGION + 4 * (len(layout.region) + len(layout.exits)) + 2 * len(layout.walls)


def read_setup(memory: mmap) -> Setup:
    """What a room was started with. The segment may be longer than `size`."""
    if len(memory) < _LABEL.size or _LABEL.unpack_from(memory)[0] != MAGIC:
        raise Damaged
    if _LABEL.unpack_from(memory)[1] != VERSION:
        raise OtherVersion
    if len(memory) < _REGION:
        raise Damaged
    _, _, rows, cols, gold, floor, exits, seed, steal, name, _ = _HEADER.unpack_from(memory)
    boards = _REGION + 4 * (floor + exits)
    if boards + 2 * rows * cols > len(memory):
        raise Damaged
    squares = array("I", memory[_REGION:boards])
    walls = memory[boards : boards + rows * cols].translate(ONLY_WALLS)
    layout = Layout(rows, cols, walls, gold, squares[:floor], squares[floor:])
    setup = Setup(_text(name), layout, seed, steal)
    if memory[: _HEADER.size] != _header(setup):
        raise Damaged
    return setup


def _header(setup: Setup) -> bytes:
    layout = setup.layout
    sizes = layout.rows, layout.cols, layout.gold, len(layout.region), len(layout.exits)
    fields = MAGIC, VERSION, *sizes, setup.seed, setup.steal, setup.name.encode()
    checksum = crc32(_HEADER.pack(*fields, 0) + layout.walls + _squares(layout))
    return _HEADER.pack(*fields, checksum)


def _squares(layout: Layout) -> bytes:
    return array("I", layout.region).tobytes() + array("I", layout.exits).tobytes()


def _text(field: bytes) -> str:
    return field.rstrip(b"\0").decode(errors="replace")


class Segment:
    """Reads and writes one room's memory."""

    def __init__(self, memory: mmap, setup: Setup) -> None:
        self.memory, self._setup = memory, setup
        self._header = _header(setup)
        self._area = len(setup.layout.walls)
        self._end = size(setup.layout)
        self._boards = self._end - 2 * self._area, self._end - self._area
        self._known = State()  # The last state read or written, and its slot.
        self._slot = _pack(self._known)

    def format(self, state: State, board: bytes) -> None:
        """Write everything anew, but for the notices."""
        self.memory[_REGION : self._end] = _squares(self._setup.layout) + 2 * board
        self.memory[_SLOTS:_RING] = 2 * _pack(state)
        self.memory[:_SLOTS] = self._header + b"\0"

    def read(self) -> State:
        """The state in force. It checks what it reads, so it alone does not need the lock."""
        top = self.memory[:_RING]
        if not top.startswith(self._header):
            raise Damaged
        start = _SLOTS + top[_CURRENT] * _SLOT
        slot = top[start : start + _SLOT]
        if slot != self._slot:
            squares = slot[: _SQUARES.size]
            if slot == 2 * squares + self._slot[-_REST:]:
                self._known = self._known.with_squares(_SQUARES.unpack(squares))
            else:
                self._known = _unpack(slot)
            self._slot = slot
        return self._known

    def board(self, state: State) -> bytes:
        """A copy of this state's board."""
        start = self._boards[state.round % 2]
        return self.memory[start : start + self._area]

    def notices(self, start: int, stop: int) -> list[Notice]:
        """Those of the notices with these numbers that the ring still holds."""
        numbers = range(max(start, stop - KEPT_NOTICES), stop)
        entries = (_NOTICE.unpack_from(self.memory, _entry(number)) for number in numbers)
        return [Notice(to, _text(text), seat, _text(name)) for to, text, seat, name in entries]

    def post(self, state: State, notice: Notice) -> State:
        """Store one notice, and return the state that publishes it once committed."""
        company = state.company
        fields = notice.to, notice.text.encode(), notice.speaker, notice.name.encode()
        _NOTICE.pack_into(self.memory, _entry(company.posted), *fields)
        mail = tuple(count + (notice.to >> place & 1) for place, count in enumerate(company.mail))
        return state._replace(company=company._replace(posted=company.posted + 1, mail=mail))

    def lay(self, state: State, board: bytes) -> None:
        """Store the board for a state that starts a round, before it is committed."""
        start = self._boards[state.round % 2]
        self.memory[start : start + self._area] = board
        self._settle(state, (*state.squares, state.gold))

    def commit(self, state: State, moved: Iterable[int]) -> None:
        """Put a state in force, and update the squares that it has `moved` anything to or from."""
        if state[1:] == self._known[1:]:
            slot = 2 * _SQUARES.pack(*state.squares) + self._slot[-_REST:]
        else:
            slot = _pack(state)
        self._known, self._slot = state, slot
        spare = 1 - self.memory[_CURRENT]
        start = _SLOTS + spare * _SLOT
        self.memory[start : start + _SLOT] = slot
        self.memory[_CURRENT] = spare
        self._settle(state, moved)

    def repair(self) -> None:
        """Finish the commit of a writer who died."""
        state = self.read()
        start = _SLOTS + (1 - self.memory[_CURRENT]) * _SLOT
        try:
            before = _unpack(self.memory[start : start + _SLOT])
        except Damaged:
            return  # It died while filling the spare slot, so it had committed nothing.
        self._settle(state, state.moved_since(before))

    def _settle(self, state: State, squares: Iterable[int]) -> None:
        memory, start = self.memory, self._boards[state.round % 2]
        for square in squares:
            if square != NOWHERE:
                memory[start + square] = state.bits(square, memory[start + square])


def _entry(number: int) -> int:
    return _RING + number % (KEPT_NOTICES + 1) * _NOTICE.size


def _pack(state: State) -> bytes:
    company = state.company
    seats = (seat or Occupant(0, "") for seat in company.seats)
    watchers = (*company.watchers, *[0] * MAX_WATCHERS)[:MAX_WATCHERS]
    rest = (
        _FACTS.pack(*state[2:])
        + b"".join(_SEAT.pack(token, name.encode(), bot, wins) for token, name, bot, wins in seats)
        + _COUNTS.pack(*watchers, company.posted, *company.mail)
    )
    return 2 * _SQUARES.pack(*state.squares) + crc32(rest).to_bytes(_SUM) + rest


def _unpack(slot: bytes) -> State:
    squares, rest = slot[: _SQUARES.size], slot[_SUM - _REST :]
    if len(slot) != _SLOT or slot != 2 * squares + crc32(rest).to_bytes(_SUM) + rest:
        raise Damaged
    seats = tuple(
        Occupant(token, _text(name), bot, wins) if token else None
        for token, name, bot, wins in _SEAT.iter_unpack(rest[_FACTS.size : -_COUNTS.size])
    )
    counts = _COUNTS.unpack(rest[-_COUNTS.size :])
    watchers = tuple(filter(None, counts[:MAX_WATCHERS]))
    company = Company(seats, watchers, counts[MAX_WATCHERS], counts[MAX_WATCHERS + 1 :])
    return State(_SQUARES.unpack(squares), company, *_FACTS.unpack_from(rest))
