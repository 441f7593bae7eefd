"""How Mastermind's styles look on a terminal."""

from collections.abc import Iterable

from goldchase.terminal.screen import Terminal
from mastermind.pages.page import Glyphs, Span, Style

_PEG_COLOURS = {
    "A": "red",
    "B": "green",
    "C": "yellow",
    "D": "blue",
    "E": "magenta",
    "F": "cyan",
    "G": "orange",
    "H": "white",
    "I": "purple",
    "J": "brown",
}
_TEXT_COLOURS = {"good": "green", "bad": "red", "faint": "grey", "key": "cyan"}


class Pen:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.glyphs = Glyphs.of(terminal.unicode, terminal.coloured)

    def style(self, style: Style) -> int:
        if style == "reply":  # Black ink on white, so that a black peg is black on any terminal.
            return self._terminal.badge("white") if self._terminal.coloured else 0
        return self._terminal.style(_TEXT_COLOURS.get(style), bold=style not in ("plain", "faint"))

    def peg(self, letter: str) -> int:
        return self._terminal.badge(_PEG_COLOURS[letter])

    def spans(self, y: int, x: int, spans: Iterable[Span]) -> int:
        """Draw them in a row, and return the column after the last."""
        for text, style in spans:
            x = self._terminal.put(
                y, x, text, self.peg(text.strip()) if style == "peg" else self.style(style)
            )
        return x

    def bar(self, y: int, title: str, *choices: str, right: str = "") -> None:
        """A bar across the screen: the title, the first of `choices` that fits, and `right`."""
        terminal, bar = self._terminal, self._terminal.style(reverse=True)
        terminal.put(y, 0, " " * terminal.cols, bar)
        x = terminal.put(y, 1, title and f"{title}  ", bar | terminal.style(bold=True))
        if x + len(right) + 1 > terminal.cols:
            right = ""
        room = terminal.cols - x - (len(right) + 2 if right else 0)
        terminal.put(y, x, next((words for words in choices if len(words) <= room), ""), bar)
        if right:
            terminal.put(y, max(terminal.cols - len(right) - 2, 0), f" {right}", bar)
