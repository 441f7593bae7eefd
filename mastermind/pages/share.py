"""The result of a daily game, to paste."""

from mastermind import daily
from mastermind.game import Game
from mastermind.pages.page import Glyphs, Line, Page, Span, paragraph

_HOW = (
    "This gives nothing of the code away. In most terminals, hold Shift to select it. "
    "It is also printed when you quit."
)


def page(game: Game) -> Page:
    def lines(width: int, glyphs: Glyphs) -> list[Line]:
        result = [Line([Span(line)]) for line in daily.result_to_paste(game, glyphs.unicode)]
        return [*result, Line(), *paragraph(_HOW, width)]

    return Page("Your result", lines)
