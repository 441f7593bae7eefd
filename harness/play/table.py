"""The table that a check plays at: it starts games, seats players and routes faults.

Every key is judged against the model in every check, but a fault fails only the check that it is
about. In any other it is noted, and play goes on if the model can follow; if not, the deal is
`Blocked` and the check is run again on another.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn, Self

from harness.driver import objects
from harness.driver.game import Game, Settings
from harness.driver.link import Link
from harness.driver.process import wait_until
from harness.driver.room import Room
from harness.driver.signals import uninterrupted
from harness.play.player import Player
from harness.spec import judge, mapfile
from harness.spec.board import Layout
from harness.spec.failure import Blocked, Failure, Skip
from harness.spec.model import Model
from harness.spec.protocol import Object, Record, checksum
from harness.spec.script import JOIN, Script, Step

# Faults that are faults only under the strict rules.
EXACT_ONLY = {"exact-counters", "gold-is-taken", "dropped-gold", "no-gold"}


class Table:
    """`judges(name)` says whether a fault that belongs to the named check fails this one."""

    room: Room
    model: Model

    def __init__(
        self,
        game: Game,
        settings: Settings,
        name: str = "",
        judges: Callable[[str], bool] = lambda check: True,
        exact: bool = False,
    ) -> None:
        self.game, self.settings = game, settings
        self.exact = exact or game.exact
        self.players: list[Player] = []
        self.script = Script()
        self.noted: dict[str, Failure] = {}
        self.remark = ""  # shown beside a pass
        self.watches_locks = False
        self.had_company = False
        self._name, self._judges = name, judges
        self._charged = False
        self._rooms = 0
        self._shared: set[Object] = set()  # what the first two players both use

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.close()
        finally:
            self.close()  # in case Ctrl-C came before the first could put it off

    def close(self) -> None:
        if self._rooms:
            self.room.close()

    # ---- starting and joining ----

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
        self.players = []

    def start(
        self, layout: Layout | str, *, steal: bool = False, seed: int | None = None
    ) -> Player:
        """Start a game in a fresh room. Returns player 1."""
        layout = mapfile.parse(layout) if isinstance(layout, str) else layout
        self.open(layout.text().encode(), steal=steal, seed=seed)
        player = self.create(layout, steal=steal)
        player.settle()
        return player

    def create(self, layout: Layout, *, steal: bool = False, check: str = "start") -> Player:
        """Start the first player of this room, who should come up with this layout."""
        self.model = Model(layout, steal)
        self.players, self.had_company, self._shared = [], False, set()
        link, _, record = self._admit(1, check, first=True)
        self.model.seated.add(1)
        self.judge_deal(record.board, None if check == "start" else check)
        return self._seat(1, link, record)

    def join(self, *, look: bool = True, check: str = "") -> Player:
        """Add a player. With `look`, they then press an idle key, as a person would settle in."""
        model = self.model
        wanted = model.free_seat()
        if wanted is None:
            raise ValueError("five players are seated already")
        if self.dismantled():
            check = "creator-quits"
        check = check or ("numbers" if self.had_company else "join")
        link, constructed, record = self._admit(wanted, check, first=False)
        if self.players and not self.had_company:
            theirs, ours = (self.room.objects_of([each]) for each in (self.players[0].link, link))
            self._shared = {thing for thing in theirs & ours if thing.kind in ("shm", "sem")}
        self.had_company = True
        if self.watches_locks:
            before = link.events.guarded or checksum(constructed)
            self.judge_locks(link, before, record.board, f"Player {wanted} joined", "lock-seats")
        if model.winner:
            model.tell_others(wanted)
            model.seated.add(wanted)
            self.judge_deal(record.board, "rounds")
            number = wanted
        else:
            number = self._place(record.board, wanted, check)
        player = self._seat(number, link, record)
        if look:
            player.settle()
        return player

    def dismantled(self) -> set[Object]:
        """The shared memory and semaphores that the players had in common and that are gone."""
        return {thing for thing in self._shared if not objects.exists(thing)}

    def _admit(self, number: int, check: str, first: bool) -> tuple[Link, bytes, Record]:
        self.script.steps.append(Step(number, JOIN))
        link = self.room.spawn(number, first)
        with self.blaming(check):
            constructed = link.handshake(self.model.layout)
            record = link.receive() if constructed else None
            if constructed is None or record is None:
                stage = "asking for a key" if constructed else "making a Map"
                raise link.failure(f"ended with status {link.child.status} before {stage}")
        self.room.look_at(link)
        return link, constructed, record

    def _place(self, board: bytes, wanted: int, check: str) -> int:
        arrival = judge.arrival(self.model, board, wanted)
        if isinstance(arrival, Failure):
            self.stop(arrival, check)
        number, square = arrival
        self.model.seat(number, square, board)
        if number != wanted:
            message = f"The newcomer is player {number}, but the lowest free number is {wanted}."
            self.report(Failure(message, "numbers", fatal=False))
        return number

    def _seat(self, number: int, link: Link, record: Record) -> Player:
        if self.exact and (record.draws or record.notices):
            message = (
                f"Player {number}'s first counts are {record.draws} and {record.notices}, not 0."
            )
            self.report(Failure(message, "exact-counters", fatal=False))
        self.players.append(Player(self, number, link, record))
        return self.players[-1]

    # ---- judging ----

    def judge_deal(self, board: bytes, check: str | None = None) -> None:
        """Judge a fresh board. Given `check`, whatever stops play on it counts against that one."""
        for failure in judge.deal(self.model, board, self.model.seated, self.exact):
            if check is not None and failure.fatal:
                failure.check = check
            self.report(failure)
        self.model.deal(board)

    def watch_locks(self) -> None:
        """From now on, also judge the use of the semaphore. Call it once a game has started."""
        if "locks" not in self.players[0].link.events.offers:
            raise Skip("The game does not report its semaphore calls; --source adds that.")
        for player in self.players:
            player.link.events.forget_changes()
        self.watches_locks = True

    def judge_locks(
        self, link: Link, before: str, board: bytes | None, deed: str, check: str
    ) -> None:
        """Judge the semaphore calls that went with a deed. `board` is None if nobody saw it."""
        faults = {}
        # The last one out may remove the semaphore without giving it back.
        needed = self.players and "lock-released" not in self.noted
        if needed and not wait_until(
            lambda: link.events.held is None, 0 if link.child.ended() else self.grace
        ):
            then = "ended" if link.child.ended() else "waited for a key"
            faults["lock-released"] = f"{deed}, then {then} while holding the semaphore."
        events = link.events
        if events.spare_unlocks:
            faults["lock-released"] = (
                f"{link.name} gave the semaphore back without having taken it."
            )
        if events.notice_under_lock is not None:
            notice = events.notice_under_lock[:80]
            faults["lock-notices"] = f"{link.name} posted {notice!r} while holding the semaphore."
        if board and not events.account_for(before, checksum(board)):
            faults[check] = f"{deed}, and the board changed while the semaphore was not held."
        for owner, message in faults.items():
            self.report(Failure(message, owner, fatal=False))

    @property
    def grace(self) -> float:
        """How long something may take that a game does of its own accord."""
        return self.settings.timeout / 5

    def eventually(self, condition: Callable[[], object]) -> bool:
        """Whether the condition comes true within the grace."""
        return wait_until(condition, self.grace)

    def expect(self, condition: object, message: str, hint: str = "") -> None:
        """Fail the running check unless the condition holds."""
        if not condition:
            raise self.annotate(Failure(message, hint=hint))

    def charge_everything(self) -> None:
        """From now on, any fault that stops play fails the running check."""
        self._charged = True

    def annotate(self, failure: Failure) -> Failure:
        if not failure.script.steps:
            failure.script = Script(self.script.seed, self.script.steps.copy())
        return failure

    def report(self, failure: Failure) -> None:
        """Fail the running check if the fault is its own; else note it, and go on if possible."""
        if failure.check in EXACT_ONLY and not self.exact:
            return
        if failure.fatal:
            self.stop(failure)
        if failure.check not in self.noted:
            self._route(failure)

    def stop(self, failure: Failure, check: str = "") -> NoReturn:
        """Report a fault that play cannot go past. It is `check`'s unless it names its own."""
        failure.check = "" if self._charged else failure.check or check
        self._route(failure)
        raise Blocked(failure.message, failure)

    def _route(self, failure: Failure) -> None:
        self.annotate(failure)
        if failure.check in ("", self._name) or self._judges(failure.check):
            raise failure
        self.noted.setdefault(failure.check, failure)

    @contextmanager
    def blaming(self, check: str) -> Iterator[None]:
        """Count a crash, a hang or garbage in this block against the named check."""
        try:
            yield
        except Failure as failure:
            self.stop(failure, check)
