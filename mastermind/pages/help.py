"""The rules and the keys."""

from collections.abc import Sequence

from mastermind.game import Kind
from mastermind.pages.page import Glyphs, Line, Page, Span, entry, paragraph

_COMMON = (
    ("m", "other games: sizes, the daily game, hard mode, two players"),
    ("s, k", "see your statistics; hide or show the count of codes left"),
    ("q", "quit; a game that is being saved comes back next time"),
)
_KEY_WIDTH = 17


def page(kind: Kind, keys: Sequence[tuple[str, str]]) -> Page:
    def lines(width: int, glyphs: Glyphs) -> list[Line]:
        found = paragraph(f"The code has {kind.rules}. Each guess gets a reply in pegs:", width)
        for peg, meaning in (
            (glyphs.reply(1, 0), "black (b): a colour in the right place"),
            (glyphs.reply(0, 1), "white (w): a further colour that is in the code elsewhere"),
        ):
            first, *others = paragraph(meaning, max(width - 4, 1))
            found.append(Line([peg, Span(" "), *first.spans]))
            found += [Line([Span(" " * 4), *line.spans]) for line in others]
        found += paragraph(
            "A reply does not say which pegs it is about. Each counts only once.", width
        )
        if kind.hard:
            found += paragraph("In hard mode, a guess must fit all the replies so far.", width)
        found.append(Line())
        for key, meaning in (*keys, *_COMMON):
            found += entry(key, meaning, _KEY_WIDTH, width)
        return found

    return Page("Help", lines)
