"""One process's part in a room: its copy of the game, and the only way to change the shared one.

Invariants:

- Shared memory is changed only under the lock, and the lock is held only to copy and to apply a
  rule. All that a Map sees is the private copy. Others' plain steps are followed without the lock.
- Taking the lock always means: finish a dead holder's commit, catch up, and remove the dead.
  So a rule always sees a whole, current game, and dying is the same as leaving.
- Signals are held by the caller, so nothing but SIGKILL and SIGSTOP arrives inside the lock.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from zlib import crc32

from goldchase import rules
from goldchase.board import FOOL
from goldchase.errors import Refused
from goldchase.room.interface import Connection, Notifier
from goldchase.room.segment import Damaged, Segment
from goldchase.rules import Game, Outcome, RoomRule, Rule
from goldchase.rules.deal import Dealer
from goldchase.state import NOBODY, SPECTATOR, Notice, State, Status
from goldchase.words import counted

PATIENCE = 1.0
"""Seconds to try for the lock before deciding that its holder has been stopped."""
_PATIENCE_WHEN_STALLED = 0.01
_RETRY_SECONDS = 0.05
_MAY_DEAL = (rules.ready, rules.match.close_lobby)
"""The rules for keys that may deal a round, which on a large map is too slow for the lock."""


def attempts(seconds: float) -> Iterator[None]:
    """Paces a loop that tries again: quickly at first, as the lock is held for microseconds."""
    end = time.monotonic() + seconds
    pause = 0.00002
    yield
    while time.monotonic() < end:
        time.sleep(pause)
        pause = min(2 * pause, 0.001)
        yield


class Room:
    """A room that this process has open. `goldchase.room.entry` makes them."""

    def __init__(
        self, connection: Connection, notifier: Notifier, segment: Segment, token: int
    ) -> None:
        self.connection, self.notifier, self.token = connection, notifier, token
        self._segment, self.setup = segment, segment.setup
        self._dealer = Dealer(self.setup)
        self.state = State()
        self.board = bytearray(self.setup.layout.walls)
        self.place = NOBODY
        """Our seat; or SPECTATOR, or NOBODY."""
        self.stalled = False
        """Whether the last try for the lock failed."""
        self.touched: list[int] | None = []
        """Squares of `board` that may have changed, or None for all. The reader resets it."""
        self.inbox: list[Notice] = []
        """Notices for us. The reader empties it."""
        self.lock_observer: Callable[[str, int], None] | None = None
        """Is told of each "lock" and "unlock", with a checksum of the shared board."""
        self._must_notify = False
        self._has_just_waited = False
        """If so, the notifier is up to date, and `play` need not poll it."""

    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Sleep until a source has input, the game may have changed, or the time is up."""
        match, limit = self.state.status.match, None
        if self.stalled:  # Nobody is notified when the lock is free again.
            limit = _RETRY_SECONDS
        elif match and match.deadline is not None:
            limit = max(match.deadline - time.monotonic(), 0)
        if limit is not None and (timeout is None or limit < timeout):
            timeout = limit
        self._has_just_waited = True
        return self.notifier.wait(sources, timeout)

    def play(self, rule: Rule | None) -> float | None:
        """Catch up with the others, apply a rule if we have a seat, and keep a match going.

        Returns when to try again, if the rule was a step that came early. See also `stalled`.
        """
        if not self._has_just_waited:
            self.notifier.poll()
        self._has_just_waited = False
        if rule and rule in _MAY_DEAL:
            self.play(None)
            if self._has_seat():
                self.rehearse(lambda game: rule(game, self.place))
        retry_at = None
        if (rule or not self._catch_up_without_lock()) and self.lock():
            try:
                retry_at = self.apply_own(rule) if rule else None
            finally:
                self.unlock()
        if self.state.status.match and not self.stalled:
            self._keep_time(self.state.status.match.deadline)
        return retry_at

    def rehearse(self, rule: RoomRule) -> None:
        """Try a rule on the private copy, so that any deal it needs is made outside the lock."""
        with suppress(Refused):
            rule(self._game())

    def leave(self) -> None:
        """Go, and remove the room if we were its last person.

        If the lock cannot be had, the others take our going for a death, which comes to the same.
        """
        self.notifier.poll()
        if self.place != NOBODY and self.lock():
            try:
                self.apply(partial(rules.depart, self.token))
                self.notifier.close()
            finally:
                self.unlock()
        self.notifier.close()
        disconnect(self.connection)

    def lock(self, patience: float | None = None) -> bool:
        """Take the lock and bring the game up to date; or give up after `patience` seconds."""
        if not self.connection.try_lock():
            patience = patience or (_PATIENCE_WHEN_STALLED if self.stalled else PATIENCE)
            if not any(self.connection.try_lock() for _ in attempts(patience)):
                self.stalled = True
                return False
        self.stalled = False
        try:
            self._catch_up()
            if self.lock_observer:
                self.lock_observer("lock", crc32(self._segment.board(self.state)))
            if self.notifier.dead:
                self.remove_dead()
        except BaseException:
            self.connection.unlock()
            raise
        return True

    def unlock(self) -> None:
        """Give the lock back, and wake the others if we changed anything."""
        if self.lock_observer:
            self.lock_observer("unlock", crc32(self._segment.board(self.state)))
        self.connection.unlock()
        if self._must_notify:
            self._must_notify = False
            self.notifier.notify()

    def announce_join(self) -> None:
        """Before we join, make the others wait for the lock, which we hold.

        They do not follow us yet, so if we died halfway through joining, nothing would wake them
        to repair the room. A changed status sends them for the lock, which they get at our death.
        """
        count = self.state.status.join_attempts + 1
        self._commit(Outcome(self.state.with_status(join_attempts=count)))
        self.notifier.notify()

    def remove_dead(self) -> None:
        """Take those who are known to have died out of the game. The lock is held."""
        for token in list(self.notifier.dead):
            self.notifier.clean_up_after(token)
            self.apply(partial(rules.depart, token))

    def apply(self, rule: RoomRule) -> None:
        """Apply a rule that needs no seat. The lock is held."""
        self._commit(rule(self._game()))

    def apply_own(self, rule: Rule) -> float | None:
        """Apply a rule for our seat, if we have one. The lock is held."""
        if not self._has_seat():
            return None
        outcome = rule(self._game(), self.place)
        self._commit(outcome)
        return outcome.retry_at

    def _has_seat(self) -> bool:
        return self.place not in (SPECTATOR, NOBODY)

    def _game(self) -> Game:
        return Game(self.setup, self.state, self.board, self._dealer, time.monotonic())

    def _keep_time(self, deadline: float | None) -> None:
        """Move the match on if its deadline has passed. Whoever gets here first does it."""
        if deadline is None or time.monotonic() < deadline:
            return
        self.rehearse(rules.match.tick)
        if self.lock():
            try:
                self.apply(rules.match.tick)
            finally:
                self.unlock()

    def _commit(self, outcome: Outcome) -> None:
        state, own_notices = outcome.state, []
        for notice in outcome.notices:
            notice = notice._replace(deal=state.status.deals)
            if self._has_seat() and notice.to == 1 << self.place:
                own_notices.append(notice)
            else:
                state = self._segment.post(state, notice)
        if state is not self.state:
            if outcome.board is not None:
                self._segment.store_deal(state, outcome.board)
            self._segment.commit(state)
            if state.status is self.state.status:
                self.notifier.notify()  # The others need no lock to follow a plain step.
            else:
                self._must_notify = True
            moved = state.moved_since(self.state)
            self._segment.update_board(state, moved)
            self._adopt(state, moved)
        self.inbox += own_notices

    def _catch_up_without_lock(self) -> bool:
        """Catch up, if all that has happened is that players have stepped."""
        if self.stalled or self.notifier.dead or self.connection.is_truncated():
            return False
        try:
            state = self._segment.read()
        except Damaged:
            return False
        if state.status is not self.state.status:
            return False
        if state is not self.state:
            self._adopt(state, state.moved_since(self.state))
        return True

    def _catch_up(self) -> None:
        if self.connection.is_truncated():
            self.connection.restore_size()
        try:
            if self.connection.holder_died:
                self._segment.repair()
                self._must_notify = True
            state = self._segment.read()
        except Damaged:
            if self.place == NOBODY:
                raise
            self._segment.rewrite(self.state, bytes(self.board))  # Our copy is a whole game.
            self._must_notify = True
            return
        if state is not self.state:
            self._adopt(state, state.moved_since(self.state))

    def _adopt(self, state: State, moved: list[int]) -> None:
        """Make the private copy that of a committed state."""
        old, status, board = self.state.status, state.status, self.board
        self.state = state
        fools_before = 0 if status is old else self._fools_on(moved)
        for square in moved:
            board[square] = state.bits(square, board[square])
        if self.touched is not None:
            self.touched += moved
        if status is old:
            return
        fools_taken = fools_before - self._fools_on(moved)
        if status.deals != old.deals or fools_taken != old.fools - status.fools:
            board[:] = self._segment.board(state)  # More has changed than the two states show.
            self.touched = None
        self._collect_notices(old)
        self.place = status.place_of(self.token)
        self.notifier.follow(status.tokens)

    def _fools_on(self, squares: list[int]) -> int:
        return sum(bool(self.board[square] & FOOL) for square in set(squares))

    def _collect_notices(self, old: Status) -> None:
        if self.place == NOBODY:
            return
        status, bit = self.state.status, 1 << self.place
        notices = [n for n in self._segment.notices(old.posted, status.posted) if n.to & bit]
        missed = status.posted_to[self.place] - old.posted_to[self.place] - len(notices)
        if missed > 0:
            words = f"You missed {counted(missed, 'message')} while away."
            self.inbox.append(Notice(bit, words, deal=status.deals))
        self.inbox += notices


def disconnect(connection: Connection) -> None:
    """Close a connection, and remove the room if no person is left in it."""
    for _ in attempts(PATIENCE):
        if connection.try_unlink():
            break
    connection.close()
