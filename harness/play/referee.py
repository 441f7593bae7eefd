"""The referee: makes each thing happen in a game, judges it, and blames any fault on a rule.

Every key is judged against the model in every check, but a fault fails only the check that it is
about. In any other it is noted, and play goes on if the model can follow; if not, the deal is
`Blocked` and the check is run again on another.
"""

import signal
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from harness.driver.game import Game, Settings
from harness.driver.link import Link
from harness.driver.room import Room
from harness.driver.signals import uninterrupted
from harness.spec import judge, picture
from harness.spec.board import Layout, bit, find
from harness.spec.failure import Blocked, Failure, Skip
from harness.spec.model import Kind, Model, Move
from harness.spec.protocol import Object, Record, checksum
from harness.spec.rules import STRICT_ONLY, Rule
from harness.spec.script import JOIN, Script, Step

# After these a faulty game may exit, and its last record would pass for an answer.
RISKY = {Kind.EDGE, Kind.FOOL, Kind.GOLD}
PLAIN = {Kind.IDLE, Kind.WALL, Kind.EDGE, Kind.STEP, Kind.MEET}


@dataclass(eq=False)
class Seat:
    """A player's process, and the last of its records that has been judged."""

    number: int
    link: Link
    judged: Record
    closed: dict[tuple[int, str], Failure] = field(default_factory=dict)  # moves that went wrong


class Referee:
    """`judges(rule)` says whether a fault against that rule fails the running check."""

    room: Room
    model: Model

    def __init__(
        self,
        game: Game,
        settings: Settings,
        name: str = "",
        judges: Callable[[Rule], bool] = lambda rule: True,
        strict: bool = False,
    ) -> None:
        self.game, self.settings = game, settings
        self.strict = strict or game.strict
        self.seats: list[Seat] = []
        self.script = Script()
        self.noted: dict[Rule, Failure] = {}
        self.watches_locks = False
        self.had_company = False
        self._name, self._judges = name, judges
        self._charged = False
        self._rooms = 0
        self._shared: set[Object] = set()  # what the first two players both use

    def close(self) -> None:
        if self._rooms:
            self.room.close()

    def open(self, content: bytes | None, *, steal: bool = False, seed: int | None = None) -> None:
        """Leave any game behind, for a fresh room with this map file and nobody in it."""
        self.close()
        if seed is None:
            seed = zlib.crc32(f"{self.settings.seed} {self._name} {self._rooms}".encode()) >> 2
        with uninterrupted():
            self.room = Room(self.game, self.settings, seed, steal)
            self._rooms += 1
        self.room.write_map(content)
        self.script = Script(seed)
        self.watches_locks = self._charged = False
        self.seats = []

    def create(
        self, layout: Layout, *, steal: bool = False, rule: Rule | None = Rule.START
    ) -> Seat:
        """Start the first player of this room, who should come up with this layout."""
        self.model = Model(layout, steal)
        self.seats, self.had_company, self._shared = [], False, set()
        link, _, record = self._admit(1, rule, first=True)
        self.model.seated.add(1)
        self.judge_deal(record.board, rule)
        return self._seat(1, link, record)

    def join(self, *, rule: Rule | None = None) -> Seat:
        """Add a player."""
        model = self.model
        wanted = model.free_seat()
        if wanted is None:
            raise ValueError("five players are seated already")
        if self.dismantled():
            rule = Rule.CREATOR_QUITS
        rule = rule or (Rule.NUMBERS if self.had_company else Rule.JOIN)
        link, constructed, record = self._admit(wanted, rule, first=False)
        if self.seats and not self.had_company:
            theirs, ours = (self.room.objects_of([each]) for each in (self.seats[0].link, link))
            self._shared = {thing for thing in theirs & ours if thing.kind in ("shm", "sem")}
        self.had_company = True
        if self.watches_locks:
            before = link.events.guarded or checksum(constructed)
            self.judge_locks(link, before, record.board, f"Player {wanted} joined", Rule.LOCK_SEATS)
        if model.winner:
            model.tell_others(wanted)
            model.seated.add(wanted)
            self.judge_deal(record.board, Rule.ROUNDS)
            number = wanted
        else:
            number = self._place(record.board, wanted, rule)
        return self._seat(number, link, record)

    def dismantled(self) -> set[Object]:
        """The shared memory and semaphores that the players had in common and that are gone."""
        return {thing for thing in self._shared if not self.room.exists(thing)}

    def _admit(self, number: int, rule: Rule | None, first: bool) -> tuple[Link, bytes, Record]:
        self.script.steps.append(Step(number, JOIN))
        link = self.room.spawn(number, first)
        with self.blaming(rule):
            constructed = link.handshake(self.model.layout)
            record = link.receive() if constructed else None
            if constructed is None or record is None:
                stage = "asking for a key" if constructed else "making a Map"
                raise link.failure(f"ended with status {link.child.status} before {stage}")
        self.room.look_at(link)
        return link, constructed, record

    def _place(self, board: bytes, wanted: int, rule: Rule | None) -> int:
        arrival = judge.arrival(self.model, board, wanted)
        if isinstance(arrival, Failure):
            self.stop(arrival, rule)
        number, square = arrival
        self.model.seat(number, square, board)
        if number != wanted:
            message = f"The newcomer is player {number}, but the lowest free number is {wanted}."
            self.report(Failure(message, Rule.NUMBERS, fatal=False))
        return number

    def _seat(self, number: int, link: Link, record: Record) -> Seat:
        if self.strict and (record.draws or record.notices):
            message = (
                f"Player {number}'s first counts are {record.draws} and {record.notices}, not 0."
            )
            self.report(Failure(message, Rule.EXACT_COUNTERS, fatal=False))
        self.seats.append(Seat(number, link, record))
        return self.seats[-1]

    def press(self, seat: Seat, move: Move) -> None:
        model, link, kind = self.model, seat.link, move.kind
        if kind is Kind.EDGE and seat.number in model.may_carry:
            raise Blocked("The rules leave open whether gold that stays on show is worth anything.")
        step = Step(seat.number, move.key, move.source, kind in PLAIN)
        if move.key != "." or self.script.steps[-1] != step:  # a long wait is listed as one look
            self.script.steps.append(step)
        try:
            record = link.ask(move.key.encode())
            if record and kind in RISKY:
                record = record if link.ask(b".") else None
            if kind is Kind.WIN and record:
                record = link.last if link.lingers() else None
        except Failure as failure:
            failure.message = f"{judge.describe(model, move)}. {failure.message}"
            self.stop(failure, judge.owner(model, move))
        if kind is Kind.WIN:
            self._win(seat, move, record)
        elif record is None:
            message = f"{judge.describe(model, move)}, and the game ended."
            self.stop(Failure(message, output=link.child.output()), judge.owner(model, move))
        else:
            self._judge(seat, move, record)
            if kind in RISKY:
                self._judge(seat, model.plan(seat.number, "."), link.last)

    def _judge(self, seat: Seat, move: Move, record: Record) -> None:
        model = self.model
        if self.watches_locks:
            self._judge_locks(seat, judge.describe(model, move), record.board, Rule.LOCK_MOVES)
        if move.kind is Kind.ROUND:
            self.judge_deal(record.board, Rule.ROUNDS)
        made, fault = judge.move(model, move, record.board)
        if fault:
            self.report(fault)
            if made != move and move.source is not None:
                seat.closed[move.source, move.key] = fault
        assert made, "a fault that cannot be followed is fatal"
        alone = not self.had_company
        for fault in judge.classic_counters(model, made, seat.judged, record, alone):
            self.report(fault)
        if move.kind is Kind.EDGE and not fault:
            model.sound_edges.add(move.key)
        model.commit(made, record.board)
        self._judge_counters(seat, move, record)

    def _judge_counters(
        self, seat: Seat, move: Move, record: Record, *, free_draws: bool = False
    ) -> None:
        due = self.model.due.pop(seat.number, 0)
        if self.strict and (wrong := judge.exact_counters(seat.judged, record, due, free_draws)):
            message = f"{judge.describe(self.model, move)}. {wrong}"
            self.report(Failure(message, Rule.EXACT_COUNTERS, fatal=False))
        seat.judged = record

    def _judge_locks(self, seat: Seat, deed: str, board: bytes | None, rule: Rule) -> None:
        self.judge_locks(seat.link, checksum(self.model.board), board, deed, rule)

    def _win(self, seat: Seat, move: Move, record: Record | None) -> None:
        """Judge a win. Most classic games end here, and the rest may do as they like next."""
        model, last = self.model, seat.link.last
        deed, expected = judge.describe(model, move), model.after(move)
        if record and self.strict and record.board == expected:
            self._judge(seat, move, record)
            return
        if record is None:
            self.seats.remove(seat)
        witness = record or (self.peek(self.seats[0], Rule.WINNER_LEAVES) if self.seats else None)
        board = witness.board if witness else expected
        if self.watches_locks:
            # A win is both a move and a departure.
            rule = Rule.LOCK_MOVES if Rule.LOCK_MOVES in self.noted else Rule.LOCK_SEATS
            self._judge_locks(seat, deed, witness.board if witness else None, rule)
        boards = picture.compare(model.layout, expected, board) if board != expected else ""
        # A TestMap need not write a last record, and without one the notice cannot be counted.
        if last is not seat.judged and last.notices == seat.judged.notices:
            self.report(
                Failure(f"{deed}, and no notice was posted.", Rule.WIN, fatal=False, boards=boards)
            )
        elif find(board, bit(seat.number)):
            message = f"{deed}, but is still on the board."
            self.report(Failure(message, Rule.WINNER_LEAVES, fatal=False, boards=boards))
        if self.strict:
            message = f"{deed}, and {'the board is wrong' if record else 'the game ended'}."
            self.stop(Failure(message, Rule.ROUNDS, boards=boards))
        model.commit(move, board)
        if record is None:
            model.unseat(seat.number, board)

    def peek(self, seat: Seat, rule: Rule | None = None, key: str = ".") -> Record | None:
        """Press a key without judging what follows. Returns None if the game has ended."""
        with self.blaming(rule):
            seat.link.send(key.encode())
            return seat.link.receive(alone=False)

    def type(self, seat: Seat, text: str, rule: Rule | None = None) -> None:
        """Type keys that should leave the board alone, such as a message."""
        model = self.model
        self.script.steps.append(Step(seat.number, ascii(text)))
        for byte in text.encode():
            with self.blaming(rule):
                record = seat.link.ask(bytes([byte]))
            if record is None or record.board != model.board:
                effect = "changed the board" if record else "ended the game"
                boards = picture.compare(model.layout, model.board, record.board) if record else ""
                self.stop(Failure(f"Typing {text!r} {effect}.", rule, boards=boards))
        idle = Move(Kind.IDLE, seat.number, text, None, None)
        self._judge_counters(seat, idle, seat.link.last, free_draws=True)

    def quit(self, seat: Seat) -> None:
        self._begin_leaving(seat, "Q")
        with self.blaming(Rule.CREATOR_QUITS if self.dismantled() else Rule.QUIT):
            seat.link.send(b"Q")
            if seat.link.receive(alone=False) and seat.link.lingers():
                raise seat.link.failure("pressed Q but is still playing")
        self._finish_leaving(seat, Rule.QUIT)

    def hang_up(self, seat: Seat, rule: Rule | None = None) -> None:
        """Close the pipe that brings the keys."""
        self._begin_leaving(seat, "<EOF>")
        seat.link.close_keys()
        with self.blaming(rule):
            seat.link.await_end("the end of its input")
        self._finish_leaving(seat, rule)

    def kill(self, seat: Seat, number: int, rule: Rule | None = None) -> None:
        """Send a signal that should end the player."""
        name = signal.Signals(number).name
        self._begin_leaving(seat, f"<{name}>")
        seat.link.child.signal_group(number)
        with self.blaming(rule):
            seat.link.await_end(name, by_signal=number)
        self._finish_leaving(seat, rule, patient=True)

    def _begin_leaving(self, seat: Seat, key: str) -> None:
        self.room.look_at(seat.link)
        self.script.steps.append(Step(seat.number, key))
        self.seats.remove(seat)

    def _finish_leaving(self, seat: Seat, rule: Rule | None, patient: bool = False) -> None:
        model = self.model
        if not self.seats or (model.winner and not self.strict):
            if self.watches_locks:
                self._judge_locks(seat, f"Player {seat.number} quit", None, Rule.LOCK_SEATS)
            model.unseat(seat.number, model.without(seat.number))
            return
        witness = self.seats[0]

        def unseen() -> bool:
            if self.peek(witness, rule) is None:
                message = (
                    f"Player {seat.number} has gone, and player {witness.number}'s game ended."
                )
                self.stop(Failure(message, rule, output=witness.link.child.output()))
            return not patient or not find(witness.link.last.board, bit(seat.number))

        self.eventually(unseen)
        if self.watches_locks:
            self._judge_locks(
                seat, f"Player {seat.number} quit", witness.link.last.board, Rule.LOCK_SEATS
            )
        if fault := judge.departure(model, seat.number, witness.link.last.board, rule):
            self.report(fault)
        model.unseat(seat.number, witness.link.last.board)
        self._judge_counters(witness, model.plan(witness.number, "."), witness.link.last)

    def judge_deal(self, board: bytes, rule: Rule | None) -> None:
        """Judge a fresh board. Past the start, what stops play on it counts against the rule."""
        for failure in judge.deal(self.model, board, self.model.seated, self.strict):
            if rule is not Rule.START and failure.fatal:
                failure.rule = rule
            self.report(failure)
        self.model.deal(board)

    def watch_locks(self) -> None:
        """From now on, also judge the use of the semaphore. Call it once a game has started."""
        if "locks" not in self.seats[0].link.events.offers:
            raise Skip("The game does not report its semaphore calls; --source adds that.")
        for player in self.seats:
            player.link.events.forget_changes()
        self.watches_locks = True

    def judge_locks(
        self, link: Link, before: str, board: bytes | None, deed: str, rule: Rule
    ) -> None:
        """Judge the semaphore calls that went with a deed. `board` is None if nobody saw it."""
        faults = {}
        # The last one out may remove the semaphore without giving it back.
        needed = self.seats and Rule.LOCK_RELEASED not in self.noted
        if needed and not self.room.wait_until(
            lambda: link.events.held is None, 0 if link.child.ended() else self.grace
        ):
            then = "ended" if link.child.ended() else "waited for a key"
            faults[Rule.LOCK_RELEASED] = f"{deed}, then {then} while holding the semaphore."
        events = link.events
        if events.spare_unlocks:
            faults[Rule.LOCK_RELEASED] = (
                f"{link.name} gave the semaphore back without having taken it."
            )
        if events.notice_under_lock is not None:
            notice = events.notice_under_lock[:80]
            faults[Rule.LOCK_NOTICES] = (
                f"{link.name} posted {notice!r} while holding the semaphore."
            )
        if board and not events.account_for(before, checksum(board)):
            faults[rule] = f"{deed}, and the board changed while the semaphore was not held."
        for owner, message in faults.items():
            self.report(Failure(message, owner, fatal=False))

    @property
    def grace(self) -> float:
        """How long something may take that a game does of its own accord."""
        return self.settings.timeout / 5

    def eventually(self, condition: Callable[[], object]) -> bool:
        """Whether the condition comes true within the grace."""
        return self.room.wait_until(condition, self.grace)

    def charge_everything(self) -> None:
        """From now on, any fault that stops play fails the running check."""
        self._charged = True

    def annotate(self, failure: Failure) -> Failure:
        if not failure.script.steps:
            failure.script = Script(self.script.seed, self.script.steps.copy())
        return failure

    def report(self, failure: Failure) -> None:
        """Fail the running check if the fault is its own; else note it, and go on if possible."""
        if failure.rule in STRICT_ONLY and not self.strict:
            return
        if failure.fatal:
            self.stop(failure)
        if failure.rule not in self.noted:
            self._route(failure)

    def stop(self, failure: Failure, rule: Rule | None = None) -> NoReturn:
        """Report a fault that play cannot go past. It is `check`'s unless it names its own."""
        failure.rule = None if self._charged else failure.rule or rule
        self._route(failure)
        raise Blocked(failure.message, failure)

    def _route(self, failure: Failure) -> None:
        self.annotate(failure)
        if failure.rule is None or failure.rule == self._name or self._judges(failure.rule):
            raise failure
        self.noted.setdefault(failure.rule, failure)

    @contextmanager
    def blaming(self, rule: Rule | None) -> Iterator[None]:
        """Count a crash, a hang or garbage in this block against the named check."""
        try:
            yield
        except Failure as failure:
            self.stop(failure, rule)
