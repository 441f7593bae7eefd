"""Matches: one pace for all, clues, a chase, and a number of wins to reach.

A match goes through four phases:

    lobby --> round --> result --> round --> ... --> over --> round (the rematch)

The lobby and the standings at the end ("over") both last until the people are ready. A round
begins with a countdown, which is only a time before which nobody may step. Whatever happens
without a key is done by `tick`, which any process in the room applies once `Match.deadline` has
passed. So no process is the host, and any of them may die.
"""

from goldchase.board import DOWN, LEFT, NOWHERE, RIGHT, SEATS, UP, Area, Direction, bearing
from goldchase.rules import base, free_play
from goldchase.rules.base import Game, Outcome, tell
from goldchase.state import EVERYONE, NOBODY, Match, Notice, Occupant, State, Status, Story

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# All in seconds.
STEP = 1 / 12
CARRIER_STEP = STEP / 0.6
STUN = 2.0
COUNTDOWN = 3.0
RESULT = 3.5
"""How long a round's result is shown."""
READY_WAIT = 15.0
"""How long the first person to be ready waits for the others."""
IDLE_WAIT = 10.0
"""How long a newcomer waits for a round in which nobody moves."""

_LATENESS = 0.02
"""A step that is at most this late counts as on time, so a slower machine loses no ground."""
_REMEMBERED = 10
"""How many of those who have left keep their wins."""
_CLUES = {UP: "further up", DOWN: "further down", LEFT: "to the left", RIGHT: "to the right"}


def open_lobby(game: Game, seat: int) -> Outcome:
    """Turn free play into a match, on a map where that can be won."""
    status, layout = game.state.status, game.setup.layout
    if status.match or not layout.can_be_won:
        return Outcome(game.state)
    # The lobby's board is empty. It counts as a deal, since that is how a new board is announced.
    lobby = State(_without_scores(status)).with_status(
        match=Match(),
        round=0,
        deals=status.deals + 1,
        gold=NOWHERE,
        fools=0,
        carrier=NOBODY,
        winner=None,
    )
    notices = tell(
        status.who(seat),
        own="You called a match. Press r when you are ready.",
        others="{who} called a match.",
        advice="Press r when you are ready.",
    )
    return Outcome(lobby, notices, layout.walls)


def close_lobby(game: Game, seat: int) -> Outcome:
    """Go back to free play, unless a match is under way."""
    status = game.state.status
    if not status.match or status.match.is_under_way:
        return Outcome(game.state)
    state = State(_without_scores(status)._replace(match=None, round=0))
    news = "went back to free play."
    notices = tell(status.who(seat), own=f"You {news}", others=f"{{who}} {news}")
    return free_play.next_round(game, state)._replace(notices=notices)


def set_wins(wins: int, game: Game, seat: int) -> Outcome:
    """Choose how many wins take the next match."""
    match = game.state.status.match
    if not match or match.is_under_way:
        return Outcome(game.state)
    return Outcome(_with_match(game.state, wins_needed=wins))


def ready(game: Game, seat: int) -> Outcome:
    """Say that you are ready. The match starts when every person is."""
    status = game.state.status
    if _match(game.state).is_under_way or status.occupant(seat).ready:
        return Outcome(game.state)
    return Outcome(_schedule_start(game.state.with_occupant(seat, ready=True), game.now))


def tick(game: Game) -> Outcome:
    """If the deadline has passed, start a match, or the next round, or a stalled round anew."""
    state, status = game.state, game.state.status
    match = status.match
    if not match or match.deadline is None or game.now < match.deadline:
        return Outcome(state)
    if not any(status.seats):
        return Outcome(_with_match(state, deadline=None))
    if not match.is_under_way:
        state = State(_without_scores(status)._replace(match=Match(match.wins_needed)))
        return _start_round(game, state, 1, game.now + COUNTDOWN)
    if match.phase == "result":
        return _start_round(game, state, status.round + 1, game.now + COUNTDOWN)
    if (deadline := _idle_deadline(state)) is None or game.now < deadline:
        return Outcome(_with_match(state, deadline=deadline))
    return _start_round(game, state, status.round, game.now + COUNTDOWN)


def move(direction: Direction, game: Game, seat: int) -> Outcome:
    """Take a step, if its time has come."""
    before, due = game.state.status, game.state.next_steps[seat]
    if _match(game.state).phase != "round" or game.state.squares[seat] == NOWHERE:
        return Outcome(game.state)
    if game.now < due:
        return Outcome(game.state, retry_at=due)
    outcome = base.step(direction, game, seat)
    if outcome.state is game.state:  # A step into a wall costs no time.
        return outcome
    after = outcome.state.status
    if after.winner:
        return _end_round(game, outcome, seat)
    taken_at = due if game.now - due <= _LATENESS else game.now
    next_step = taken_at + (CARRIER_STEP if after.carrier == seat else STEP)
    state = outcome.state.with_next_step(seat, next_step)
    # The change in the status tells what the step has found.
    if after.gold != before.gold:
        state = _note_find(state, seat)
    elif after.carrier != before.carrier:
        state = _note_steal(state, seat, before.carrier, game.now)
    elif after.fools != before.fools:
        return _give_clue(game, state, seat)
    return Outcome(state, outcome.notices)


def join(newcomer: Occupant, game: Game, seat: int) -> Outcome:
    """Take a seat, with the wins that you left behind, and play from the next round."""
    match = _match(game.state)
    absent = list(match.absent)
    for earlier in absent:
        if (earlier.name, earlier.bot) == (newcomer.name, newcomer.bot):
            absent.remove(earlier)
            newcomer = newcomer._replace(
                wins=earlier.wins, finds=earlier.finds, steals=earlier.steals
            )
            break
    state = _with_match(base.sit(game.state, seat, newcomer), absent=tuple(absent))
    if match.phase == "round" and match.starts_at - game.now > COUNTDOWN / 2:
        # The countdown has only just begun, so deal again with the newcomer in.
        return _start_round(game, state, state.status.round, match.starts_at)
    return Outcome(_reschedule(state, game.now))


def leave(game: Game, seat: int) -> Outcome:
    """Give up a seat. The wins are kept for whoever comes back under the same name."""
    match, leaver = _match(game.state), game.state.status.occupant(seat)
    outcome = base.leave(game, seat)
    state = outcome.state
    if leaver.wins or leaver.finds or leaver.steals:
        leaver = leaver._replace(clue=None)  # Every Map may see who is absent.
        absent = sorted((leaver, *match.absent), key=lambda occupant: -occupant.wins)
        state = _with_match(state, absent=tuple(absent[:_REMEMBERED]))
    if state.status.gold != game.state.status.gold:  # Everyone saw where it fell.
        row, col = divmod(state.status.gold, game.setup.layout.cols)
        state = _with_everyone(state, clue=Area(row, row, col, col))
    return outcome._replace(state=_reschedule(state, game.now))


def _start_round(game: Game, state: State, number: int, starts_at: float) -> Outcome:
    """Deal a round, and reset all that lasts for only one."""
    status = _with_everyone(state, clue=None, stunned_until=0.0).status
    deal = game.dealer.deal(status.deals + 1, fair_to=SEATS - status.seats.count(None))
    state = base.start_round(State(status, next_steps=(starts_at,) * SEATS), deal, number)
    state = _with_match(state, phase="round", deadline=None, starts_at=starts_at, story=Story())
    return Outcome(
        state, [Notice(EVERYONE, f"Round {number} is dealt. Find the real gold!")], deal.board
    )


def _end_round(game: Game, won: Outcome, seat: int) -> Outcome:
    match, status = _match(won.state), won.state.status
    story = match.story._replace(exit=game.state.squares[seat], seconds=game.now - match.starts_at)
    if status.occupant(seat).wins < match.wins_needed:
        state = _with_match(won.state, phase="result", deadline=game.now + RESULT, story=story)
        return Outcome(state, won.notices)
    notices = tell(
        status.who(seat),
        own="You take the match! Press r for a rematch.",
        others="{who} takes the match!",
        advice="Press r for a rematch.",
    )
    state = _with_match(won.state, phase="over", deadline=None, story=story)
    return Outcome(state, [*won.notices, *notices])


def _give_clue(game: Game, state: State, seat: int) -> Outcome:
    """Tell the finder of fool's gold which way the real gold lies, and narrow down their area."""
    status, layout = state.status, game.setup.layout
    if status.gold == NOWHERE:  # Somebody carries it, and everyone can see them.
        return Outcome(state)
    square = state.squares[seat]
    way = bearing(square, status.gold, layout.cols)
    known = status.occupant(seat).clue or Area(0, layout.rows - 1, 0, layout.cols - 1)
    clue = known.beyond(square, way, layout.cols)
    words = f"Fool's gold! The real gold lies {_CLUES[way]}."
    return Outcome(state.with_occupant(seat, clue=clue), tell(status.who(seat), words))


def _note_find(state: State, seat: int) -> State:
    story = _match(state).story
    if story.finder:  # It is gold that a leaver dropped.
        return state
    state = state.with_occupant(seat, finds=state.status.occupant(seat).finds + 1)
    return _with_match(state, story=story._replace(finder=state.status.who(seat)))


def _note_steal(state: State, thief: int, victim: int, now: float) -> State:
    status, story = state.status, _match(state).story
    story = story._replace(
        robbed=status.who(victim), robbed_at=state.squares[victim], steals=story.steals + 1
    )
    state = state.with_occupant(thief, steals=status.occupant(thief).steals + 1)
    return _with_match(_stun(state, victim, now + STUN), story=story)


def _stun(state: State, seat: int, until: float) -> State:
    """The next step's time is what stops the player; `stunned_until` is for the screens."""
    return state.with_next_step(seat, until).with_occupant(seat, stunned_until=until)


def _reschedule(state: State, now: float) -> State:
    """Set the deadline anew, after somebody has joined or left."""
    match = _match(state)
    if match.phase == "round":
        return _with_match(state, deadline=_idle_deadline(state))
    return state if match.phase == "result" else _schedule_start(state, now)


def _schedule_start(state: State, now: float) -> State:
    """Start now if every person is ready, and after a while if some are."""
    readiness = [person.ready for person in state.status.people]
    if not any(readiness):
        return _with_match(state, deadline=None)
    if all(readiness):
        return _with_match(state, deadline=now)
    return _with_match(state, deadline=_match(state).deadline or now + READY_WAIT)


def _idle_deadline(state: State) -> float | None:
    """When to deal again, unless somebody steps first; None if nobody is waiting to play."""
    playing = [seat for seat, square in enumerate(state.squares) if square != NOWHERE]
    if len(playing) == SEATS - state.status.seats.count(None):
        return None
    if not playing:
        return 0.0  # At once.
    return max(state.next_steps[seat] for seat in playing) + IDLE_WAIT


def _without_scores(status: Status) -> Status:
    """The same players, as they were when they joined: not ready, and with no wins."""
    seats = (old and Occupant(old.token, old.name, old.bot) for old in status.seats)
    return status._replace(seats=tuple(seats))


def _with_everyone(state: State, **changes: "Any") -> State:
    seats = (occupant and occupant._replace(**changes) for occupant in state.status.seats)
    return state.with_status(seats=tuple(seats))


def _match(state: State) -> Match:
    assert state.status.match
    return state.status.match


def _with_match(state: State, **changes: "Any") -> State:
    return state.with_status(match=_match(state)._replace(**changes))
