"""The bytes of a room's segment.

    header | which slot is current | 2 state slots | notice ring | region | exits | 2 boards

A writer may die between any two writes, so nothing that is in force is ever overwritten:

1. New notices go into ring entries that no state counts yet, a new round into the board that is
   not in use, and the new state into the spare slot.
2. One byte is written to make that slot current. This is the commit.
3. The squares on which the two states differ are brought up to date on the board.

A death before 2 leaves no trace. A death after it leaves only 3 undone, and 3 can be repeated.
Everything but the header, the region and the exits is read and written under the room's lock.
"""

import struct
from array import array
from collections.abc import Iterable, Sequence
from mmap import mmap
from zlib import crc32

from goldchase.board import NOWHERE, ONLY_WALLS, SEATS, Mine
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
_PLAY = struct.Struct(f"={SEATS}i4i2I")
_SEAT = struct.Struct(f"=Q{4 * MAX_NAME}s?I")
_COUNTS = struct.Struct(f"={MAX_WATCHERS}QQ{SEATS + 1}Q")
_NOTICE = struct.Struct(f"=B{4 * MAX_MESSAGE + 32}sb{4 * MAX_NAME}s")
_SUM = 4
_SLOT = _SUM + _PLAY.size + SEATS * _SEAT.size + _COUNTS.size

_CURRENT = _HEADER.size
_SLOTS = _CURRENT + 1
_RING = _SLOTS + 2 * _SLOT
_REGION = _RING + (KEPT_NOTICES + 1) * _NOTICE.size


class Damaged(Exception):
    """The segment does not hold what was written to it."""


class OtherVersion(Exception):
    """The segment was made by a release with another layout."""


def size(mine: Mine) -> int:
    """The bytes that a room on this map needs."""
    return _REGION + 4 * (len(mine.region) + len(mine.exits)) + 2 * len(mine.walls)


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
    mine = Mine(rows, cols, walls, gold, squares[:floor], squares[floor:])
    setup = Setup(_text(name), mine, seed, steal)
    if memory[: _HEADER.size] != _header(setup):
        raise Damaged
    return setup


def _header(setup: Setup) -> bytes:
    mine = setup.mine
    sizes = mine.rows, mine.cols, mine.gold, len(mine.region), len(mine.exits)
    fields = MAGIC, VERSION, *sizes, setup.seed, setup.steal, setup.name.encode()
    checksum = crc32(_HEADER.pack(*fields, 0) + mine.walls + _squares(mine))
    return _HEADER.pack(*fields, checksum)


def _squares(mine: Mine) -> bytes:
    return array("I", mine.region).tobytes() + array("I", mine.exits).tobytes()


def _text(field: bytes) -> str:
    return field.rstrip(b"\0").decode(errors="replace")


class Segment:
    """Reads and writes one room's memory."""

    def __init__(self, memory: mmap, setup: Setup) -> None:
        self.memory, self._setup = memory, setup
        self._header = _header(setup)
        self._area = len(setup.mine.walls)
        self._boards = size(setup.mine) - 2 * self._area
        self._company = Company()  # The last one seen and its bytes, since it seldom changes.
        self._company_bytes = _pack_company(self._company)

    def format(self, state: State, board: bytes) -> None:
        """Write everything anew, but for the notices."""
        self.memory[_REGION : self._boards + 2 * self._area] = (
            _squares(self._setup.mine) + 2 * board
        )
        self.memory[_SLOTS:_RING] = 2 * self._pack(state)
        self.memory[:_SLOTS] = self._header + b"\0"

    def read(self) -> State:
        """The state in force."""
        if self.memory[:_CURRENT] != self._header:
            raise Damaged
        return self._read_slot(self.memory[_CURRENT])

    def board_start(self, state: State) -> int:
        """Where in `memory` this state's board begins."""
        return self._boards + state.round % 2 * self._area

    def board(self, state: State) -> bytes:
        """A copy of this state's board."""
        start = self.board_start(state)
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
        start = self.board_start(state)
        self.memory[start : start + self._area] = board
        self._settle(state, (*state.squares, state.gold))

    def commit(self, state: State, moved: Iterable[int]) -> None:
        """Put a state in force, and update the squares that it has `moved` anything to or from."""
        spare = 1 - self.memory[_CURRENT]
        start = _SLOTS + spare * _SLOT
        self.memory[start : start + _SLOT] = self._pack(state)
        self.memory[_CURRENT] = spare
        self._settle(state, moved)

    def repair(self) -> None:
        """Finish the commit of a writer who died."""
        state = self.read()
        try:
            before = self._read_slot(1 - self.memory[_CURRENT])
        except Damaged:
            return  # It died while filling the spare slot, so it had committed nothing.
        self._settle(state, state.moved_since(before))

    def _settle(self, state: State, squares: Iterable[int]) -> None:
        memory, start = self.memory, self.board_start(state)
        for square in squares:
            if square != NOWHERE:
                memory[start + square] = state.bits(square, memory[start + square])

    def _pack(self, state: State) -> bytes:
        if state.company is not self._company:
            self._company, self._company_bytes = state.company, _pack_company(state.company)
        body = _PLAY.pack(*state.squares, *state[2:]) + self._company_bytes
        return crc32(body).to_bytes(_SUM) + body

    def _read_slot(self, slot: int) -> State:
        start = _SLOTS + slot * _SLOT + _SUM
        body = self.memory[start : start + _SLOT - _SUM]
        if self.memory[start - _SUM : start] != crc32(body).to_bytes(_SUM):
            raise Damaged
        if not body.endswith(self._company_bytes):
            self._company_bytes = body[_PLAY.size :]
            self._company = _unpack_company(self._company_bytes)
        play = _PLAY.unpack_from(body)
        return State(self._company, play[:SEATS], *play[SEATS:])


def _entry(number: int) -> int:
    return _RING + number % (KEPT_NOTICES + 1) * _NOTICE.size


def _pack_company(company: Company) -> bytes:
    seats = (seat or Occupant(0, "") for seat in company.seats)
    packed = [_SEAT.pack(token, name.encode(), bot, wins) for token, name, bot, wins in seats]
    watchers: Sequence[int] = (*company.watchers, *[0] * MAX_WATCHERS)[:MAX_WATCHERS]
    return b"".join(packed) + _COUNTS.pack(*watchers, company.posted, *company.mail)


def _unpack_company(data: bytes) -> Company:
    seats = tuple(
        Occupant(token, _text(name), bot, wins) if token else None
        for token, name, bot, wins in _SEAT.iter_unpack(data[: -_COUNTS.size])
    )
    counts = _COUNTS.unpack(data[-_COUNTS.size :])
    watchers = tuple(filter(None, counts[:MAX_WATCHERS]))
    return Company(seats, watchers, counts[MAX_WATCHERS], counts[MAX_WATCHERS + 1 :])
