"""What a room knows. All of it is immutable: a rule makes a new `State` from the old.

A field that is added to a record here is shared with the other players without more work, as long
as it holds numbers, text, None, tuples or another of these records. Times are seconds on the
machine's monotonic clock.
"""

from goldchase.board import FOOL, GOLD, NOWHERE, SEATS, WALL, Area, Layout
from goldchase.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypeVar

    T = TypeVar("T")

NOBODY = -1
SPECTATOR = SEATS
"""Stands in for a seat number where a spectator is meant."""
EVERYONE = (1 << SEATS + 1) - 1
"""The bits that address a notice to every seat and to the spectators."""

MAX_SPECTATORS = 10
MAX_ROOM_NAME = 64
MAX_NAME = 16
MAX_MESSAGE = 200
SKILLS = ("easy", "normal", "hard")


class Options(Record):
    """The choices that are made for a room by whoever starts it. Every Map may see them."""

    steal: bool = False
    """Whether the real gold can be stolen in free play. In a match it always can."""
    random_maps: bool = False
    """Whether each round of a match has a new map, of the same size as the first."""


class Setup(Record):
    """What is fixed when a room starts."""

    name: str
    layout: Layout
    seed: int
    options: Options = Options()


class Occupant(Record):
    """Whoever has a seat."""

    token: int
    """Identifies one process for as long as it is in the room. It is never used again."""
    name: str
    bot: bool = False
    wins: int = 0

    # The rest is used only in a match.
    ready: bool = False
    clue: Area | None = None
    """The part of the board in which this player knows the real gold to lie."""
    stunned_until: float = 0.0
    finds: int = 0
    """How often in this match they were first to the real gold."""
    steals: int = 0


class Who(Record):
    """Refers to a player in a way that stays true after they have left."""

    seat: int
    token: int
    name: str


class Story(Record):
    """What has happened in a round of a match, to be told when it ends."""

    finder: Who | None = None
    robbed: Who | None = None
    """Who was last to have the real gold stolen from them."""
    robbed_at: int = NOWHERE
    steals: int = 0
    exit: int = NOWHERE
    """The square by which the winner left."""
    seconds: float = 0.0


class Match(Record):
    """How far a match has got. `rules.match` describes the phases."""

    wins_needed: int = 5
    phase: "Literal['lobby', 'round', 'result', 'over']" = "lobby"
    deadline: float | None = None
    """When the match goes on without anybody pressing a key."""
    starts_at: float = 0.0
    """When the countdown to the latest round ends."""
    story: Story = Story()
    absent: tuple[Occupant, ...] = ()
    """Those who have left. They stay in the standings, and may come back."""

    @property
    def is_under_way(self) -> bool:
        return self.phase in ("round", "result")


class Status(Record):
    """All of the state that a plain step leaves alone."""

    seats: tuple[Occupant | None, ...] = (None,) * SEATS
    spectators: tuple[int, ...] = ()
    """Their tokens."""
    skill: str = "normal"
    """How well the room's bots play."""
    match: Match | None = None
    """None in free play."""

    round: int = 0
    deals: int = 0
    """How many boards have been dealt. Unlike `round`, it never starts again from 1."""
    gold: int = NOWHERE
    """The square on which the real gold lies."""
    fools: int = 0
    """How many pieces of fool's gold are left."""
    carrier: int = NOBODY
    winner: Who | None = None
    """Who won the last round; None while a round is being played."""
    arrivals: int = 0
    """How many players have joined in mid-round. It gives each a different draw from the seed."""

    join_attempts: int = 0
    """Counted only so that an attempt changes the status; see `Room.announce_join`."""
    posted: int = 0
    """How many notices the room has had."""
    posted_to: tuple[int, ...] = (0,) * (SEATS + 1)
    """How many of them were for each seat, and for the spectators."""

    @property
    def tokens(self) -> list[int]:
        return [occupant.token for occupant in self.seats if occupant] + list(self.spectators)

    @property
    def people(self) -> list[Occupant]:
        return [occupant for occupant in self.seats if occupant and not occupant.bot]

    @property
    def bot_seats(self) -> list[int]:
        return [seat for seat, occupant in enumerate(self.seats) if occupant and occupant.bot]

    def occupant(self, seat: int) -> Occupant:
        """Whoever has a seat that is known to be taken."""
        occupant = self.seats[seat]
        assert occupant
        return occupant

    def who(self, seat: int) -> Who:
        return Who(seat, self.occupant(seat).token, self.occupant(seat).name)

    def place_of(self, token: int) -> int:
        """A seat, SPECTATOR or NOBODY."""
        for seat, occupant in enumerate(self.seats):
            if occupant and occupant.token == token:
                return seat
        return SPECTATOR if token in self.spectators else NOBODY


class State(Record):
    """The whole game, apart from the walls and the fool's gold, which only the board holds."""

    status: Status = Status()
    squares: tuple[int, ...] = (NOWHERE,) * SEATS
    """Where each seat's player stands."""
    next_steps: tuple[float, ...] = (0.0,) * SEATS
    """In a match, the time from which each seat's player may step again."""

    def with_status(self, **changes: "Any") -> "State":
        return self._replace(status=self.status._replace(**changes))

    def with_occupant(self, seat: int, **changes: "Any") -> "State":
        occupant = self.status.occupant(seat)._replace(**changes)
        return self.with_status(seats=replaced(self.status.seats, seat, occupant))

    def with_square(self, seat: int, square: int) -> "State":
        return State(self.status, replaced(self.squares, seat, square), self.next_steps)

    def with_next_step(self, seat: int, time: float) -> "State":
        return State(self.status, self.squares, replaced(self.next_steps, seat, time))

    def moved_since(self, old: "State") -> list[int]:
        """The squares that a player or the real gold has left or entered."""
        squares = []
        if old.status.gold != self.status.gold:
            squares += [old.status.gold, self.status.gold]
        for seat, square in enumerate(self.squares):
            if square != old.squares[seat]:
                squares += [old.squares[seat], square]
        return [square for square in squares if square != NOWHERE]

    def bits(self, square: int, old_bits: int) -> int:
        """What the board must hold at a square. A player who stands on fool's gold has taken it."""
        bits = GOLD if square == self.status.gold else 0
        if square not in self.squares:
            return bits | old_bits & (WALL | FOOL)
        for seat, stands_on in enumerate(self.squares):
            if stands_on == square:
                bits |= 1 << seat
        return bits


class Notice(Record):
    """Something to tell some of the room."""

    to: int
    """A bit for each seat addressed, and one for the spectators."""
    text: str
    """In an event, `{who}` and `{whom}` stand for those players. Each Map has its way to say it."""
    who: Who | None = None
    whom: Who | None = None
    kind: "Literal['event', 'public message', 'private message']" = "event"
    deal: int = 0
    """`Status.deals` when it was posted, which tells the round that it belongs to."""


def replaced(items: "tuple[T, ...]", index: int, item: "T") -> "tuple[T, ...]":
    """A copy of `items` with one of them replaced."""
    return (*items[:index], item, *items[index + 1 :])
