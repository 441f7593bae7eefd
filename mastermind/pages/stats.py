"""Wins, streaks and a histogram for each kind of game."""

from collections.abc import Mapping

from mastermind.game import LOST
from mastermind.pages.page import Glyphs, Line, Page, Span, paragraph
from mastermind.statistics import Statistics
from mastermind.store.contents import Series

_LONGEST_BAR = 40
_MOST_ROWS = 15
"""A histogram with more rows than this leaves out the empty ones."""


def page(played: Mapping[Series, Statistics], first: Series | None = None, note: str = "") -> Page:
    """The series that is `first` leads, followed by the other one of its kind."""
    order = sorted(played, key=lambda each: (not first or each.kind != first.kind, each != first))

    def lines(width: int, glyphs: Glyphs) -> list[Line]:
        found = [*paragraph(note, width), Line()] if note else []
        if not played:
            return found + paragraph("No game has been finished yet.", width)
        for series in order:
            title = f"{series.kind}, with hints" if series.hinted else str(series.kind)
            found += paragraph(title, width, "bold")
            found += paragraph(_summary(played[series]), width)
            found += [*_histogram(played[series], width, glyphs), Line()]
        return found[:-1]

    return Page("Statistics", lines)


def _summary(stats: Statistics) -> str:
    average = f" Average {stats.average:.2f} guesses." if stats.wins else ""
    return (
        f"Won {stats.wins:,} of {stats.played:,} ({100 * stats.wins // stats.played}%)."
        f"{average} Streak {stats.streak:,}, best {stats.best_streak:,}."
    )


def _histogram(stats: Statistics, width: int, glyphs: Glyphs) -> list[Line]:
    results = sorted(set(stats.histogram) - {LOST})
    if results and results[-1] <= _MOST_ROWS:
        results = list(range(1, results[-1] + 1))
    if stats.histogram[LOST]:
        results.append(LOST)
    most = max(stats.histogram.values())
    longest = max(min(width - len(f"lost  {most:,}"), _LONGEST_BAR), 1)
    lines = []
    for result in results:
        games = stats.histogram[result]
        bar = glyphs.bar * max(games * longest // most, 1) + " " if games else ""
        label = "lost" if result == LOST else f"{result:>4}"
        spans = [Span(f"{label} "), Span(bar, "bad" if result == LOST else "good")]
        lines.append(Line([*spans, Span(f"{games:,}", "plain" if games else "faint")]))
    return lines
