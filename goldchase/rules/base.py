"""What a rule is, and the parts that free play and matches share."""

from collections.abc import Callable, Sequence

from goldchase.board import FOOL, NOWHERE, WALL, Direction, neighbour
from goldchase.records import Record
from goldchase.rules.deal import Deal, Dealer
from goldchase.state import (
    EVERYONE,
    NOBODY,
    SPECTATOR,
    Notice,
    Occupant,
    Setup,
    State,
    Who,
    replaced,
)


class Game(Record):
    """All that a rule may look at. Chance and time are handed to it, so it is a pure function."""

    setup: Setup
    state: State
    board: Sequence[int]
    dealer: Dealer
    now: float


class Outcome(Record):
    """What a rule has decided."""

    state: State
    """A rule that changes nothing returns the very state that it was given, so none is written."""
    notices: Sequence[Notice] = ()
    board: bytes | None = None
    """The walls and the fool's gold of a new deal."""
    retry_at: float | None = None
    """For a step that came early: when it will be allowed."""


Rule = Callable[[Game, int], Outcome]
"""A rule that the player in a seat calls on."""
RoomRule = Callable[[Game], Outcome]
"""A rule that needs no seat."""


def step(direction: Direction, game: Game, seat: int) -> Outcome:
    """Take a step, and whatever lies there. A step off the board with the real gold wins."""
    state, status, layout = game.state, game.state.status, game.setup.layout
    start = state.squares[seat]
    square = neighbour(start, direction, layout.rows, layout.cols)
    if square == NOWHERE:
        return _win(state, seat) if status.carrier == seat else Outcome(state)
    if game.board[square] & WALL:
        return Outcome(state)
    state = state.with_square(seat, square)
    notices: Sequence[Notice] = ()
    if game.board[square] & FOOL:
        state = state.with_status(fools=status.fools - 1)
        notices = tell(status.who(seat), "Fool's gold! Keep looking.")
    can_steal = status.match or game.setup.options.steal
    if square == status.gold:
        state = state.with_status(gold=NOWHERE, carrier=seat)
        notices = tell(
            status.who(seat),
            own="You found the real gold! Now get out by an exit.",
            others="{who} has the real gold!" if can_steal else "",
            advice="Catch them.",
        )
    elif can_steal and status.carrier not in (NOBODY, seat):
        carried_at = state.squares[status.carrier]
        # In a match, stepping off the carrier's square steals too. Otherwise two who meet head on
        # would pass through each other whenever the carrier happened to step first.
        if carried_at == square or (status.match and carried_at == start):
            state = state.with_status(carrier=seat)
            notices = tell(
                status.who(seat),
                own="You stole the real gold from {whom}! Run for an exit.",
                others="{who} stole the real gold from {whom}!",
                whom=status.who(status.carrier),
            )
    return Outcome(state, notices)


def _win(state: State, seat: int) -> Outcome:
    winner = state.status.who(seat)
    state = state.with_occupant(seat, wins=state.status.occupant(seat).wins + 1)
    state = state.with_square(seat, NOWHERE).with_status(carrier=NOBODY, winner=winner)
    return Outcome(state, tell(winner, own="You Won!", others="{who} won!"))


def start_round(state: State, deal: Deal, number: int) -> State:
    """Put everyone who has a seat on the board of a new deal."""
    starts = iter(deal.starts)
    squares = tuple(next(starts) if occupant else NOWHERE for occupant in state.status.seats)
    return state._replace(squares=squares).with_status(
        round=number,
        deals=state.status.deals + 1,
        gold=deal.gold,
        fools=deal.board.count(FOOL),
        carrier=NOBODY,
        winner=None,
    )


def sit(state: State, seat: int, occupant: Occupant | None) -> State:
    """Fill or empty a seat. Either way, its marker is not on the board."""
    state = state.with_status(seats=replaced(state.status.seats, seat, occupant))
    return state.with_square(seat, NOWHERE)


def leave(game: Game, seat: int) -> Outcome:
    """Give up a seat, by choice or by dying. A carrier drops the real gold."""
    state = sit(game.state, seat, None)
    if state.status.carrier != seat:
        return Outcome(state)
    state = state.with_status(carrier=NOBODY, gold=game.state.squares[seat])
    leaver = game.state.status.who(seat)
    return Outcome(state, tell(leaver, others="{who} left and dropped the real gold!"))


def tell(
    who: Who, own: str = "", others: str = "", whom: Who | None = None, advice: str = ""
) -> list[Notice]:
    """The notices about what a player did: one for them, and one for everyone else.

    The other players get `advice` after theirs. Spectators do not, since they cannot act on it.
    """
    player, spectators = 1 << who.seat, 1 << SPECTATOR
    rest = EVERYONE & ~player
    texts = {player: own, rest: others}
    if others and advice:
        texts = {player: own, rest & ~spectators: f"{others} {advice}", spectators: others}
    return [Notice(to, text, who, whom) for to, text in texts.items() if text]
