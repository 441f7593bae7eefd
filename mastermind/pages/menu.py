"""The other games that can be played from this one."""

from goldchase.records import Record
from mastermind import daily
from mastermind.game import Kind
from mastermind.pages.page import Glyphs, Line, Page, entry, paragraph
from mastermind.rules import Rules

PRESETS = {
    "Classic": Kind(Rules(4, 6), 10),
    "Quick": Kind(Rules(3, 6), 8),
    "Super": Kind(Rules(5, 8), 12),
    "Bulls and cows": Kind(Rules(4, 10, repeats=False), 10),
    "Marathon": Kind(Rules(6, 10), 15),
}
_NAME_WIDTH = 19


class Option(Record):
    name: str
    meaning: str
    kind: Kind


def options(now: Kind) -> dict[str, Option]:
    """Each option by its key. An option changes one thing about the kind being played `now`."""
    source = "random" if now.source == "daily" else now.source
    sizes = {
        str(number): Option(name, str(kind), kind._replace(hard=now.hard, source=source))
        for number, (name, kind) in enumerate(PRESETS.items(), 1)
    }
    hard = "turn it off" if now.hard else "every guess must fit the replies so far"
    return sizes | {
        "a": Option("Alone", "break a random code", now._replace(source="random")),
        "d": Option(
            "Daily",
            "the same code for everyone, once a day",
            daily.KIND._replace(hard=now.hard),
        ),
        "f": Option(
            "Friend", "a second person sets the code, unseen", now._replace(source="friend")
        ),
        "c": Option(
            "Computer", "think of a code, and I will guess it", now._replace(source="player")
        ),
        "h": Option("Hard mode", hard, now._replace(hard=not now.hard)),
    }


def page(now: Kind, footnote: str) -> Page:
    def lines(width: int, _: Glyphs) -> list[Line]:
        found = paragraph("Choose a size", width, "bold")
        for key, (name, meaning, kind) in options(now).items():
            if key == "a":
                found += [Line(), *paragraph("Or a way to play", width, "bold")]
            playing = "  (now)" if kind == now else ""
            found += entry(f"{key}  {name}", meaning + playing, _NAME_WIDTH, width, key)
        return [*found, Line(), *paragraph(footnote, width)]

    return Page("Other games", lines)
