"""What one player may know of a game, beyond the board. Screens and bots both work from this."""

from collections.abc import Callable, Collection, Sequence

from goldchase.board import NOWHERE, ONLY_WALLS, SEATS, Area, Grid
from goldchase.controls import PLAYING, Mode
from goldchase.records import Record
from goldchase.state import NOBODY, SPECTATOR, Match, Notice, Occupant, Options, Setup, State, Who


class Player(Record):
    """A line of the roster or of the standings."""

    number: int
    """1 to 5; in the standings, 0 for somebody who has left."""
    name: str
    bot: bool
    wins: int
    ready: bool = False
    stunned_until: float = 0.0
    finds: int = 0
    steals: int = 0


class Message(str):
    """A notice in its usual words, as `postNotice` gets it, with the facts behind them."""

    notice: Notice

    def __new__(cls, notice: Notice) -> "Message":
        who, whom = (f"Player {p.seat + 1}" if p else "" for p in (notice.who, notice.whom))
        if notice.kind == "event":
            message = super().__new__(cls, notice.text.format(who=who, whom=whom))
        else:
            message = super().__new__(cls, f"{who} says: {notice.text}")
        message.notice = notice
        return message


class View:
    """The game keeps it current, and a Map only reads it. Times are as `time.monotonic` gives."""

    room: str = ""
    options: Options = Options()
    has_gold: bool = True
    """Whether the map hides any."""
    watching: bool = False
    number: int | None = None
    """Our own; None for a spectator."""

    changed: Sequence[int] | None = None
    """In `drawMap`: the squares that differ from the board last drawn; None if any might."""
    squares: Sequence[int] = (NOWHERE,) * SEATS
    """Where players 1 to 5 stand; -1 for those not on the board."""
    next_step: float = 0.0
    """In a match, the time from which we may step again."""

    stamp: int = 0
    """Goes up whenever one of the following changes."""
    roster: Sequence[Player] = ()
    skill: str = "normal"
    """How well the room's bots play."""
    match: Match | None = None
    """None in free play."""
    steal: bool = False
    """Whether stepping on the carrier takes the real gold."""
    round: int = 1
    deal: int = 0
    """Goes up with each new board. Its walls and exits may be new too."""
    exits: Sequence[int] = ()
    """The squares from which the board can be left."""
    gold_left: int = 0
    """Pieces on the board, of both kinds."""
    clue: Area | None = None
    """In a match, where our clues say that the real gold lies."""
    carrier: int | None = None
    """Who has the real gold, if we may know it."""
    winner: int | None = None
    last_winner: Who | None = None
    """The same player as `winner`, in a form that outlasts their leaving. Both are None while a
    round is being played."""
    stalled: bool = False
    """Whether the game is waiting for a stopped player."""
    mode: Mode = PLAYING

    wait: Callable[[Sequence[int], float | None], Collection[int]] | None = None
    """`wait(sources, timeout)` sleeps until one of those file descriptors (on Windows, handles)
    has input, or the game may have changed, or the time is up. It returns the ready sources."""
    objects: Sequence[tuple[str, str]] = ()
    """The kind and the name of each system object that the room uses."""
    report_locks: Callable[[Callable[[str, int], None]], None] | None = None
    """Takes a function to call with "lock" or "unlock" and the shared board's CRC-32. That runs
    under the lock, so it must not block."""

    _token = 0

    def introduce(self, setup: Setup, place: int, token: int) -> None:
        """For the game to call once: whose view this is, and of which room."""
        self.room, self.options, self._token = setup.name, setup.options, token
        self.has_gold, self.exits = setup.layout.gold > 0, tuple(setup.layout.exits)
        self.watching = place == SPECTATOR
        self.number = None if self.watching else place + 1

    def update(self, state: State, board: Sequence[int], cols: int) -> None:
        """For the game to call when more has changed than where the players stand."""
        status = state.status
        own_seat = status.place_of(self._token)
        own = None if own_seat in (NOBODY, SPECTATOR) else status.occupant(own_seat)
        if self.options.random_maps and status.deals != self.deal:
            grid = Grid(bytes(board).translate(ONLY_WALLS), cols)
            self.exits = grid.squares(grid.edge())
        self.stamp += 1
        self.roster = tuple(_player(n, seat) for n, seat in enumerate(status.seats, 1) if seat)
        self.skill, self.match = status.skill, status.match
        self.steal = self.options.steal or status.match is not None
        self.round, self.deal = status.round, status.deals
        self.gold_left = status.fools + (status.gold != NOWHERE)
        self.clue = own.clue if own else None
        known = status.carrier != NOBODY and (self.steal or status.carrier == own_seat)
        self.carrier = status.carrier + 1 if known else None
        self.last_winner = status.winner
        self.winner = status.winner.seat + 1 if status.winner else None

    def update_steps(self, state: State) -> None:
        """For the game to call after any change."""
        self.squares = state.squares
        if self.number:
            self.next_step = state.next_steps[self.number - 1]

    def may_be_real(self, square: int, cols: int) -> bool:
        """False for a piece that a match has ruled out: by our clues, or since gold is carried."""
        if self.match and (self.carrier or self.winner):
            return False
        return self.clue is None or self.clue.holds(square, cols)

    def standings(self) -> list[Player]:
        """Everyone who has played in the match, the best first."""
        absent = [_player(0, occupant) for occupant in self.match.absent] if self.match else []
        return sorted([*self.roster, *absent], key=lambda player: -player.wins)

    def name_of(self, number: int, name: str | None = None) -> str:
        """A player's name, with their number if somebody else has the same one."""
        names = {player.number: player.name for player in self.roster}
        name = name or names.get(number) or f"Player {number}"
        is_shared = any(other != number and names[other] == name for other in names)
        return f"{name} {number}" if is_shared and number else name

    def is_us(self, who: Who | None) -> bool:
        return who is not None and who.token == self._token

    def call(self, who: Who | None) -> str:
        """What to call a player in a sentence: "you", or their name."""
        if who is None:
            return "somebody"
        return "you" if self.is_us(who) else self.name_of(who.seat + 1, who.name)


def _player(number: int, occupant: Occupant) -> Player:
    """The fields of an occupant that `Player` also has are the ones that everybody may see."""
    public = {field: getattr(occupant, field) for field in Player._fields if field != "number"}
    return Player(number, **public)
