"""Wins, streaks and averages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby

from goldchase.records import Record
from mastermind.game import LOST


class Statistics(Record):
    """They describe one series of games."""

    histogram: Counter[int]
    """How many games had each result."""
    streak: int
    best_streak: int

    @classmethod
    def of(cls, results: Sequence[int]) -> "Statistics":
        runs = [len(list(run)) if won else 0 for won, run in groupby(results, bool)] or [0]
        return cls(Counter(results), runs[-1], max(runs))

    @classmethod
    def of_days(cls, results: Mapping[date, int], today: date) -> "Statistics":
        """A streak of daily games also ends at a day that was missed. Today is not missed yet."""
        days, series = sorted(results), []
        for day, following in zip(days, [*days[1:], today], strict=False):
            series.append(results[day])
            if (following - day).days > 1:
                series.append(LOST)
        return cls.of(series)._replace(histogram=Counter(results.values()))

    @property
    def played(self) -> int:
        return self.histogram.total()

    @property
    def wins(self) -> int:
        return self.played - self.histogram[LOST]

    @property
    def average(self) -> float:
        """The guesses that a win took."""
        return sum(guesses * games for guesses, games in self.histogram.items()) / self.wins

    def __str__(self) -> str:
        average = f", average {self.average:.1f}" if self.wins else ""
        return f"won {self.wins:,} of {self.played:,}{average}"
