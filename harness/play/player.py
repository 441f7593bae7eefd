"""One seat at the table: what a check can have a player do. The referee judges each thing."""

from __future__ import annotations

from collections.abc import Collection

from harness.play.referee import Referee, Seat
from harness.spec.board import ANY_GOLD, DIRECTIONS, FOOL, GOLD, find
from harness.spec.failure import Blocked
from harness.spec.protocol import Record

DETOURS = 8


class Player:
    def __init__(self, referee: Referee, seat: Seat) -> None:
        self.number, self.link = seat.number, seat.link
        self._referee, self._seat, self._model = referee, seat, referee.model
        self._closed = seat.closed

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
        return list(events.notices) if "notices" in events.offers else None

    @property
    def square(self) -> int:
        if self.number not in self._model.squares:
            raise ValueError(f"player {self.number} has left the board")
        return self._model.squares[self.number]

    @property
    def playing(self) -> bool:
        return self._seat in self._referee.seats

    def press(self, keys: str) -> None:
        """Press each key, and judge the board and counters that follow it."""
        for key in keys:
            if key == "Q":
                self.quit()
            else:
                self._referee.press(self._seat, self._model.plan(self.number, key))

    def look(self) -> None:
        """Press a key that does nothing, to see what the others have done."""
        self.press(".")

    def settle(self) -> None:
        """Look, as part of arriving: a script does not list it."""
        self.look()
        self._referee.script.steps.pop()

    def peek(self, key: str = ".") -> Record | None:
        """Press a key without judging what follows. Returns None if the game has ended."""
        return self._referee.peek(self._seat, key=key)

    def type(self, text: str) -> None:
        """Type keys that should leave the board alone, such as a message."""
        self._referee.type(self._seat, text)

    def say(self, text: str, to: Player | None = None) -> None:
        """Send a message to one player, or to all."""
        self.type(f"m{to.number}{text}\n" if to else f"b{text}\n")
        self._model.due.update({to.number} if to else self._model.seated - {self.number})

    def walk_to(self, goals: Collection[int], *, avoid: int = ANY_GOLD) -> None:
        """Go to the nearest of these squares, around players and the `avoid` kinds of gold."""
        if not self._walk(goals, avoid):
            raise self.no_way()

    def reaches(self, square: int) -> bool:
        """Walk to this square if there is a way."""
        return self._walk([square], ANY_GOLD)

    def _walk(self, goals: Collection[int], avoid: int) -> bool:
        for _ in range(DETOURS):
            if (keys := self._route(goals, avoid)) is None:
                break
            for key in keys:
                move = self._model.plan(self.number, key)
                self._referee.press(self._seat, move)
                if self.square != move.target:
                    break
            if self.square in goals:
                return True
        return False

    def _route(self, goals: Collection[int], avoid: int) -> str | None:
        model = self._model
        others = [square for number, square in model.squares.items() if number != self.number]
        gold, real = find(model.board, avoid), find(model.board, avoid & GOLD)
        for barred in (others + gold, others + real, real):
            keys = model.layout.route(self.square, goals, barred, self._closed)
            if keys is not None:
                return keys
        return None

    def forget_detours(self) -> None:
        self._closed.clear()

    def no_way(self) -> Blocked:
        cause = next(iter(self._closed.values()), None)
        return Blocked(cause.message if cause else "The deal left no way there.", cause)

    def fetch(self, gold: int = GOLD) -> None:
        """Pick up the nearest piece of GOLD or of FOOL's gold."""
        if gold == FOOL:
            self.walk_to(set(self._model.hidden(FOOL)), avoid=GOLD)
        elif self._model.carrier != self.number:
            self.walk_to(self._model.hidden(GOLD), avoid=FOOL)

    def leave(self, keys: str = "hjkl") -> None:
        """Go to the nearest exit on one of these sides, and try to step off the board."""
        model, layout = self._model, self._model.layout
        taken = {square for number, square in model.squares.items() if number != self.number}
        free = layout.exits(keys) - taken - set(find(model.board, GOLD))
        self.walk_to(free or layout.exits(keys))
        self.press(next(key for key in keys if layout.beside(self.square, key) is None))

    def win(self, keys: str = "".join(DIRECTIONS)) -> None:
        self.fetch()
        self.leave(keys)

    def quit(self) -> None:
        self._referee.quit(self._seat)

    def hang_up(self) -> None:
        """Close the pipe that brings the keys."""
        self._referee.hang_up(self._seat)

    def kill(self, number: int) -> None:
        """Send a signal that should end the player."""
        self._referee.kill(self._seat, number)
