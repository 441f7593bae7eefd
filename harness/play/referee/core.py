"""The state of one check's play, and the blaming of faults."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from harness.driver.game import Game, Settings
from harness.driver.link import Link
from harness.driver.room import Room
from harness.driver.signals import uninterrupted
from harness.play.film import Film
from harness.play.referee.workarounds import Workarounds
from harness.spec import picture
from harness.spec.board import PLAYERS, Layout, bit
from harness.spec.failure import Blocked, Crash, Failure, Frozen, Hang, is_slow
from harness.spec.judge import locks, moves, seats
from harness.spec.model import Model, Move
from harness.spec.protocol import Object, Record, checksum
from harness.spec.rules import STRICT_ONLY, Rule
from harness.spec.script import Script

DEALS = 8  # that a scene may try, when only chance is in its way
DEALS_PAST_A_FAULT = 4  # of those, how many may end in another check's fault
SECONDS_TO_CALM_DOWN = 0.05

CRASHED = (
    "The game crashed, so this rule could not be seen to hold. Start from the line that is shown. "
    "Look for an index off the board, a failed call whose result was used, a function that ends "
    "without returning its value, or a handler that runs before the Map is made."
)
HUNG = (
    "The game stopped answering. Look for a loop that cannot end, such as a search for a free "
    "square, or a call that waits: sem_wait, mq_receive, or a read from the keyboard."
)
ENDED = "The game exited when it should have played on. Its output, if any, may say why."
OWN_BOARD = (
    "Give Map a pointer into the shared memory, mapped with MAP_SHARED, and not a copy. All the "
    "players must open the same name."
)


@dataclass(eq=False)
class Seat:
    """A player's process, and the last of its records that has been judged."""

    number: int
    link: Link
    judged: Record
    stale_screens: int = 0  # how many times, up to then, a player moved after its last drawMap
    step_notices: tuple[str, ...] = ()  # of its last two steps onto empty floor, if each had one

    def excuse_stale_screens(self) -> None:
        """Keys that were no move have been pressed. What they drew is no fault of the next move."""
        self.stale_screens = self.link.events.stale


class Referee:
    """`judges(rule)` says whether a fault against another check's rule fails this one too."""

    room: Room
    model: Model
    announced: Layout  # with the size that the game gives its Map

    def __init__(
        self,
        game: Game,
        settings: Settings,
        name: str,
        judges: Callable[[Rule], bool],
        strict: bool,
    ) -> None:
        self.game, self.settings, self.name, self.judges = game, settings, name, judges
        self.strict = strict or game.strict
        self.lenient = False  # even the running check's own faults are only noted
        self.always_watches_locks = False  # in every game that reports them
        self.noted: dict[Rule, Failure] = {}
        self.obstacle: Blocked | None = None  # why some scene was cut short or left out
        self.workarounds = Workarounds()
        self.film = Film() if settings.show else None
        self.has_daemon: bool | None = None
        self._never_sleeps = False
        self._rooms = 0
        self._clear(0)

    def _clear(self, seed: int) -> None:
        """Forget all that belongs to one room."""
        self.script = Script(seed)
        self.seats: list[Seat] = []
        self.common_objects: set[Object] = set()  # those that the first two players both use
        self.joins = 0
        self.watches_locks = False
        self.actor: Link | None = None  # who did the last thing
        self.blames_this_check = False  # any fault that stops play fails the running check

    def open(self, content: bytes | None, *, steal: bool = False, seed: int | None = None) -> None:
        """Leave any game behind, for a fresh room with this map file and nobody in it."""
        self.close()
        if seed is None:
            seed = zlib.crc32(f"{self.settings.seed} {self.name} {self._rooms}".encode()) >> 2
        with uninterrupted():
            self.room = Room(self.game, self.settings, seed, steal)
            self._rooms += 1
        self.room.write_map(content)
        self._clear(seed)

    def close(self) -> None:
        if self._rooms:
            self.room.close()

    def play(self, scene: Callable[[], object], deals: int = DEALS) -> Blocked | None:
        """Play a scene on one deal after another until it reaches its end, or return what stops it.

        A doubtful failure of the running check is forgiven once.
        """
        known, has_forgiven, faults = self.workarounds, False, 0
        for _ in range(deals):
            limit, closed = known.no_more_players, known.count_closed()
            try:
                scene()
            except Blocked as stop:
                blocked = stop
            except Failure as failure:
                if has_forgiven or not failure.doubtful or is_slow(failure):
                    raise
                has_forgiven, blocked = True, Blocked.by(failure)
            else:
                return None
            # A fault that has closed a way will not be met again.
            faults += blocked.cause is not None and known.count_closed() == closed
            needs_more_players = limit is not None and blocked.cause is limit
            if faults == DEALS_PAST_A_FAULT or needs_more_players or is_slow(blocked.cause):
                break
            if not blocked.cause and not self.game.keeps_apart and not self.game.takes("seed"):
                time.sleep(1)  # Such a game may deal by the second on the clock.
        if blocked.cause:  # It has stopped the last try too, so it is no longer in doubt.
            blocked.cause.doubtful = False
            self._raise_or_note(blocked.cause)
            if blocked.cause.rule is Rule.SHARED_BOARD:  # Later scenes may as well play alone.
                known.most_players, known.no_more_players = 1, blocked.cause
        self.obstacle = blocked
        return blocked

    # ---- waiting ----

    @property
    def grace(self) -> float:
        """How long something may take that a game does of its own accord."""
        return self.settings.timeout / 5

    def eventually(self, condition: Callable[[], object]) -> bool:
        """Whether the condition comes true within the grace."""
        return self.room.wait_until(condition, self.grace)

    def settle(self) -> None:
        """Let signal handlers and daemons finish, so that no verdict depends on who runs first.

        Under the strict rules all is done by the time of the next record. A game that never sleeps
        is waited for only once.
        """
        if not self.strict and not self._never_sleeps and not self.room.settle():
            # Players who answer each other's signals look restless, but they stop before long.
            self._never_sleeps = not self.room.wait_until(self.room.asleep, SECONDS_TO_CALM_DOWN)

    def let_daemon_finish(self) -> None:
        """A daemon may still be busy with the last key when somebody comes or goes."""
        if self.has_daemon:
            self.settle()

    # ---- looking ----

    def peek(self, seat: Seat, rule: Rule | None = None, key: str = ".") -> Record | None:
        """Press a key without judging what follows. Returns None if the game has ended."""
        with self.blaming(rule):
            seat.link.send(self.workarounds.keys.get(key, key).encode())
            record = seat.link.receive(alone=False)
        seat.excuse_stale_screens()
        return record

    def expect_survivors(self, deed: str, rule: Rule | None) -> None:
        """Blame this rule if what was just done has ended the game of anyone who is seated."""
        self.settle()
        for seat in self.seats:
            if seat.link.has_stopped():
                with self.blaming(rule, deed):
                    seat.link.await_end(deed)  # raises for a crash
                self.stop(self.ended(seat, f"{deed}, and player {seat.number}'s game ended."), rule)

    def expect_one_board(self, seat: Seat, rule: Rule) -> None:
        """This player's board is wrong. If another player's differs from it, they do not share one,
        and that is the fault to report."""
        other = next((other for other in self.seats if other is not seat), None)
        if other is None:
            return
        theirs, ours = self.peek(other, rule), self.peek(seat, rule)
        if theirs and ours and theirs.board != ours.board:
            titles = f"player {other.number}", f"player {seat.number}"
            boards = picture.compare(self.model.layout, theirs.board, ours.board, titles)
            message = f"Players {other.number} and {seat.number} see different boards."
            self.stop(Failure(message, rule, boards=boards, hint=OWN_BOARD))

    def catch_wiping(self, seat: Seat, after: bytes) -> bool:
        """Whether this player, in leaving a shared square, has wiped the others off it."""
        square, link = self.model.squares.get(seat.number), seat.link
        if square is None or not after[square] & PLAYERS & ~bit(seat.number):
            return False
        seen = [link.events.released or "", checksum(link.last.board)]
        if fault := seats.wiped_out(self.model, seat.number, after, seen):
            self.report(fault)
        return fault is not None

    def removed_objects(self) -> set[Object]:
        """The shared memory and semaphores that the players had in common and that are gone."""
        return {thing for thing in self.common_objects if not self.room.exists(thing)}

    def fault_on_the_board(self) -> Failure | None:
        """A fault noted so far that may have left things on the board, or taken some away."""
        rules = Rule.PLACEMENT, Rule.MOVE, Rule.JOIN, Rule.QUIT, Rule.CROSSING
        return next((self.noted[rule] for rule in rules if rule in self.noted), None)

    def add_frame(self, caption: str, link: Link, board: bytes | None = None) -> None:
        """Add a frame for --show."""
        if self.film:
            self.film.add(caption, self.model.layout, board or link.last.board, link)

    # ---- the counters and the semaphore ----

    def judge_counters(self, seat: Seat, move: Move, *, free_draws: bool = False) -> None:
        """Hold the player's latest record to the strict rules, if they apply."""
        due, record = self.model.due.pop(seat.number, 0), seat.link.last
        if self.strict and (wrong := moves.strict_counters(seat.judged, record, due, free_draws)):
            self.fault(f"{moves.describe(self.model, move)}. {wrong}", Rule.EXACT_COUNTERS)
        seat.judged = record

    def set_actor(self, link: Link) -> None:
        """This player acts next. They may have taken the semaphore in a handler while others acted,
        and those calls are no part of what they do now."""
        if link is not self.actor:
            link.events.forget_changes()
        self.actor = link

    def judge_locks(self, link: Link, deed: str | Move, board: bytes | None, rule: Rule) -> None:
        """Judge the semaphore calls that went with a deed, which led to this board.

        `rule` is broken if the board changed without the semaphore. With no board, that is not
        judged: nobody saw the result, or it was wrong in some other way.
        """
        if not self.watches_locks:
            return
        events = link.events
        # The last one out may remove the semaphore without giving it back.
        if events.held is not None and self.seats and Rule.LOCK_RELEASED not in self.noted:
            ended = link.child.ended()
            if ended or not self.eventually(lambda: link.events.held is None):
                then = "ended" if ended else "waited for a key"
                message = f"{self._describe(deed)}, then {then} while holding the semaphore."
                self.fault(message, Rule.LOCK_RELEASED)
        if events.spare_unlocks:
            self.report(locks.spare_post(link.name))
        if events.notice_under_lock is not None:
            self.report(locks.notice_under_lock(link.name, events.notice_under_lock))
        if board is None or board == self.model.board:
            events.forget_changes()
            return
        is_guarded = events.account_for(checksum(self.model.board), checksum(board))
        if not is_guarded and rule not in self.noted:
            self.report(locks.unguarded(self._describe(deed), events, rule))

    def _describe(self, deed: str | Move) -> str:
        return deed if isinstance(deed, str) else moves.describe(self.model, deed)

    # ---- blaming ----

    def ended(self, seat: Seat, message: str) -> Failure:
        """The fault of a game that has exited when it should not have."""
        return Failure(message, output=seat.link.child.output(), hint=ENDED)

    def fault(self, message: str, rule: Rule) -> None:
        """Report a fault that play can go past."""
        self.report(Failure(message, rule, fatal=False))

    def report(self, failure: Failure) -> None:
        """Fail the running check if the fault is its own; else note it, and go on if possible."""
        if failure.rule in STRICT_ONLY and not self.strict:
            return
        if failure.fatal:
            self.stop(failure)
        self._raise_or_note(failure)

    def stop(self, failure: Failure, rule: Rule | None = None) -> NoReturn:
        """Report a fault that play cannot go past. It is against `rule` unless it names its own."""
        if isinstance(failure, Frozen):
            failure.rule = Rule.LOCK_RELEASED
        failure.rule = None if self.blames_this_check else failure.rule or rule
        self._raise_or_note(self.annotate(failure))
        raise Blocked.by(failure)

    def _raise_or_note(self, failure: Failure) -> None:
        rule = failure.rule
        if rule is None or (not self.lenient and (rule == self.name or self.judges(rule))):
            raise self.annotate(failure)
        if rule not in self.noted and not failure.doubtful:
            self.noted[rule] = self.annotate(failure)

    def annotate(self, failure: Failure) -> Failure:
        """Add the keys that led up to it, and the hint for its kind if it has no better one."""
        if not failure.script.steps:
            failure.script = Script(self.script.seed, self.script.steps.copy())
        if not failure.hint:
            failure.hint = {Crash: CRASHED, Hang: HUNG}.get(type(failure), "")
        return failure

    @contextmanager
    def blaming(self, rule: Rule | None, deed: str = "") -> Iterator[None]:
        """Count a crash, a hang or garbage in this block against the rule."""
        try:
            yield
        except Failure as failure:
            if deed:
                failure.message = f"{deed}. {failure.message}"
            self.stop(failure, rule)
