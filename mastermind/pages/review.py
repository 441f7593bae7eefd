"""The review of a finished game, as a table; or guess by guess, where a table does not fit."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mastermind.game import Game
from mastermind.pages.page import Glyphs, Line, Page, Span, Style, paragraph
from mastermind.rules import broken_reply

if TYPE_CHECKING:
    from mastermind.solver import ReviewItem

Cell = list[Span]

_LONGEST_SHOWN = 20
"""A longer guess is known by its number alone."""
_GRADES: Sequence[tuple[float, str, Style]] = (
    (0.1, "good", "good"),
    (0.3, "fair", "plain"),
    (float("inf"), "poor", "bad"),
)
"""The word for a guess whose cost is below each figure."""
_NOTABLE_LUCK = 0.3

_MEANINGS = (
    "Left is the number of codes that were still possible after the reply.",
    "Cost is how many more guesses yours takes than the solver's, on average.",
    "Luck is how many guesses the reply saved, against an average reply.",
    "A guess that was ruled out cannot win, but may still tell you the most.",
)
_ESTIMATES = "A figure marked ~ is an estimate: this game is too large to play out in full."
_TOO_LARGE = "This game has too many codes to count, so there are no costs and no luck to show."


def page(game: Game, verdict: str, items: "Sequence[ReviewItem] | None") -> Page:
    """`items` is None for a game that is too large for the solver."""
    notes = [*_MEANINGS] if items else [_TOO_LARGE]
    if items and not all(item.exact for item in items):
        notes.append(_ESTIMATES)
    summary = f"{verdict} {_summary(items)}" if items else verdict
    rules = game.kind.rules
    optimal = rules.small and rules.repeats  # Else the solver has not tried every guess.
    broken = [broken_reply(turn.guess, game.turns[:row]) for row, turn in enumerate(game.turns)]

    def lines(width: int, glyphs: Glyphs) -> list[Line]:
        rows = []
        for row, number in enumerate(broken):
            cells = _turn_cells(game, row, width, glyphs)
            if items:
                cells |= _solver_cells(items[row], optimal)
            rows.append(cells | {"ruled out": [Span(f"by reply {number}")] if number else []})
        found = [*paragraph(summary, width, "bold"), Line()]
        found += _table(rows, width) or _list(rows, width)
        return [*found, Line(), *(line for note in notes for line in paragraph(note, width))]

    return Page("Review", lines)


def _cost(item: "ReviewItem") -> float:
    """It is below 0 for a guess that beats the solver's."""
    return item.expected - item.best_expected


def _summary(items: "Sequence[ReviewItem]") -> str:
    about = "" if all(item.exact for item in items) else "about "
    cost, luck = sum(map(_cost, items)), sum(item.luck for item in items)
    choices = (
        f"{'cost' if cost > 0 else 'saved'} {about}{abs(cost):.2f}" if cost else "cost nothing"
    )
    return (
        f"The solver needs {about}{items[0].best_expected:.2f} guesses on average. Your choices "
        f"{choices}, and luck {'saved' if luck >= 0 else 'cost'} you {about}{abs(luck):.2f}."
    )


def _turn_cells(game: Game, row: int, width: int, glyphs: Glyphs) -> dict[str, Cell]:
    turn, length = game.turns[row], game.kind.rules.length
    cells = {"#": [Span(f"{row + 1:>2}")], "guess": [], "reply": [Span(turn.reply)]}
    if length <= _LONGEST_SHOWN:
        face = " {} " if length <= 4 and width >= 78 else "{}"
        cells["guess"] = [Span(face.format(letter), "peg") for letter in turn.guess]
    if length <= 6:
        cells["reply"] = [glyphs.reply(turn.black, turn.white, length)]
    return cells


def _solver_cells(item: "ReviewItem", optimal: bool) -> dict[str, Cell]:
    mark, cost, luck = "" if item.exact else "~", _cost(item), round(item.luck, 1)
    grade, style = next((word, style) for below, word, style in _GRADES if cost < below)
    if cost <= 0 and (optimal or item.before <= 2):
        grade = "best"
    fortune = []
    if abs(luck) >= _NOTABLE_LUCK:
        fortune = [Span(" lucky", "good") if luck > 0 else Span(" unlucky", "bad")]
    return {
        "left": [Span(f"{item.after:,}")],
        "cost": [Span(f"{mark}{cost:.2f} "), Span(grade, style)],
        "solver": [Span(item.best)],
        "luck": [Span(f"{mark}{luck:+.1f}" if luck else f"{mark} 0.0"), *fortune],
    }


def _width(cell: Cell) -> int:
    return sum(len(span.text) for span in cell)


def _table(rows: Sequence[dict[str, Cell]], width: int) -> list[Line] | None:
    """None if it is too wide."""
    heading = {name: [Span(f"{name:>2}", "key")] for name in rows[0]}
    widths = {name: max(_width(row[name]) for row in [heading, *rows]) for name in heading}
    spare = width - sum(widths.values())
    gap = min(spare // (len(widths) - 1), 2)
    if gap < 1:
        return None
    return [
        Line(
            [
                span
                for name, cell in row.items()
                for span in (*cell, Span(" " * (widths[name] - _width(cell) + gap)))
            ]
        )
        for row in [heading, *rows]
    ]


def _list(rows: Sequence[dict[str, Cell]], width: int) -> list[Line]:
    """Each guess on a line of its own, and its other cells, named, on as few more as will do."""
    lines = []
    for row in rows:
        number, guess, reply, *_ = row.values()
        lines.append(Line([*number, Span(" "), *guess, Span(" "), *reply]))
        indent = [Span("   " if width > 30 else "")]
        spans = indent
        for name, cell in list(row.items())[3:]:
            named = [Span(f"{name} ", "key"), *cell]
            if cell and spans != indent and _width(spans + named) > width:
                lines.append(Line(spans))
                spans = indent
            if cell:
                spans = [*spans, *named, Span("  ")]
        if spans != indent:
            lines.append(Line(spans))
    return lines
