"""How well one way of starting a game works, so that the best can be chosen."""

from enum import IntEnum

from harness.driver.game import Game, Settings
from harness.play.table import Table
from harness.spec.board import Layout
from harness.spec.failure import is_slow
from harness.spec.rules import Rule


class Rating(IntEnum):
    NOTHING = 0
    STARTS_ON_ANOTHER_MAP = 1
    JOINS_ON_ANOTHER_MAP = 2
    STARTS = 3
    JOINS_AS_ANOTHER_NUMBER = 4
    JOINS = 5


def rate(game: Game, settings: Settings, layout: Layout) -> tuple[Rating, bool]:
    """How far the game gets on this map, and whether finding out took a time-out."""
    ratings = [Rating.NOTHING]
    with Table(game, settings, judges=lambda rule: False) as table:

        def scene() -> None:
            table.start(layout)
            ours = Rule.START not in table.noted
            ratings.append(Rating.STARTS if ours else Rating.STARTS_ON_ANOTHER_MAP)
            joins = Rating.JOINS if table.join().number == 2 else Rating.JOINS_AS_ANOTHER_NUMBER
            ratings.append(joins if ours else Rating.JOINS_ON_ANOTHER_MAP)

        blocked = table.referee.play(scene, deals=2)
    return max(ratings), bool(blocked and is_slow(blocked.cause))
