"""One process's part in a room: its copy of the game, and the only way to change the shared one.

Invariants:

- Shared memory is changed only under the lock, and the lock is held only to copy and to apply a
  rule. All that a Map sees is the private copy. Others' plain steps are followed without the lock.
- Taking the lock always means: finish a dead holder's commit, catch up, and clear the dead away.
  So a rule always sees a whole, current game, and dying is the same as leaving.
- Signals are held by the caller, so nothing but SIGKILL and SIGSTOP arrives inside the lock.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from zlib import crc32

from goldchase import rules
from goldchase.board import FOOL
from goldchase.deal import deal
from goldchase.room import backend
from goldchase.room.segment import Damaged, Segment
from goldchase.rules import Game, Outcome, Rule
from goldchase.state import GALLERY, NOBODY, Notice, Setup, State

PATIENCE = 1.0
"""Seconds to try for the lock before deciding that its holder has been stopped."""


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
    """A room that this process has open. `goldchase.room.door` makes them."""

    def __init__(
        self, site: backend.Site, bells: backend.Bells, segment: Segment, setup: Setup, token: int
    ) -> None:
        self.site, self.bells, self.setup, self.token = site, bells, setup, token
        self._segment = segment
        self.state = State()
        self.board = bytearray(setup.layout.walls)
        self.place = NOBODY
        """Our seat; or GALLERY, or NOBODY."""
        self.stalled = False
        """Whether the last try for the lock was in vain."""
        self.touched: list[int] | None = []
        """Squares of `board` that may have changed, or None for all. The reader resets it."""
        self.inbox: list[Notice] = []
        """Notices for us. The reader empties it."""
        self.spy: Callable[[str, int], None] | None = None
        """Is told of each "lock" and "unlock", with a checksum of the shared board."""
        self._must_ring = False

    def play(self, rule: Rule | None) -> None:
        """Catch up with the others, and apply a rule if we have a seat. See `stalled`."""
        self.bells.listen()
        if rule is None and self._glance():
            return
        if rule is rules.restart:
            self.play(None)
            self.prepare_round()
        if self.lock(0.01 if self.stalled else PATIENCE):
            try:
                if rule and self.place not in (GALLERY, NOBODY):
                    self.apply(rule(Game(self.setup, self.state, self.board), self.place))
            finally:
                self.unlock()

    def prepare_round(self) -> None:
        """If a round may be about to start, do the slow part now, outside the lock."""
        if self.state.winner != NOBODY:
            deal(self.setup, self.state.round + 1)

    def leave(self) -> None:
        """Go, and remove the room if we were its last person. A stalled room sees a death."""
        self.bells.listen()
        if self.place != NOBODY and self.lock(0.01 if self.stalled else PATIENCE):
            try:
                self.enact(partial(rules.depart, self.token))
                self.bells.close()
            finally:
                self.unlock()
        self.bells.close()
        tidy(self.site)

    def lock(self, patience: float) -> bool:
        """Take the lock and bring the game up to date; or give up after `patience` seconds."""
        locked = self.site.try_lock() or any(self.site.try_lock() for _ in attempts(patience))
        self.stalled = not locked
        if not locked:
            return False
        try:
            self._catch_up()
            if self.spy:
                self.spy("lock", crc32(self._segment.board(self.state)))
            if self.bells.dead:
                self.clear_dead()
        except BaseException:
            self.site.unlock()
            raise
        return True

    def unlock(self) -> None:
        """Give the lock back, and wake the others if we changed anything."""
        if self.spy:
            self.spy("unlock", crc32(self._segment.board(self.state)))
        self.site.unlock()
        if self._must_ring:
            self._must_ring = False
            self.bells.ring()

    def knock(self) -> None:
        """Make the others queue for the lock, which we hold, before we join.

        They do not follow our bell yet. Were we to die halfway, nothing else would wake them.
        """
        self.apply((self.state._replace(knocks=self.state.knocks + 1), ()))
        self.bells.ring()

    def clear_dead(self) -> None:
        """Take those who are known to have died out of the game. The lock is held."""
        for token in list(self.bells.dead):
            self.bells.bury(token)
            self.enact(partial(rules.depart, token))

    def enact(self, rule: Callable[[Game], Outcome]) -> None:
        """Apply a rule that needs no seat. The lock is held."""
        self.apply(rule(Game(self.setup, self.state, self.board)))

    def apply(self, outcome: Outcome) -> None:
        """Commit what a rule has decided. The lock is held."""
        state, notices = outcome
        own = []
        for notice in notices:
            if self.place != NOBODY and notice.to == 1 << self.place:
                own.append(notice)
            else:
                state = self._segment.post(state, notice)
        if state is self.state:
            return
        moved = state.moved_since(self.state)
        if state.round != self.state.round:
            self._segment.lay(state, deal(self.setup, state.round).board)
        self._segment.commit(state, moved)
        self._must_ring = True
        self._adopt(state, moved)
        self.inbox += own

    def _glance(self) -> bool:
        """Catch up without the lock, if all that has happened is that players have stepped."""
        if self.stalled or self.bells.dead or not self.site.is_whole():
            return False
        try:
            state = self._segment.read()
        except Damaged:
            return False
        if state[1:] != self.state[1:]:
            return False
        self._step_to(state, state.moved_since(self.state))
        return True

    def _catch_up(self) -> None:
        if not self.site.is_whole():
            self.site.make_whole()
        try:
            if self.site.abandoned:
                self._segment.repair()
                self._must_ring = True
            state = self._segment.read()
        except Damaged:
            if self.place == NOBODY:
                raise
            self._segment.format(self.state, bytes(self.board))  # Our copy is a whole game.
            self._must_ring = True
            return
        if state is not self.state:
            self._adopt(state, state.moved_since(self.state))

    def _adopt(self, state: State, moved: list[int]) -> None:
        """Make the private copy that of a committed state."""
        old = self.state
        if state[1:] == old[1:]:
            self._step_to(state, moved)
            return
        fools_taken = sum(s in state.squares and bool(self.board[s] & FOOL) for s in set(moved))
        self._step_to(state, moved)
        if state.round != old.round or fools_taken != old.fools - state.fools:
            self.board[:] = self._segment.board(state)  # More has changed than the states show.
            self.touched = None
        self._collect_mail(old)
        self.place = state.company.place_of(self.token)
        self.bells.follow(state.company.tokens)

    def _step_to(self, state: State, moved: list[int]) -> None:
        self.state, board = state, self.board
        for square in moved:
            board[square] = state.bits(square, board[square])
        if self.touched is not None:
            self.touched += moved

    def _collect_mail(self, old: State) -> None:
        if self.place == NOBODY:
            return
        before, now, bit = old.company, self.state.company, 1 << self.place
        mail = [n for n in self._segment.notices(before.posted, now.posted) if n.to & bit]
        if (missed := now.mail[self.place] - before.mail[self.place] - len(mail)) > 0:
            plural = "s" * (missed > 1)
            self.inbox.append(Notice(bit, f"You missed {missed} message{plural} while away."))
        self.inbox += mail


def tidy(site: backend.Site) -> None:
    """Close a site, removing the room if no person is left in it."""
    any(site.try_tidy() for _ in attempts(PATIENCE))
    site.close()
