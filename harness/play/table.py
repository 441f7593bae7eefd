"""The table that a check plays at. It starts games and seats players for the referee to judge."""

from collections.abc import Callable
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
    """`judges(rule)` says whether a fault against another check's rule fails this one too."""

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
        return self.referee.model

    @property
    def layout(self) -> Layout:
        """The map in play. It is another than was asked for if the game does not read that."""
        return self.referee.model.layout

    @property
    def room(self) -> Room:
        return self.referee.room

    # ---- starting and joining ----

    def start(
        self, layout: Layout | str, *, steal: bool = False, seed: int | None = None
    ) -> Player:
        """Start a game in a fresh room. Returns player 1."""
        layout = mapfile.parse(layout) if isinstance(layout, str) else layout
        self._players = []
        return self._seat(scouting.start(self.referee, layout, steal=steal, seed=seed), look=True)

    def open(self, file: bytes | None) -> None:
        """Take a fresh room with this map file, or with none, and start nobody in it."""
        self.referee.open(file)

    def create(self, layout: Layout, *, rule: Rule | None = None, look: bool = False) -> Player:
        """Start a first player in this room. Not coming up with this layout breaks `rule`."""
        self._players = []
        return self._seat(arrivals.create(self.referee, layout, rule=rule), look)

    def join(self, *, look: bool = True, rule: Rule | None = None) -> Player:
        """Add a player. With `look`, they then press an idle key, as a person would settle in."""
        return self._seat(arrivals.join(self.referee, rule, settled=look), look)

    def _seat(self, seat: Seat, look: bool) -> Player:
        player = Player(self.referee, seat)
        self._players.append(player)
        if look:
            player.look()
            self.referee.script.steps.pop()  # It is part of arriving, so scripts do not list it.
        return player

    def fill(self, most: int, *, least: int = 1) -> list[Player]:
        """Add players up to `most`, or as many as the game can seat. Returns all of them."""
        known = self.referee.workarounds
        if known.most_players < most:
            self.referee.obstacle = Blocked.by(known.no_more_players)
        while len(self.players) < max(least, min(most, known.most_players)):
            self.join()
        return self.players

    def gather(self, layout: Layout, most: int, *, least: int = 1) -> list[Player]:
        """A fresh deal, with up to `most` players. After a win by the strict rules, that takes
        only a new round, and those who are there stay."""
        known = self.referee.workarounds
        if known.most_players < least:
            raise Blocked.by(known.no_more_players)
        if self.strict and self.players and self.model.winner and self.layout == layout:
            self.players[0].press("r")
        else:
            self.start(layout)
        return self.fill(most, least=least)

    # ---- scenes ----

    def attempt(self, scene: Callable[[], object]) -> bool:
        """Play a scene that the check can do without. Returns whether other faults let it."""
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
        """Another table, for a scene that may lead a sound game astray. What it learns of other
        rules is forgotten."""
        self.referee.close()  # A game with fixed names would join the one at this table.
        settings = replace(self.settings, timeout=timeout or self.settings.timeout)
        other = Table(self.game, settings, self.referee.name, lambda rule: False, self.strict)
        other.referee.workarounds = deepcopy(self.referee.workarounds)
        other.referee.film = self.referee.film
        return other

    # ---- judging ----

    def watch_locks(self) -> None:
        """From now on, also judge the use of the semaphore. Call it once a game has started."""
        if "locks" not in self.players[0].link.events.offers:
            raise Skip("The game does not report its semaphore calls; --source adds that.")
        for player in self.players:
            player.link.events.forget_changes()
        self.referee.watches_locks = True

    def eventually(self, condition: Callable[[], object]) -> bool:
        """Whether the condition comes true before long."""
        return self.referee.eventually(condition)

    def expect(self, condition: object, message: str, hint: str = "") -> None:
        """Fail the running check unless the condition holds."""
        if not condition:
            raise self.referee.annotate(Failure(message, hint=hint))
