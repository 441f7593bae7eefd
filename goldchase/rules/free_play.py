"""Free play: everyone moves as fast as they can type, and the rounds never end."""

from goldchase.board import Direction
from goldchase.rules import base
from goldchase.rules.base import Game, Outcome, tell
from goldchase.state import Occupant, State


def move(direction: Direction, game: Game, seat: int) -> Outcome:
    """Take a step, unless the round is over."""
    if game.state.status.winner:
        return Outcome(game.state)
    return base.step(direction, game, seat)


def ready(game: Game, seat: int) -> Outcome:
    """Start the next round, if this one is over."""
    status = game.state.status
    if not status.winner:
        return Outcome(game.state)
    news = f"started round {status.round + 1}."
    notices = tell(status.who(seat), own=f"You {news}", others=f"{{who}} {news}")
    return next_round(game, game.state)._replace(notices=notices)


def join(newcomer: Occupant, game: Game, seat: int) -> Outcome:
    """Land in the round. A person who comes between rounds starts the next one."""
    status = game.state.status
    state = base.sit(game.state, seat, newcomer)
    if status.round and (not status.winner or newcomer.bot):
        state = state.with_square(seat, game.dealer.drop(game.state, game.board))
        return Outcome(state.with_status(arrivals=status.arrivals + 1))
    news = f"{{who}} joined and started round {status.round + 1}."
    return next_round(game, state)._replace(notices=tell(state.status.who(seat), others=news))


def next_round(game: Game, state: State) -> Outcome:
    deal = game.dealer.deal(state.status.deals + 1)
    return Outcome(base.start_round(state, deal, state.status.round + 1), board=deal.board)
