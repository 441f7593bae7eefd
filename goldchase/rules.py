"""The rules of Gold Chase, as functions from a game to the next state and its notices."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from goldchase.board import FOOL, NOWHERE, SEATS, WALL, Direction, neighbour
from goldchase.deal import deal, drop
from goldchase.errors import Refused
from goldchase.state import (
    EVERYONE,
    GALLERY,
    MAX_WATCHERS,
    NOBODY,
    Notice,
    Occupant,
    Setup,
    State,
)

T = TypeVar("T")


class Game(NamedTuple):
    """All that a rule may look at."""

    setup: Setup
    state: State
    board: Sequence[int]


Outcome = tuple[State, Sequence[Notice]]
Rule = Callable[[Game, int], Outcome]
"""A rule, as one seat's player calls on it."""


def move(direction: Direction, game: Game, seat: int) -> Outcome:
    """Take a step, and whatever lies there."""
    setup, state, board = game
    if state.winner != NOBODY:
        return state, ()
    square = neighbour(state.squares[seat], direction, setup.layout.rows, setup.layout.cols)
    if square == NOWHERE:
        return _win(state, seat) if state.carrier == seat else (state, ())
    if board[square] & WALL:
        return state, ()
    state = state.with_squares(_put(state.squares, seat, square))
    if board[square] & FOOL:
        return state._replace(fools=state.fools - 1), _tell(seat, "Fool's gold! Keep looking.")
    if square == state.gold:
        return state._replace(gold=NOWHERE, carrier=seat), _tell(
            seat,
            "You found the real gold! Now get out by an exit.",
            f"Player {seat + 1} has the real gold! Catch them." if setup.steal else "",
        )
    victim = state.carrier
    if setup.steal and victim not in (NOBODY, seat) and state.squares[victim] == square:
        return state._replace(carrier=seat), _tell(
            seat,
            f"You stole the real gold from Player {victim + 1}! Run for an exit.",
            f"Player {seat + 1} stole the real gold from Player {victim + 1}!",
        )
    return state, ()


def _win(state: State, seat: int) -> Outcome:
    winner = state.company.seats[seat]
    assert winner
    state = _seat(state, seat, winner._replace(wins=winner.wins + 1), NOWHERE)
    state = state._replace(carrier=NOBODY, winner=seat)
    return state, _tell(seat, "You Won!", f"Player {seat + 1} won!")


def restart(game: Game, seat: int) -> Outcome:
    """Start the next round, if this one is over."""
    if game.state.winner == NOBODY:
        return game.state, ()
    state = _next_round(game.setup, game.state)
    news = f"started round {state.round}."
    return state, _tell(seat, f"You {news}", f"Player {seat + 1} {news}")


def _next_round(setup: Setup, state: State) -> State:
    dealt = deal(setup, state.round + 1)
    starts = iter(dealt.starts)
    return state._replace(
        squares=tuple(next(starts) if seat else NOWHERE for seat in state.company.seats),
        gold=dealt.gold,
        winner=NOBODY,
        fools=max(setup.layout.gold - 1, 0),
        round=state.round + 1,
    )


def say(to: int, text: str, game: Game, seat: int) -> Outcome:
    """Send a message to those whose bits are in `to`."""
    speaker = game.state.company.seats[seat]
    assert speaker
    message = Notice(to & ~(1 << seat), f"Player {seat + 1} says: {text}", seat, speaker.name)
    return game.state, [message]


def join(newcomer: Occupant, game: Game) -> Outcome:
    """Take the lowest free seat. A person who comes between rounds starts the next one."""
    setup, state, board = game
    if None not in state.company.seats:
        raise Refused(
            f"room {setup.name!r} is full ({SEATS} players); wait for a seat, "
            "look on with --watch, or start another game with --room NAME"
        )
    seat = state.company.seats.index(None)
    if state.round and (state.winner == NOBODY or newcomer.bot):
        square = drop(setup, state, board)
        return _seat(state, seat, newcomer, square)._replace(arrivals=state.arrivals + 1), ()
    state = _next_round(setup, _seat(state, seat, newcomer, NOWHERE))
    return state, _tell(seat, "", f"Player {seat + 1} joined and started round {state.round}.")


def make_way(game: Game) -> Outcome:
    """In a full room, free a bot's seat for a person: one without the gold, if possible."""
    state = game.state
    if None in state.company.seats or not state.company.bots:
        return state, ()
    return leave(game, max(state.company.bots, key=lambda seat: (seat != state.carrier, seat)))


def leave(game: Game, seat: int) -> Outcome:
    """Give up a seat, by choice or by dying."""
    state = _seat(game.state, seat, None, NOWHERE)
    if state.carrier != seat:
        return state, ()
    state = state._replace(carrier=NOBODY, gold=game.state.squares[seat])
    return state, _tell(seat, "", f"Player {seat + 1} left and dropped the real gold!")


def watch(token: int, game: Game) -> Outcome:
    """Join the spectators."""
    company = game.state.company
    if len(company.watchers) == MAX_WATCHERS:
        raise Refused(f"room {game.setup.name!r} has {MAX_WATCHERS} spectators; try again later")
    return game.state._replace(company=company._replace(watchers=(*company.watchers, token))), ()


def depart(token: int, game: Game) -> Outcome:
    """Take a player or a spectator out of the room, if they are still in it."""
    company = game.state.company
    place = company.place_of(token)
    if place not in (GALLERY, NOBODY):
        return leave(game, place)
    watchers = tuple(watcher for watcher in company.watchers if watcher != token)
    return game.state._replace(company=company._replace(watchers=watchers)), ()


def _seat(state: State, seat: int, occupant: Occupant | None, square: int) -> State:
    company = state.company._replace(seats=_put(state.company.seats, seat, occupant))
    return state._replace(company=company, squares=_put(state.squares, seat, square))


def _put(items: tuple[T, ...], index: int, item: T) -> tuple[T, ...]:
    return items[:index] + (item,) + items[index + 1 :]  # noqa: RUF005 (quicker)


def _tell(seat: int, own: str, others: str = "") -> list[Notice]:
    notices = Notice(1 << seat, own), Notice(EVERYONE & ~(1 << seat), others)
    return [notice for notice in notices if notice.text]
