"""One seat at the table: what a check can have a player do, each thing judged as it is done."""

from __future__ import annotations

import signal
from collections.abc import Collection
from typing import TYPE_CHECKING

from harness.driver.link import Link
from harness.spec import judge, picture
from harness.spec.board import ANY_GOLD, DIRECTIONS, FOOL, GOLD, bit, find
from harness.spec.failure import Blocked, Failure
from harness.spec.model import Kind, Move
from harness.spec.protocol import Record, checksum
from harness.spec.script import Step

if TYPE_CHECKING:
    from harness.play.table import Table

# After these a faulty game may exit, and its last record would pass for an answer.
RISKY = {Kind.EDGE, Kind.FOOL, Kind.GOLD}
PLAIN = {Kind.IDLE, Kind.WALL, Kind.EDGE, Kind.STEP, Kind.MEET}
DETOURS = 8


class Player:
    def __init__(self, table: Table, number: int, link: Link, record: Record) -> None:
        self.number = number
        self.link = link
        self._table = table
        self._model = table.model
        self._judged = record
        self._closed: dict[tuple[int, str], Failure] = {}  # moves that went wrong before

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
        return list(events.notices) if "notices" in events.offers else None

    @property
    def square(self) -> int:
        if self.number not in self._model.squares:
            raise ValueError(f"player {self.number} has left the board")
        return self._model.squares[self.number]

    @property
    def playing(self) -> bool:
        return self in self._table.players

    # ---- keys ----

    def press(self, keys: str) -> None:
        """Press each key, and judge the board and counters that follow it."""
        for key in keys:
            if key == "Q":
                self.quit()
            else:
                self._press(self._model.plan(self.number, key))

    def look(self) -> None:
        """Press a key that does nothing, to see what the others have done."""
        self.press(".")

    def settle(self) -> None:
        """Look, as part of arriving: a script does not list it."""
        self.look()
        self._table.script.steps.pop()

    def _press(self, move: Move) -> None:
        table, model, link, kind = self._table, self._model, self.link, move.kind
        if kind is Kind.EDGE and self.number in model.may_carry:
            raise Blocked("The rules leave open whether gold that stays on show is worth anything.")
        step = Step(self.number, move.key, move.source, kind in PLAIN)
        if move.key != "." or table.script.steps[-1] != step:  # a long wait is listed as one look
            table.script.steps.append(step)
        try:
            record = link.ask(move.key.encode())
            if record and kind in RISKY:
                record = record if link.ask(b".") else None
            if kind is Kind.WIN and record:
                record = link.last if link.lingers() else None
        except Failure as failure:
            failure.message = f"{judge.describe(model, move)}. {failure.message}"
            table.stop(failure, judge.owner(model, move))
        if kind is Kind.WIN:
            self._win(move, record)
        elif record is None:
            message = f"{judge.describe(model, move)}, and the game ended."
            table.stop(Failure(message, output=link.child.output()), judge.owner(model, move))
        else:
            self._judge(move, record)
            if kind in RISKY:
                self._judge(model.plan(self.number, "."), link.last)

    def _judge(self, move: Move, record: Record) -> None:
        table, model = self._table, self._model
        if table.watches_locks:
            self._judge_locks(judge.describe(model, move), record.board, "lock-moves")
        if move.kind is Kind.ROUND:
            table.judge_deal(record.board, "rounds")
        made, fault = judge.move(model, move, record.board)
        if fault:
            table.report(fault)
            if made != move and move.source is not None:
                self._closed[move.source, move.key] = fault
        assert made, "a fault that cannot be followed is fatal"
        alone = not table.had_company
        for fault in judge.classic_counters(model, made, self._judged, record, alone):
            table.report(fault)
        if move.kind is Kind.EDGE and not fault:
            model.sound_edges.add(move.key)
        model.commit(made, record.board)
        self._judge_counters(move, record)

    def _judge_counters(self, move: Move, record: Record, *, free_draws: bool = False) -> None:
        due = self._model.due.pop(self.number, 0)
        if self._table.exact and (
            wrong := judge.exact_counters(self._judged, record, due, free_draws)
        ):
            message = f"{judge.describe(self._model, move)}. {wrong}"
            self._table.report(Failure(message, "exact-counters", fatal=False))
        self._judged = record

    def _judge_locks(self, deed: str, board: bytes | None, check: str) -> None:
        self._table.judge_locks(self.link, checksum(self._model.board), board, deed, check)

    def _win(self, move: Move, record: Record | None) -> None:
        """Judge a win. Most classic games end here, and the rest may do as they like next."""
        table, model, last = self._table, self._model, self.link.last
        deed, expected = judge.describe(model, move), model.after(move)
        if record and table.exact and record.board == expected:
            self._judge(move, record)
            return
        if record is None:
            table.players.remove(self)
        witness = record or (table.players[0].peek("winner-leaves") if table.players else None)
        board = witness.board if witness else expected
        if table.watches_locks:
            # A win is both a move and a departure.
            check = "lock-moves" if "lock-moves" in table.noted else "lock-seats"
            self._judge_locks(deed, witness.board if witness else None, check)
        boards = picture.compare(model.layout, expected, board) if board != expected else ""
        # A TestMap need not write a last record, and without one the notice cannot be counted.
        if last is not self._judged and last.notices == self._judged.notices:
            table.report(Failure(f"{deed}, and no notice was posted.", "win", False, boards=boards))
        elif find(board, bit(self.number)):
            message = f"{deed}, but is still on the board."
            table.report(Failure(message, "winner-leaves", False, boards=boards))
        if table.exact:
            message = f"{deed}, and {'the board is wrong' if record else 'the game ended'}."
            table.stop(Failure(message, "rounds", boards=boards))
        model.commit(move, board)
        if record is None:
            model.unseat(self.number, board)

    def peek(self, check: str = "", key: str = ".") -> Record | None:
        """Press a key without judging what follows. Returns None if the game has ended."""
        with self._table.blaming(check):
            self.link.send(key.encode())
            return self.link.receive(alone=False)

    def type(self, text: str, check: str = "") -> None:
        """Type keys that should leave the board alone, such as a message."""
        table, model = self._table, self._model
        table.script.steps.append(Step(self.number, ascii(text)))
        for byte in text.encode():
            with table.blaming(check):
                record = self.link.ask(bytes([byte]))
            if record is None or record.board != model.board:
                effect = "changed the board" if record else "ended the game"
                boards = picture.compare(model.layout, model.board, record.board) if record else ""
                table.stop(Failure(f"Typing {text!r} {effect}.", check, boards=boards))
        idle = Move(Kind.IDLE, self.number, text, None, None)
        self._judge_counters(idle, self.link.last, free_draws=True)

    def say(self, text: str, to: Player | None = None) -> None:
        """Send a message to one player, or to all."""
        self.type(f"m{to.number}{text}\n" if to else f"b{text}\n")
        self._model.due.update({to.number} if to else self._model.seated - {self.number})

    # ---- steering ----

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
                self._press(move)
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

    # ---- going ----

    def quit(self) -> None:
        self._begin_leaving("Q")
        with self._table.blaming("creator-quits" if self._table.dismantled() else "quit"):
            self.link.send(b"Q")
            if self.link.receive(alone=False) and self.link.lingers():
                raise self.link.failure("pressed Q but is still playing")
        self._finish_leaving("quit")

    def hang_up(self, check: str = "") -> None:
        """Close the pipe that brings the keys."""
        self._begin_leaving("<EOF>")
        self.link.close_keys()
        with self._table.blaming(check):
            self.link.await_end("the end of its input")
        self._finish_leaving(check)

    def kill(self, number: int, check: str = "") -> None:
        """Send a signal that should end the player."""
        name = signal.Signals(number).name
        self._begin_leaving(f"<{name}>")
        self.link.child.signal_group(number)
        with self._table.blaming(check):
            self.link.await_end(name, by_signal=number)
        self._finish_leaving(check, patient=True)

    def _begin_leaving(self, key: str) -> None:
        self._table.room.look_at(self.link)
        self._table.script.steps.append(Step(self.number, key))
        self._table.players.remove(self)

    def _finish_leaving(self, check: str, patient: bool = False) -> None:
        table, model = self._table, self._model
        if not table.players or (model.winner and not table.exact):
            if table.watches_locks:
                self._judge_locks(f"Player {self.number} quit", None, "lock-seats")
            model.unseat(self.number, model.without(self.number))
            return
        witness = table.players[0]

        def unseen() -> bool:
            if witness.peek(check) is None:
                message = (
                    f"Player {self.number} has gone, and player {witness.number}'s game ended."
                )
                table.stop(Failure(message, check, output=witness.link.child.output()))
            return not patient or not find(witness.board, bit(self.number))

        table.eventually(unseen)
        if table.watches_locks:
            self._judge_locks(f"Player {self.number} quit", witness.board, "lock-seats")
        if fault := judge.departure(model, self.number, witness.board, check):
            table.report(fault)
        model.unseat(self.number, witness.board)
        witness._judge_counters(model.plan(witness.number, "."), witness.link.last)
