"""The rules of Gold Chase, as pure functions from a `Game` to an `Outcome`.

Each rule that differs between free play and a match is passed on from here to `free_play` or to
`match`, whichever the room is in. `base` has what those two share.
"""

from goldchase.board import SEATS, Direction
from goldchase.errors import Refused
from goldchase.rules import base, free_play, match
from goldchase.rules.base import Game, Outcome, RoomRule, Rule
from goldchase.state import EVERYONE, MAX_SPECTATORS, NOBODY, SPECTATOR, Notice, Occupant

__all__ = ["Game", "Outcome", "RoomRule", "Rule"]


def move(direction: Direction, game: Game, seat: int) -> Outcome:
    """Take a step."""
    if game.state.status.match:
        return match.move(direction, game, seat)
    return free_play.move(direction, game, seat)


def ready(game: Game, seat: int) -> Outcome:
    """Ask for the next round of free play, or for the match to start."""
    if game.state.status.match:
        return match.ready(game, seat)
    return free_play.ready(game, seat)


def say(to_seat: int | None, text: str, game: Game, seat: int) -> Outcome:
    """Send a message to one seat, or with None to everyone."""
    speaker, others = game.state.status.who(seat), EVERYONE & ~(1 << seat)
    if to_seat is None:
        return Outcome(game.state, [Notice(others, text, speaker, kind="public message")])
    message = Notice(others & 1 << to_seat, text, speaker, kind="private message")
    return Outcome(game.state, [message])


def set_skill(skill: str, game: Game, seat: int) -> Outcome:
    """Choose how well the room's bots play."""
    return Outcome(game.state.with_status(skill=skill))


def join(newcomer: Occupant, game: Game) -> Outcome:
    """Take the lowest free seat."""
    status = game.state.status
    if None not in status.seats:
        raise Refused(
            f"room {game.setup.name!r} is full ({SEATS} players); wait for a seat, "
            "look on with --watch, or start another game with --room NAME"
        )
    if status.match:
        return match.join(newcomer, game, status.seats.index(None))
    return free_play.join(newcomer, game, status.seats.index(None))


def leave(game: Game, seat: int) -> Outcome:
    """Give up a seat, by choice or by dying."""
    if game.state.status.match:
        return match.leave(game, seat)
    return base.leave(game, seat)


def remove_bot(game: Game) -> Outcome:
    """Free a bot's seat: one without the real gold, if possible."""
    status = game.state.status
    if not status.bot_seats:
        return Outcome(game.state)
    return leave(game, max(status.bot_seats, key=lambda seat: (seat != status.carrier, seat)))


def make_way(game: Game) -> Outcome:
    """In a full room, free a bot's seat for a person."""
    return Outcome(game.state) if None in game.state.status.seats else remove_bot(game)


def watch(token: int, game: Game) -> Outcome:
    """Join the spectators."""
    spectators = game.state.status.spectators
    if len(spectators) == MAX_SPECTATORS:
        raise Refused(f"room {game.setup.name!r} has {MAX_SPECTATORS} spectators; try again later")
    return Outcome(game.state.with_status(spectators=(*spectators, token)))


def depart(token: int, game: Game) -> Outcome:
    """Take a player or a spectator out of the room, if they are still in it."""
    status = game.state.status
    place = status.place_of(token)
    if place not in (SPECTATOR, NOBODY):
        return leave(game, place)
    spectators = tuple(other for other in status.spectators if other != token)
    return Outcome(game.state.with_status(spectators=spectators))
