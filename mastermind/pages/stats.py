"""Wins, streaks and a histogram for each kind of game."""

from collections.abc import Mapping

from mastermind.game import LOST
from mastermind.pages.page import Glyphs, Line, Page, Span, paragraph
from mastermind.record import Record
from mastermind.store.contents import Series

_LONGEST_BAR = 40
_MOST_ROWS = 15
"""A histogram with more rows than this leaves out the empty ones."""


def page(records: Mapping[Series, Record], first: Series | None = None, note: str = "") -> Page:
    """The series that is `first` leads, followed by the other one of its kind."""
    order = sorted(records, key=lambda each: (not first or each.kind != first.kind, each != first))

    def lines(width: int, glyphs: Glyphs) -> list[Line]:
        found = [*paragraph(note, width), Line()] if note else []
        if not records:
            return found + paragraph("No game has been finished yet.", width)
        for series in order:
            title = f"{series.kind}, with hints" if series.hinted else str(series.kind)
            found += paragraph(title, width, "bold")
            found += paragraph(_summary(records[series]), width)
            found += [*_histogram(records[series], width, glyphs), Line()]
        return found[:-1]

    return Page("Statistics", lines)


def _summary(record: Record) -> str:
    average = f" Average {record.average:.2f} guesses." if record.wins else ""
    return (
        f"Won {record.wins:,} of {record.played:,} ({100 * record.wins // record.played}%)."
        f"{average} Streak {record.streak:,}, best {record.best_streak:,}."
    )


def _histogram(record: Record, width: int, glyphs: Glyphs) -> list[Line]:
    results = sorted(set(record.histogram) - {LOST})
    if results and results[-1] <= _MOST_ROWS:
        results = list(range(1, results[-1] + 1))
    if record.histogram[LOST]:
        results.append(LOST)
    most = max(record.histogram.values())
    longest = max(min(width - len(f"lost  {most:,}"), _LONGEST_BAR), 1)
    lines = []
    for result in results:
        games = record.histogram[result]
        bar = glyphs.bar * max(games * longest // most, 1) + " " if games else ""
        label = "lost" if result == LOST else f"{result:>4}"
        spans = [Span(f"{label} "), Span(bar, "bad" if result == LOST else "good")]
        lines.append(Line([*spans, Span(f"{games:,}", "plain" if games else "faint")]))
    return lines
