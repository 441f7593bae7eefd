"""Reading a map file. The game has its own reader; the two must not share their mistakes."""

import io
import re
from collections.abc import Iterator
from statistics import multimode
from typing import TextIO

from harness.spec.board import LONGEST_SIDE, WALL, Layout
from harness.spec.failure import Refusal

# Editors add spaces and empty lines, so a file may run this far past the largest map.
SLACK = 4 * LONGEST_SIDE
TOO_WIDE = f"a map has at most {LONGEST_SIDE} columns"
TOO_TALL = f"a map has at most {LONGEST_SIDE} rows"


class _Flaw(Exception):
    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")


def read(path: str) -> Layout:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return _layout(file)
    except OSError as error:
        raise Refusal(f"cannot read the map {path}: {error.strerror}") from None
    except _Flaw as flaw:
        raise Refusal(f"{path}, {flaw}") from None


def parse(text: str) -> Layout:
    try:
        return _layout(io.StringIO(text, newline=None))
    except _Flaw as flaw:
        raise Refusal(f"the map's {flaw}") from None


def _lines(file: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: file.readline(SLACK), ""), 1):
        if undecoded := re.search("[\udc80-\udcff]", line):
            raise _Flaw(number, undecoded.start() + 1, "this is not UTF-8; save the file as UTF-8")
        if len(line) == SLACK:
            raise _Flaw(number, LONGEST_SIDE + 1, TOO_WIDE)
        if number > SLACK:
            raise _Flaw(number, 1, TOO_TALL)
        yield number, line.rstrip("\n").replace("\N{NO-BREAK SPACE}", " ")


def _layout(file: TextIO) -> Layout:
    lines = _lines(file)
    first, count = next((entry for entry in lines if entry[1].strip(" ")), (1, ""))
    if not re.fullmatch(" *[0-9]+ *", count):
        raise _Flaw(first, 1, "a map begins with its gold count, a whole number from 0 up")

    rows: list[str] = []
    top = 0  # the first line with a wall
    for number, line in lines:
        if stray := re.search("[^ *]", line):
            found = "a tab" if stray[0] == "\t" else repr(stray[0])
            raise _Flaw(number, stray.start() + 1, f"found {found}; a row holds only * and spaces")
        if line.rfind("*") >= LONGEST_SIDE:
            raise _Flaw(number, LONGEST_SIDE + 1, TOO_WIDE)
        if "*" in line and number - (top := top or number) >= LONGEST_SIDE:
            raise _Flaw(number, 1, TOO_TALL)
        rows.append(line)

    rows, width = _trim(rows)
    if not width:
        raise _Flaw(first + 1, 1, "the map has no rows; draw them below the count")
    if len(rows) > LONGEST_SIDE or width > LONGEST_SIDE:
        raise _Flaw(first + 1, 1, TOO_WIDE if width > LONGEST_SIDE else TOO_TALL)
    drawn = "".join(row[:width].ljust(width) for row in rows).encode()
    walls = drawn.translate(bytes.maketrans(b" *", bytes([0, WALL])))
    layout = Layout(len(rows), width, walls, int(count))
    if not any(len(region) > layout.gold for region in layout.regions()):
        raise _Flaw(first, 1, "no room for this much gold and a player; lower the count")
    return layout


def _trim(lines: list[str]) -> tuple[list[str], int]:
    """The lines that are rows, and their width."""
    walled = [index for index, line in enumerate(lines) if "*" in line]
    certain = lines[walled[0] : walled[-1] + 1] if walled else list(filter(None, lines))
    full = max(_width(certain), 1)
    kept = [index for index, line in enumerate(lines) if "*" in line or len(line) >= full]
    rows = lines[kept[0] : kept[-1] + 1] if kept else []
    return rows, _width(rows)


def _width(rows: list[str]) -> int:
    commonest = max(multimode(map(len, rows)), default=0)
    return max([commonest, *(row.rfind("*") + 1 for row in rows)])
