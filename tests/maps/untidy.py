"""Maps as people save them, for the tests of both the game's reader and the harness's."""

from pathlib import Path

VERSION_1 = Path(__file__).parent / "samples" / "version-1.txt"
VERSION_1_ROWS = [
    "***** ******",
    "*     *    *",
    "* **  * ** *",
    "  **        ",
    "*      **  *",
    "******** ***",
]

KEEP_THEIR_FLOOR = [
    ["     ", "     "],
    ["     ", "  *  ", "     "],
    ["       ", " ** ** ", "       "],
    ["      ", " **** ", " **** ", "      "],
    ["       ", " *     ", "       ", "     * ", "       "],
    ["** **", "     ", "** **", "     ", "** **"],
    [".....", ".***.", ".* *.", ".* *.", "....."],
    ["** **.", "*   * ", "***** "],
]


def savings(clean):
    """Pairs of a habit, and the bytes that it makes of a clean, walled map."""
    count, *rows = lines = clean.splitlines()

    def saved(lines, end="\n"):
        return "".join(line + end for line in lines).encode()

    yield "a trailing space", saved(lines, " \n")
    yield "a trailing tab", saved(lines, "\t\n")
    yield "ragged ends", saved(line + " " * (at % 4) for at, line in enumerate(lines))
    yield "stripped ends", saved(line.rstrip() for line in lines)
    yield "indented", saved("    " + line for line in lines)
    yield "rows indented", saved([count, *("  " + row for row in rows)])
    yield "indented by a tab", saved("\t" + line for line in lines)
    yield "double-spaced", saved(lines, "\n\n")
    yield "line ends converted twice", saved(lines, "\r\r\n")
    yield "copied from a terminal", saved(line.ljust(210) for line in [count, "", *rows, "", ""])
    yield "hashes and dots", clean.replace("*", "#").replace(" ", ".").encode()
    yield "PowerShell", saved(lines, "\r\n").decode().encode("utf-16")
    yield "UTF-16, big-endian", ("\ufeff" + clean).encode("utf-16-be")
    untidy = saved(("  " + line.replace("*", "#") for line in lines), " \r\n  \r\n")
    yield "all at once", untidy.decode().encode("utf-16")
