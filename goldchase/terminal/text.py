"""Text as a terminal shows it: harmless, and measured in columns."""

import sys
from collections.abc import Callable
from functools import cache

_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def harmless(text: str) -> str:
    """`text` with a `?` for each character that would control a terminal or reorder a line."""
    if text.isprintable():
        return text
    import unicodedata

    return "".join(
        "?" if c in _REORDERING or unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c
        for c in text
    )


def width(text: str) -> int:
    """The columns that harmless `text` takes. Like curses, it counts character by character."""
    if text.isascii():
        return len(text)
    return sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if char <= "\xff" or "\u2190" <= char <= "\u21ff" or "\u2500" <= char <= "\u25fc":
        return 1  # These include the games' own glyphs, so a first frame loads no table of widths.
    columns = _system_wcwidth()(ord(char))
    return 1 if columns < 0 else columns  # curses draws a blank for a character it does not know.


@cache
def _system_wcwidth() -> Callable[[int], int]:
    """The function that gives a code point's columns.

    Tables of widths disagree, about Hindi and flags for example. ncurses uses the C library's.
    """
    if sys.platform == "win32":
        from wcwidth import wcwidth

        return lambda code: wcwidth(chr(code))
    import ctypes

    return ctypes.CDLL(None).wcwidth


def clip(text: str, columns: int) -> str:
    """The longest start of `text` that fits in `columns`."""
    if text.isascii():
        return text[: max(columns, 0)]
    for index, char in enumerate(text):
        columns -= _char_width(char)
        if columns < 0:
            return text[:index]
    return text


def wrap(text: str, columns: int) -> list[str]:
    """`text` as lines of at most `columns`, broken at spaces where there are any."""
    lines = []
    while len(line := clip(text, columns) or text[:1]) < len(text):
        space = text.rfind(" ", 1, len(line) + 1)
        lines.append(text[:space] if space > 0 else line)
        text = text[space + 1 :] if space > 0 else text[len(line) :]
    return [*lines, text]
