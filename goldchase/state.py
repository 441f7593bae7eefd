"""What a room knows. All of it is immutable: a rule makes a new `State` from the old."""

from typing import NamedTuple

from goldchase.board import FOOL, GOLD, NOWHERE, SEATS, WALL, Layout

NOBODY = -1
GALLERY = SEATS
"""Stands in for a seat number where spectators are meant."""
MAX_WATCHERS = 10
MAX_NAME = 16
MAX_MESSAGE = 200

_SEATS = tuple(range(SEATS))


class Setup(NamedTuple):
    """What is fixed when a room starts."""

    name: str
    layout: Layout
    seed: int
    steal: bool


class Occupant(NamedTuple):
    """Whoever has a seat."""

    token: int
    """Names this one stay in this one seat; it is never used again."""
    name: str
    bot: bool = False
    wins: int = 0


class Company(NamedTuple):
    """Who is in the room, and how much they have been told."""

    seats: tuple[Occupant | None, ...] = (None,) * SEATS
    watchers: tuple[int, ...] = ()
    """The spectators' tokens."""
    posted: int = 0
    """How many notices the room has had."""
    mail: tuple[int, ...] = (0,) * (SEATS + 1)
    """How many of them were for each seat, and for the gallery."""

    @property
    def tokens(self) -> list[int]:
        return [seat.token for seat in self.seats if seat] + list(self.watchers)

    @property
    def has_person(self) -> bool:
        return any(seat and not seat.bot for seat in self.seats)

    @property
    def bots(self) -> list[int]:
        return [index for index, seat in enumerate(self.seats) if seat and seat.bot]

    def place_of(self, token: int) -> int:
        """A seat, GALLERY or NOBODY."""
        for index, seat in enumerate(self.seats):
            if seat and seat.token == token:
                return index
        return GALLERY if token in self.watchers else NOBODY


class State(NamedTuple):
    """The truth about a game. The board adds only the walls and where the fool's gold lies."""

    squares: tuple[int, ...] = (NOWHERE,) * SEATS
    """Where each seat's player stands. A plain step changes nothing else."""
    company: Company = Company()
    gold: int = NOWHERE
    """Where the real gold lies."""
    carrier: int = NOBODY
    winner: int = NOBODY
    """Somebody from the end of one round to the start of the next."""
    fools: int = 0
    """Pieces of fool's gold left."""
    round: int = 0
    arrivals: int = 0
    """Players so far, which makes each one's drop a different draw from the seed."""
    knocks: int = 0
    """Tries at joining. See `Room.knock`."""

    def with_squares(self, squares: tuple[int, ...]) -> "State":
        """As `_replace` would, but quick enough for the path of every move."""
        return tuple.__new__(State, (squares,) + self[1:])  # noqa: RUF005

    def moved_since(self, old: "State") -> list[int]:
        """The squares that a player or the real gold has left or entered."""
        squares = [] if old.gold == self.gold else [old.gold, self.gold]
        for seat in _SEATS:
            if old.squares[seat] != self.squares[seat]:
                squares += old.squares[seat], self.squares[seat]
        while NOWHERE in squares:
            squares.remove(NOWHERE)
        return squares

    def bits(self, square: int, old_bits: int) -> int:
        """What the board must hold at a square. Nobody stands on fool's gold: it is taken."""
        bits = GOLD if square == self.gold else 0
        if square not in self.squares:
            return bits | old_bits & (WALL | FOOL)
        for seat in _SEATS:
            if self.squares[seat] == square:
                bits |= 1 << seat
        return bits


class Notice(NamedTuple):
    """Something to tell some of the room."""

    to: int
    """A bit for each seat addressed, and one for the gallery."""
    text: str
    speaker: int = NOBODY
    """The seat that said it, if it is a chat message."""
    name: str = ""


EVERYONE = (1 << SEATS + 1) - 1
