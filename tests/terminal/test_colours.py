"""Every colour can be read, by WCAG's measure: 3 to 1 for a marker, 4.5 to 1 on a badge."""

import pytest

from goldchase.terminal.colours import COLOURS, DIRECT, rgb

BACKGROUNDS = [0x000000, 0x1E1E1E, 0x002B36, 0x300A24, 0xFFFFFF, 0xFDF6E3]
"""Black, white, and the defaults of VS Code, Solarized and Ubuntu."""

BASIC = {
    "xterm": "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5"
    " 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff",
    "Windows Terminal": "0c0c0c c50f1f 13a10e c19c00 0037da 881798 3a96dd cccccc"
    " 767676 e74856 16c60c f9f1a5 3b78ff b4009e 61d6d6 f2f2f2",
}


def luminance(colour):
    levels = [byte / 255 for byte in colour.to_bytes(3)]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in levels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(one, other):
    dark, light = sorted([luminance(one), luminance(other)])
    return (light + 0.05) / (dark + 0.05)


def test_rgb_is_xterms():
    assert [rgb(n) for n in (16, 220, 231, 244)] == [0x000000, 0xFFD700, 0xFFFFFF, 0x808080]


@pytest.mark.parametrize("name", COLOURS)
def test_a_colour_reads_on_light_and_dark_backgrounds(name):
    text, fill, ink = (shade.number(DIRECT) for shade in COLOURS[name])
    assert min(contrast(text, background) for background in BACKGROUNDS) >= 3
    assert contrast(ink, fill) >= 4.5
    assert min(text, fill, ink) >= 256, "direct-colour terminals take small numbers as indexes"


@pytest.mark.parametrize(("theme", "size"), [("xterm", 8), ("xterm", 16), ("Windows Terminal", 16)])
def test_the_basic_colours_read_on_black(theme, size):
    palette = [int(colour, 16) for colour in BASIC[theme].split()]
    for name, colour in COLOURS.items():
        text, fill, ink = (palette[shade.number(size)] for shade in colour)
        assert contrast(text, palette[0]) >= 3, name
        assert contrast(ink, fill) >= 3, name
