"""The map file format: a gold count, then rows of `*` and spaces."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from goldchase.board import MAX_SIDE, WALL, Layout, survey
from goldchase.errors import Refused

MAX_LINE = 4 * MAX_SIDE
"""Characters in a line, and lines in a file: room for the spaces and empty lines of editors."""

_TO_BOARD = bytes.maketrans(b" *", bytes([0, WALL]))
_LIMIT = f"a map has at most {MAX_SIDE} rows and {MAX_SIDE} columns"


class BadMap(Refused):
    """What is wrong in a map, and where."""

    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")


def parse(lines: Iterable[str]) -> Layout:
    """Read a map, taking no more of `lines` than it needs to refuse one.

    Bytes that were not UTF-8 are expected as the surrogates of `errors="surrogateescape"`.
    """
    numbered = _numbered(lines)
    count_line, gold = _read_count(numbered)
    first_line, rows = _read_rows(numbered)
    skipped, rows, width = _trim(rows)
    first_line += skipped
    if not rows or not width:
        raise BadMap(count_line + 1, 1, "no rows; after the count, draw the map in * and spaces")
    if len(rows) > MAX_SIDE:
        raise BadMap(first_line + MAX_SIDE, 1, f"too many rows; {_LIMIT}")
    if width > MAX_SIDE:
        wide = next(index for index, row in enumerate(rows) if len(row) > MAX_SIDE)
        raise BadMap(first_line + wide, MAX_SIDE + 1, f"too many columns; {_LIMIT}")
    walls = "".join(row[:width].ljust(width) for row in rows).encode().translate(_TO_BOARD)
    layout = survey(walls, width, gold)
    if gold >= len(layout.region):
        raise BadMap(
            count_line,
            1,
            f"no room for the gold and one player in the largest open area "
            f"({len(layout.region)} squares); lower the count or add floor",
        )
    return layout


def _numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if number > MAX_LINE:
            raise BadMap(number, 1, f"too many lines; {_LIMIT}")
        line = line.removesuffix("\n").replace("\N{NO-BREAK SPACE}", " ")
        yield number, line
        if len(line) > MAX_LINE:  # Checked last, since a stray character is the better clue.
            raise BadMap(number, MAX_SIDE + 1, f"too many columns; {_LIMIT}")


def _read_count(numbered: Iterator[tuple[int, str]]) -> tuple[int, int]:
    """The count's line number, and the count."""
    way_out = "the first line is how many pieces of gold to hide, such as 5"
    for number, line in numbered:
        count = line.strip(" ")
        if not count:
            continue
        column = line.index(count) + 1
        if stray := re.search("[^0-9]", count):
            if re.fullmatch("-[0-9]+", count):
                raise BadMap(number, column, f"the gold count is negative; {way_out}")
            if count[0] == "*":
                raise BadMap(number, column, f"the gold count is missing; {way_out}")
            raise _stray(number, column + stray.start(), stray[0], f"the gold count; {way_out}")
        if len(count.lstrip("0")) > len(str(MAX_SIDE**2)):
            raise BadMap(number, column, "no room for that much gold on any map; lower the count")
        return number, int(count)
    raise BadMap(1, 1, f"the gold count is missing; {way_out}")


def _read_rows(numbered: Iterator[tuple[int, str]]) -> tuple[int, list[str]]:
    """The number of the line after the count, and the lines from there on."""
    rows: list[str] = []
    number = first_wall_line = 0
    for number, line in numbered:
        if stray := re.search("[^* ]", line):
            raise _stray(
                number, stray.start() + 1, stray[0], "a row; use * for wall, space for floor"
            )
        if (last_wall := line.rfind("*")) >= MAX_SIDE:
            raise BadMap(number, MAX_SIDE + 1, f"too many columns; {_LIMIT}")
        if last_wall >= 0:
            first_wall_line = first_wall_line or number
            if number - first_wall_line >= MAX_SIDE:
                raise BadMap(number, 1, f"too many rows; {_LIMIT}")
        rows.append(line)
    return number - len(rows) + 1, rows


def _stray(line: int, column: int, char: str, place: str) -> BadMap:
    if "\udc80" <= char <= "\udcff":
        return BadMap(line, column, "this is not UTF-8 text; save the map as plain UTF-8")
    name = {"\t": "a tab", "\0": "a NUL byte (binary or UTF-16 data)"}.get(char, repr(char))
    return BadMap(line, column, f"{name} does not belong in {place}")


def _trim(lines: list[str]) -> tuple[int, list[str], int]:
    """Drop the blank lines around the rows. Returns how many came first, the rows and the width."""
    walled = [index for index, line in enumerate(lines) if "*" in line]
    sure = lines[walled[0] : walled[-1] + 1] if walled else [line for line in lines if line]
    width = _width(sure)
    kept = [index for index, line in enumerate(lines) if "*" in line or len(line) >= width > 0]
    if not kept:
        return 0, [], 0
    rows = lines[kept[0] : kept[-1] + 1]
    return kept[0], rows, _width(rows)


def _width(rows: list[str]) -> int:
    votes = Counter(map(len, rows))
    commonest = max(votes, key=lambda length: (votes[length], length), default=0)
    return max([commonest, *(row.rfind("*") + 1 for row in rows)])
