"""What a page is made of."""

from collections.abc import Callable, Sequence
from typing import Literal

from goldchase.records import Record
from goldchase.terminal import text

Style = Literal["plain", "good", "bad", "faint", "bold", "key", "peg", "reply"]


class Span(Record):
    """Text in one style. A "peg" takes the colour of the letter in it."""

    text: str
    style: Style = "plain"


class Line(Record):
    spans: Sequence[Span] = ()
    key: str = ""
    """The key that choosing this line presses, if it can be chosen."""

    def __str__(self) -> str:
        return "".join(span.text for span in self.spans).rstrip()


class Glyphs(Record):
    black: str
    white: str
    hole: str
    rule: str
    pointer: str
    bar: str

    @classmethod
    def of(cls, unicode: bool, coloured: bool) -> "Glyphs":
        """A disc needs colour to be black: without, it would be white on a dark terminal."""
        pegs = "●○" if unicode and coloured else "Xo"
        return cls(*pegs, *("·─►█" if unicode else ".->#"))

    @property
    def unicode(self) -> bool:
        return not self.hole.isascii()

    def reply(self, black: int, white: int, length: int = 1) -> Span:
        """The pegs of a reply, with a margin that parts a black one from a dark screen."""
        pegs = (self.black * black + self.white * white).ljust(length, self.hole)
        return Span(f" {pegs} ", "reply")


class Page(Record):
    title: str
    lines: Callable[[int, Glyphs], list[Line]]
    """Its lines, for a screen of so many columns."""


def paragraph(words: str, width: int, style: Style = "plain") -> list[Line]:
    return [Line([Span(line, style)]) for line in text.wrap(words, width)]


def entry(term: str, meaning: str, indent: int, width: int, key: str = "") -> list[Line]:
    """A term with its meaning beside it; or below it, on a narrow screen."""
    if width < 2 * indent:
        rows = [[Span(term, "key")], *([Span(line)] for line in text.wrap(meaning, width))]
    else:
        rows = [
            [Span(("" if number else term).ljust(indent), "key"), Span(line)]
            for number, line in enumerate(text.wrap(meaning, width - indent))
        ]
    return [Line(spans, key) for spans in rows]
