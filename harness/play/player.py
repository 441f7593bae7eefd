"""One seat at the table: what a check can have a player do. The referee judges each thing."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from harness.play.referee import departures, keyboard
from harness.play.referee.core import Referee, Seat
from harness.spec.board import ANY_GOLD, DIRECTIONS, GOLD, find
from harness.spec.failure import Blocked, Failure, WonEarly
from harness.spec.protocol import Record
from harness.spec.rules import Rule
from harness.spec.text import count

DETOURS = 8  # how often a route is planned again after a step that went wrong


class NoSuchNotice(Failure, IndexError):
    """A check has asked for a notice that the game never posted."""


class Notices(list[str]):
    """A list in which a missing item is the game's fault, and not a mistake in the check."""

    def __getitem__(self, index: Any) -> Any:
        try:
            return super().__getitem__(index)
        except IndexError:
            raise NoSuchNotice(f"The player has had {count(len(self), 'notice')}.") from None


class Player:
    def __init__(self, referee: Referee, seat: Seat) -> None:
        self.number, self.link, self.seat = seat.number, seat.link, seat
        self._referee, self._model = referee, referee.model

    # ---- what the player last saw ----

    @property
    def board(self) -> bytes:
        return self.link.last.board

    @property
    def draws(self) -> int:
        return self.link.last.draws

    @property
    def notices(self) -> int:
        return self.link.last.notices

    @property
    def texts(self) -> list[str] | None:
        """The notices' words, or None if the game does not report them."""
        events = self.link.events
        return Notices(events.notices) if "notices" in events.offers else None

    @property
    def square(self) -> int:
        if self.number not in self._model.squares:
            raise ValueError(f"player {self.number} has left the board")
        return self._model.squares[self.number]

    @property
    def playing(self) -> bool:
        return self.seat in self._referee.seats

    # ---- keys ----

    def press(self, keys: str) -> None:
        """Press each key, and judge the board and counters that follow it."""
        for key in keys:
            if not self.playing:
                raise Failure(f"Player {self.number} cannot press {key!r}: their game has ended.")
            if key == "Q":
                self.quit()
            else:
                keyboard.press(self._referee, self.seat, self._model.plan(self.number, key))

    def look(self) -> None:
        """Press a key that does nothing, to see what the others have done."""
        self.press(".")

    def peek(self, key: str = ".") -> Record | None:
        """Press a key without judging what follows. Returns None if the game has ended."""
        return self._referee.peek(self.seat, key=key)

    def type(self, text: str) -> None:
        """Type keys that should leave the board alone."""
        keyboard.type_text(self._referee, self.seat, text)

    def say(self, text: str, to: Player | None = None, *, rule: Rule | None = None) -> None:
        """Send a message to one player, or to all. If that breaks the game, it breaks `rule`."""
        typed = f"m{to.number}{text}\n" if to else f"b{text}\n"
        if to and not self._referee.strict:
            typed += str(to.number)  # Some games ask who it is for only after the text.
        keyboard.type_text(self._referee, self.seat, typed, rule)
        self._model.due.update({to.number} if to else self._model.seated - {self.number})

    # ---- steering ----

    def walk_to(self, goals: Collection[int] | int, *, avoid: int = ANY_GOLD) -> None:
        """Go to the nearest of these squares, around players and the `avoid` kinds of gold."""
        if not self.reaches([goals] if isinstance(goals, int) else goals, avoid=avoid):
            raise self.no_way()

    def reaches(self, goals: Collection[int], *, avoid: int = ANY_GOLD) -> bool:
        """Like `walk_to`, but returns whether there was a way."""
        for _ in range(DETOURS):
            if self.square in goals or (route := self._route(goals, avoid)) is None:
                break
            for key in route:
                move = self._model.plan(self.number, key)
                keyboard.press(self._referee, self.seat, move)
                if self.square != move.target:  # A fault has led it astray, so plan again.
                    break
        return self.square in goals

    def _route(self, goals: Collection[int], avoid: int) -> str | None:
        """The way round players and gold if there is one. Failing that, the way over fool's gold,
        and then over players too."""
        model, start, closed = self._model, self.square, self.closed_ways()
        others = [square for number, square in model.squares.items() if number != self.number]
        route = model.layout.route(start, goals, others + find(model.board, avoid), closed)
        if route is None:
            real = find(model.board, avoid & GOLD)
            route = model.layout.route(start, goals, others + real, closed)
            if route is None and Rule.SHARING not in self._referee.noted:
                route = model.layout.route(start, goals, real, closed)
        return route

    def closed_ways(self) -> dict[tuple[int, str], Failure]:
        """Each square and key that has gone wrong before for a player like this one."""
        closed = self._referee.workarounds.closed_on(self._model.layout)
        is_creator = self.number == self._model.creator
        return {
            (square, key): fault
            for (by_creator, square, key), fault in closed.items()
            if by_creator == is_creator and square is not None
        }

    def no_way(self, goal: str = "any of the squares that the check asks for") -> Blocked:
        """Why the player cannot get to the goal: a fault if there is one, or else the deal."""
        fault = next(iter(self.closed_ways().values()), self._referee.fault_on_the_board())
        if fault:
            return Blocked.by(fault)
        return Blocked(f"Player {self.number} found no way to {goal}.")

    def step_aside(self, avoiding: Collection[int] = ()) -> None:
        """Walk to the nearest empty square that is none of these."""
        board, layout = self._model.board, self._model.layout
        beside = {layout.beside(self.square, key) for key in DIRECTIONS}
        near = {s for s in beside if s is not None and not board[s] and s not in avoiding}
        if not self.reaches(near):
            self.walk_to({s for s in layout.floor() if not board[s]} - {*avoiding, self.square})

    def fetch(self, gold: int = GOLD) -> None:
        """Pick up the nearest piece of GOLD or of FOOL's gold."""
        if gold == GOLD and self._model.carrier == self.number:
            return
        if not self.reaches(set(self._model.hidden(gold)), avoid=ANY_GOLD & ~gold):
            raise self.no_way("the real gold" if gold == GOLD else "any fool's gold")

    def leave(self, keys: str = "hjkl") -> None:
        """Go to the nearest exit in one of these directions, and try to step off the board."""
        model, closed = self._model, self.closed_ways()
        exits = {s: key for key in keys for s in model.layout.exits(key) if (s, key) not in closed}
        taken = {square for number, square in model.squares.items() if number != self.number}
        with suppress(WonEarly):
            if not self.reaches(exits.keys() - taken - set(find(model.board, GOLD)) or exits):
                raise self.no_way("an exit")
            self.press(exits[self.square])

    def win(self, keys: str = "hjkl") -> None:
        """Fetch the real gold, and leave with it."""
        with suppress(WonEarly):
            self.fetch()
            self.leave(keys)

    # ---- going ----

    def quit(self, witness: Player | None = None) -> None:
        """Press Q. The witness is the one who then looks at the board."""
        if self.playing:  # Most classic games end by themselves when they are won.
            departures.quit_game(self._referee, self.seat, witness.seat if witness else None)

    def hang_up(self) -> None:
        """Close the pipe that brings the keys."""
        departures.hang_up(self._referee, self.seat)

    def kill(self, signal: int) -> None:
        """Send a signal that should end the player."""
        departures.kill(self._referee, self.seat, signal)
