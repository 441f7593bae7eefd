"""The games' colours, and their numbers on terminals with 8, 16, 256 or millions of colours.

A program cannot count on knowing whether the background is light or dark. So with 256 colours or
more, text is drawn in middle tones that read on both. The 8 and 16 basic colours have too few of
those, so there the screen is painted black and the colours are chosen to read on that.
"""

from goldchase.records import Record

DIRECT = 1 << 24
"""How many colours a terminal has if it takes them as 0xRRGGBB."""
DEFAULT = -1
"""The terminal's own colour for text, or for the background."""

BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE = range(8)
BRIGHT = 8
"""Added to a basic colour, on a terminal that has 16."""


class Shade(Record):
    """One colour, as its number in each size of palette."""

    of_256: int
    of_16: int
    of_8: int

    def number(self, palette_size: int) -> int:
        """The number to give to a terminal that has this many colours."""
        if palette_size == DIRECT:
            return rgb(self.of_256)
        if palette_size >= 256:
            return self.of_256
        return self.of_16 if palette_size >= 16 else self.of_8


class Colour(Record):
    """What one colour's name stands for."""

    text: Shade
    """For text on the screen's background."""
    fill: Shade
    """For the background of a badge."""
    ink: Shade
    """For the text on that badge."""


_DARK_INK = Shade(232, BLACK, BLACK)
_LIGHT_INK = Shade(231, WHITE + BRIGHT, WHITE)


def _basic(of_256: int, colour: int) -> Shade:
    return Shade(of_256, colour, colour)


def _bright(of_256: int, colour: int) -> Shade:
    return Shade(of_256, colour + BRIGHT, colour)


# Basic blue cannot be read on black, so among 8 colours blue and purple text borrow others.
COLOURS = {
    "red": Colour(_bright(196, RED), _bright(160, RED), _LIGHT_INK._replace(of_16=BLACK)),
    "green": Colour(_bright(28, GREEN), _basic(40, GREEN), _DARK_INK),
    "yellow": Colour(_bright(100, YELLOW), _bright(226, YELLOW), _DARK_INK),
    "blue": Colour(Shade(33, BLUE + BRIGHT, CYAN), _basic(26, BLUE), _LIGHT_INK),
    "magenta": Colour(_bright(164, MAGENTA), _bright(207, MAGENTA), _DARK_INK),
    "cyan": Colour(_bright(31, CYAN), _basic(44, CYAN), _DARK_INK),
    "orange": Colour(_basic(166, YELLOW), _basic(208, YELLOW), _DARK_INK),
    "purple": Colour(Shade(99, BLUE + BRIGHT, WHITE), Shade(55, MAGENTA, BLUE), _LIGHT_INK),
    "brown": Colour(_basic(131, YELLOW), _basic(94, RED), _LIGHT_INK),
    "gold": Colour(_bright(136, YELLOW), _bright(220, YELLOW), _DARK_INK),
    "white": Colour(_bright(244, WHITE), _basic(253, WHITE), _DARK_INK),
    "grey": Colour(_basic(244, WHITE), _basic(248, WHITE), _DARK_INK),
    "stone": Colour(_basic(102, WHITE), _basic(138, WHITE), _DARK_INK),
}


def rgb(of_256: int) -> int:
    """The 0xRRGGBB of one of xterm's colours from 16 up: a 6x6x6 cube, then 24 greys."""
    if of_256 >= 232:
        return 0x010101 * (8 + 10 * (of_256 - 232))
    levels = (0, 95, 135, 175, 215, 255)
    red, rest = divmod(of_256 - 16, 36)
    green, blue = divmod(rest, 6)
    return levels[red] << 16 | levels[green] << 8 | levels[blue]
