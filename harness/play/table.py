"""The table that a check plays at. It starts games and seats players for the referee to judge."""

from collections.abc import Callable
from typing import Self

from harness.driver.game import Game, Settings
from harness.driver.room import Room
from harness.play.player import Player
from harness.play.referee import Referee
from harness.spec import mapfile
from harness.spec.board import Layout
from harness.spec.failure import Failure
from harness.spec.model import Model
from harness.spec.rules import Rule


class Table:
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
        return [player for player in self._players if player.playing]

    @property
    def model(self) -> Model:
        return self.referee.model

    @property
    def room(self) -> Room:
        return self.referee.room

    def start(
        self, layout: Layout | str, *, steal: bool = False, seed: int | None = None
    ) -> Player:
        """Start a game in a fresh room. Returns player 1."""
        layout = mapfile.parse(layout) if isinstance(layout, str) else layout
        self.referee.open(layout.text().encode(), steal=steal, seed=seed)
        player = self.create(layout, steal=steal)
        player.settle()
        return player

    def create(
        self, layout: Layout, *, steal: bool = False, rule: Rule | None = Rule.START
    ) -> Player:
        self._players = [Player(self.referee, self.referee.create(layout, steal=steal, rule=rule))]
        return self._players[0]

    def join(self, *, look: bool = True, rule: Rule | None = None) -> Player:
        """Add a player. With `look`, they then press an idle key, as a person would settle in."""
        player = Player(self.referee, self.referee.join(rule=rule))
        self._players.append(player)
        if look:
            player.settle()
        return player

    def watch_locks(self) -> None:
        self.referee.watch_locks()

    def eventually(self, condition: Callable[[], object]) -> bool:
        return self.referee.eventually(condition)

    def expect(self, condition: object, message: str, hint: str = "") -> None:
        """Fail the running check unless the condition holds."""
        if not condition:
            raise self.referee.annotate(Failure(message, hint=hint))
