"""Small helpers for wording."""

import unicodedata


def printable(text: str) -> str:
    """Spell out whatever a terminal or an XML parser would not take as plain text."""
    return "".join(
        ascii(char)[1:-1]
        if char != "\n" and unicodedata.category(char) in {"Cc", "Cf", "Cn", "Cs", "Zl", "Zp"}
        else char
        for char in text.expandtabs(4)
    )


def marks(points: float) -> str:
    """In full, and a whole number without a point."""
    return f"{points:.15g}"


def count(number: int, noun: str) -> str:
    """'no notices', '1 notice', '2 notices'."""
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"
