"""What the status line says, and when the clock will next change anything on the screen."""

from math import ceil

from goldchase.board import NOWHERE
from goldchase.records import Record
from goldchase.state import Match
from goldchase.view import View
from goldchase.words import counted

_CELEBRATION_SECONDS, _CELEBRATION_FRAME = 2.0, 0.08
_GO_SECONDS = 1.0


class Situation(Record):
    """What to do now, at length and in short."""

    long: str
    short: str
    colour: str | None = None
    """For an urgent one, the colour of its badge."""


def describe(view: View, now: float) -> Situation:
    if view.stalled:
        return Situation("Waiting for a stopped player", "Waiting", "red")
    if view.match:
        return _in_match(view, view.match, now)
    if view.winner:
        won = f"{_winner(view)} won round {view.round}"
        if view.watching:
            return Situation(won, f"{_winner(view)} won", "gold")
        return Situation(f"{won}. Press r for the next", "r: next round", "gold")
    if not view.exits:
        return Situation("This map has no exit, so nobody can win", "No exit")
    if view.carrier:
        return _chase(view, view.carrier)
    if not view.has_gold:
        return Situation("This map hides no gold, so nobody can win", "No gold")
    return _search(view)


def next_change(view: View, now: float, pointer_until: float) -> float | None:
    """When the screen will be out of date although nothing has happened; None for never."""
    moments = [pointer_until]
    if match := view.match:
        moments += [player.stunned_until for player in view.roster]
        moments += [_next_second(match.starts_at, now), match.starts_at + _GO_SECONDS]
        if match.deadline and not match.is_under_way:
            moments.append(_next_second(match.deadline, now))
        if celebration(view, now) is not None:
            moments.append(now + _CELEBRATION_FRAME)
    return min((moment for moment in moments if moment > now), default=None)


def celebration(view: View, now: float) -> float | None:
    """Gold rains on a round's winner, and on all at a match's end. How far it has got, 0 to 1."""
    match = view.match
    if not match or not (view.is_us(view.last_winner) or match.phase == "over"):
        return None
    progress = (now - match.starts_at - match.story.seconds) / _CELEBRATION_SECONDS
    return progress if progress < 1 else None


def seconds_left(end: float, now: float) -> int:
    return max(ceil(end - now), 1)


def _next_second(end: float, now: float) -> float:
    return end - seconds_left(end, now) + 1


def _in_match(view: View, match: Match, now: float) -> Situation:
    if not match.is_under_way:
        return _before_match(view, match, now)
    if view.winner:
        return Situation(f"{_winner(view)} won round {view.round}", f"{_winner(view)} won", "gold")
    if view.number and view.squares[view.number - 1] == NOWHERE:
        return Situation(f"Round {view.round} is on. You play from the next one", "You play next")
    if now < match.starts_at:
        left = seconds_left(match.starts_at, now)
        return Situation(f"Round {view.round} starts in {left}", f"Starts in {left}", "gold")
    if any(p.number == view.number and p.stunned_until > now for p in view.roster):
        return Situation("You were robbed, and are stunned for a moment", "Stunned!", "red")
    if view.carrier:
        return _chase(view, view.carrier)
    if now < match.starts_at + _GO_SECONDS:
        return Situation("GO! Find the real gold", "GO!", "green")
    if view.clue:
        return Situation(
            f"Round {view.round}: try a $. Clues ruled out each x", "Try a $, not an x"
        )
    return _search(view)


def _before_match(view: View, match: Match, now: float) -> Situation:
    awaited = [player for player in view.roster if not (player.ready or player.bot)]
    left = f"{seconds_left(match.deadline, now)} s" if match.deadline else ""
    if any(player.number == view.number for player in awaited):
        if left:
            return Situation(f"Press r if ready. Starting in {left}", f"r: ready {left}", "gold")
        if match.phase == "over":
            return Situation("Press r for a rematch", "r: rematch", "gold")
        return Situation("Press r when you are ready", "r: ready", "gold")
    names = (
        view.name_of(awaited[0].number) if len(awaited) == 1 else counted(len(awaited), "player")
    )
    if left:
        return Situation(f"Waiting for {names}. Starting in {left}", f"Starting in {left}")
    return Situation(f"Waiting for {names} to be ready", "Waiting")


def _chase(view: View, carrier: int) -> Situation:
    if carrier == view.number:
        return Situation("You carry the real gold: walk out of an exit", "Gold! Get out", "gold")
    name = view.name_of(carrier)
    if view.match and not view.watching:
        return Situation(f"{name} has the real gold: catch the @", "Catch the @", "red")
    return Situation(f"{name} has the real gold", f"{carrier} has it", "gold")


def _search(view: View) -> Situation:
    task = "watching" if view.watching else "find the real gold"
    left = f"{view.gold_left} $ left"
    return Situation(f"Round {view.round}: {task}, {left}", left)


def _winner(view: View) -> str:
    return "You" if view.is_us(view.last_winner) else view.call(view.last_winner)
