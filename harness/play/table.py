"""The table that a check plays at. It starts games and seats players for the referee to judge."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Self

from harness.driver.game import Game, Settings
from harness.driver.room import Room
from harness.play.player import Player
from harness.play.referee import arrivals, scouting
from harness.play.referee.core import Referee, Seat
from harness.spec import mapfile
from harness.spec.board import SEATS, Layout
from harness.spec.failure import Blocked, Failure, Skip, is_slow
from harness.spec.model import Model
from harness.spec.rules import Rule


class Table:
    """One check's games, one at a time.

    `name` is the check's, and decides its deals. `judges(rule)` says whether a fault against
    another check's rule fails this one too.
    """

    def __init__(
        self,
        game: Game,
        settings: Settings,
        name: str = "",
        judges: Callable[[Rule], bool] = lambda rule: True,
        strict: bool = False,
    ) -> None:
        self.game, self.settings = game, settings
        self.referee = Referee(game, settings, name, judges, strict)
        self.strict = self.referee.strict
        # The bundled game is slow to start, and has one piece of code for every seat and tests of
        # its own. So the scenes that only repeat a case for another seat are left out for it.
        self.thorough = not game.strict
        self.seats_to_try = len(SEATS) if self.thorough else 3
        self.remark = ""  # shown beside a pass
        self._needs_locks = False
        self._players: list[Player] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.referee.close()
        finally:
            self.referee.close()  # in case Ctrl-C came before the first could put it off

    @property
    def players(self) -> list[Player]:
        """Those whose games still run, in the order in which they came."""
        return [player for player in self._players if player.playing]

    @property
    def model(self) -> Model:
        if not hasattr(self.referee, "model"):
            raise ValueError("no game has been started; call table.start first")
        return self.referee.model

    @property
    def layout(self) -> Layout:
        """The map in play. It is not the one that was asked for if the game cannot play that."""
        return self.model.layout

    @property
    def room(self) -> Room:
        return self.referee.room

    # ---- what is known of the game's other faults ----

    @property
    def noted(self) -> Mapping[Rule, Failure]:
        """The faults that this check has seen and that belong to other checks."""
        return self.referee.noted

    @property
    def plays_our_maps(self) -> bool:
        return not self.referee.workarounds.maps

    @property
    def most_players(self) -> int:
        """Five, until it turns out that the game cannot seat so many."""
        return self.referee.workarounds.most_players

    def too_few_seats(self) -> Blocked:
        """What to raise if the game cannot seat as many players as a scene needs."""
        return Blocked.by(self.referee.workarounds.no_more_players)

    # ---- starting and joining ----

    def start(
        self,
        layout: Layout | str,
        *,
        steal: bool = False,
        seed: int | None = None,
        look: bool = True,
    ) -> Player:
        """Start a game in a fresh room. Returns player 1. `look` is as for `join`."""
        layout = mapfile.parse(layout) if isinstance(layout, str) else layout
        self._players = []
        return self._seat(scouting.start(self.referee, layout, steal=steal, seed=seed), look)

    def open(self, file: Layout | bytes | None) -> None:
        """Take a fresh room with this map file, or with none, and start nobody in it."""
        self.referee.open(mapfile.text(file).encode() if isinstance(file, Layout) else file)

    def create(self, layout: Layout, *, rule: Rule | None = None, look: bool = False) -> Player:
        """Start a first player in this room. It breaks `rule` if their board has another layout.

        Unlike `start`, this never falls back on another map.
        """
        self._players = []
        return self._seat(arrivals.create(self.referee, layout, rule=rule), look)

    def join(self, *, look: bool = True, rule: Rule | None = None) -> Player:
        """Add a player. With `look`, they then press a key that does nothing."""
        if self.model.free_seat() is None:
            raise ValueError("five players are seated already")
        return self._seat(arrivals.join(self.referee, rule, settled=look), look)

    def _seat(self, seat: Seat, look: bool) -> Player:
        player = Player(self.referee, seat)
        self._players.append(player)
        if self._needs_locks:
            _require_lock_reports(player)
        if look:
            player.look()
            self.referee.script.steps.pop()  # It is part of arriving, so scripts do not list it.
        return player

    def fill(self, most: int) -> list[Player]:
        """Add players up to `most`, or as many as the game can seat. Returns all of them."""
        if self.most_players < most:
            self.referee.obstacle = self.too_few_seats()
        while len(self.players) < min(most, self.most_players):
            self.join()
        return self.players

    def gather(self, layout: Layout | str, count: int, *, least: int | None = None) -> list[Player]:
        """A fresh deal with this many players. If the game seats fewer, the `least` will do.

        After a win by the strict rules, that takes only a new round, and those who are there stay.
        """
        if self.most_players < (least or count):
            raise self.too_few_seats()
        if self.strict and self.players and self.model.winner and self.layout == layout:
            self.players[0].press("r")
        else:
            self.start(layout)
        return self.fill(count)

    # ---- scenes: a scene is a function that starts a game and plays a part of a check in it ----

    def attempt(self, scene: Callable[[], object]) -> bool:
        """Play an optional scene. Returns False if another check's fault stopped it."""
        obstacle = self.referee.obstacle
        return not (obstacle and is_slow(obstacle.cause)) and not self.referee.play(scene)

    def require(self, *scenes: Callable[[], object]) -> None:
        """Play the first of these scenes that other faults allow. If none, skip the check."""
        stops = []
        for scene in scenes:
            if not (blocked := self.referee.play(scene)):
                return
            stops.append(blocked)
        last = next((stop for stop in stops[::-1] if stop.cause), stops[0])
        raise Skip(str(last), last.cause)

    def aside(self, timeout: float | None = None) -> "Table":
        """Another table, for a scene that even a correct game may not get through. Faults against
        other checks' rules that it sees there do not count."""
        self.referee.close()  # A game with fixed names would join the one at this table.
        settings = replace(self.settings, timeout=timeout or self.settings.timeout)
        other = Table(self.game, settings, self.referee.name, lambda rule: False, self.strict)
        other.referee.workarounds = deepcopy(self.referee.workarounds)
        other.referee.film = self.referee.film
        return other

    # ---- judging ----

    def watch_locks(self) -> None:
        """From now on, also judge the use of the semaphore, in this game and in later ones."""
        self._needs_locks = self.referee.always_watches_locks = True
        for player in self.players:
            _require_lock_reports(player)
            player.link.events.forget_changes()
            self.referee.watches_locks = True

    def judge_only(self, rules: set[Rule]) -> None:
        """In a check of `every_rule`, leave all other classic rules to their own checks."""
        judges = self.referee.judges
        if not self.strict:
            self.referee.judges = lambda rule: judges(rule) and rule in rules

    def eventually(self, condition: Callable[[], object]) -> bool:
        """Whether the condition comes true within a fifth of the time-out."""
        return self.referee.eventually(condition)

    def expect(self, condition: object, message: str, hint: str = "") -> None:
        """Fail the running check unless the condition holds."""
        if not condition:
            raise self.referee.annotate(Failure(message, hint=hint))


def _require_lock_reports(player: Player) -> None:
    if "locks" not in player.link.events.offers:
        raise Skip("The game does not report its semaphore calls; --source adds that.")
