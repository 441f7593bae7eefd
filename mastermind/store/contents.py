"""What Mastermind remembers from one run to the next."""

from datetime import date

from goldchase.records import Record
from mastermind import daily
from mastermind.game import Game, Kind
from mastermind.statistics import Statistics


class Notes(Record):
    """What the player has jotted down. `row` and `held` have a dot for each empty place."""

    row: str = ""
    held: str = ""
    crossed: str = ""
    """The colours that are crossed out."""


class Saved(Record):
    """A game, with all that it takes to carry on."""

    number: int
    """No other game has this number. It is also the number of its lock."""
    game: Game
    command: Kind
    """What the command line asked for. The player may have chosen another kind since."""
    notes: Notes = Notes()


class Series(Record):
    """The games that share their statistics."""

    kind: Kind
    hinted: bool

    @classmethod
    def of(cls, game: Game) -> "Series":
        """Daily games form one series, hard or not, since there is only one a day."""
        return cls(daily.KIND if game.day else game.kind, bool(game.hinted))


class DailyResult(Record):
    result: int
    hinted: bool


class Contents:
    def __init__(self) -> None:
        self.unfinished: dict[int, Saved] = {}
        """By number, with the one that was played last at the end."""
        self.results: dict[Series, list[int]] = {}
        """The results in each series, oldest first. Those of daily games are in `dailies`."""
        self.dailies: dict[date, DailyResult] = {}
        self.last_daily: Game | None = None
        """Kept whole, so that its result and review can be seen again on its day."""
        self.show_count = True

    def put(self, saved: Saved) -> None:
        """Keep a game for later, or count its result if it is over."""
        game = saved.game
        self.unfinished.pop(saved.number, None)
        if game.day in self.dailies:
            return
        if not game.over:
            self.unfinished[saved.number] = saved
        elif game.day:
            self.dailies[game.day] = DailyResult(game.result, bool(game.hinted))
            if not self.last_daily or self.last_daily.day != date.today():
                self.last_daily = game
        else:
            self.results.setdefault(Series.of(game), []).append(game.result)

    def statistics(self, series: Series) -> Statistics:
        if series.kind != daily.KIND:
            return Statistics.of(self.results.get(series, []))
        results = {
            day: result for day, (result, hinted) in self.dailies.items() if hinted == series.hinted
        }
        return Statistics.of_days(results, date.today())

    def all_statistics(self) -> dict[Series, Statistics]:
        """Those of each series that has been played, the daily games first."""
        every = [Series(daily.KIND, False), Series(daily.KIND, True), *sorted(self.results)]
        return {series: stats for series in every if (stats := self.statistics(series)).played}
