"""Reading a map file. The game has its own reader; the two must not share their mistakes."""

import io
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from statistics import multimode
from typing import TextIO

from harness.spec.board import LONGEST_SIDE, WALL, Layout
from harness.spec.failure import Refusal

# Editors add spaces and empty lines, so a file may run this far past the largest map.
SLACK = 4 * LONGEST_SIDE
TOO_WIDE = f"a map has at most {LONGEST_SIDE} columns"
TOO_TALL = f"a map has at most {LONGEST_SIDE} rows"
ALLOWED = "a row holds only * or # for wall, and spaces or . for floor"

_DRAWN = re.compile("[*.](?:.*[*.])?")
"""The part of a line from its first wall or dot to its last."""

_Lines = dict[int, str]
"""Lines of a file by their numbers, in order."""


class _Flaw(Exception):
    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")


def read(path: str) -> Layout:
    try:
        with open(path, "rb") as raw:
            encoding = json.detect_encoding(raw.peek(4))
            return _layout(io.TextIOWrapper(raw, encoding, "replace"))
    except OSError as error:
        raise Refusal(f"cannot read the map {path}: {error.strerror}") from None
    except _Flaw as flaw:
        raise Refusal(f"{path}, {flaw}") from None


def parse(text: str) -> Layout:
    try:
        return _layout(io.StringIO(text, newline=None))
    except _Flaw as flaw:
        raise Refusal(f"the map's {flaw}") from None


@lru_cache(maxsize=16)
def text(layout: Layout) -> str:
    """A clean file for a game to read. Its floor is dots if some would be taken for a margin."""
    clean = layout.text()
    rows = dict(enumerate(clean.splitlines()[1:]))
    walled = _inside_the_margin(rows)
    return clean if walled is None or walled[0] == rows else clean.replace(" ", ".")


def _lines(file: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: file.readline(SLACK), ""), 1):
        if (undecoded := line.find("\N{REPLACEMENT CHARACTER}")) >= 0:
            raise _Flaw(number, undecoded + 1, "this is not UTF-8; save the file as UTF-8")
        if len(line) == SLACK:
            raise _Flaw(number, LONGEST_SIDE + 1, TOO_WIDE)
        if number > SLACK:
            raise _Flaw(number, 1, TOO_TALL)
        yield number, line.rstrip("\n").replace("\N{NO-BREAK SPACE}", " ")


def _layout(file: TextIO) -> Layout:
    lines = _lines(file)
    first, count = next((entry for entry in lines if entry[1].strip(" \t")), (1, ""))
    if not re.fullmatch("[ \t]*[0-9]+[ \t]*", count):
        raise _Flaw(first, 1, "a map begins with its gold count, a whole number from 0 up")

    body = _body(lines)
    rows, margin = _inside_the_margin(body) or (_open_field(body), 0)
    width = max(map(len, rows.values()), default=0)
    if not width:
        raise _Flaw(first + 1, 1, "the map has no rows; draw them below the count")
    if len(rows) > LONGEST_SIDE:
        raise _Flaw(list(rows)[LONGEST_SIDE], 1, TOO_TALL)
    if width > LONGEST_SIDE:
        raise _Flaw(min(rows), margin + LONGEST_SIDE + 1, TOO_WIDE)
    for number, row in rows.items():
        if "\t" in row:
            raise _Flaw(number, margin + row.index("\t") + 1, f"found a tab; {ALLOWED}")

    walls = "".join(rows.values()).encode().translate(bytes.maketrans(b" .*", bytes([0, 0, WALL])))
    layout = Layout(len(rows), width, walls, int(count))
    if not any(len(region) > layout.gold for region in layout.regions()):
        raise _Flaw(first, 1, "no room for this much gold and a player; lower the count")
    return layout


def _body(lines: Iterator[tuple[int, str]]) -> _Lines:
    """The lines after the count, with `*` for every wall. Too large a map is refused at once."""
    body, rows = {}, 0
    for number, line in lines:
        if stray := re.search("[^ \t*#.]", line):
            raise _Flaw(number, stray.start() + 1, f"found {stray[0]!r}; {ALLOWED}")
        body[number] = line.replace("#", "*")
        if drawn := _DRAWN.search(body[number]):
            rows += 1
            if len(drawn[0]) > LONGEST_SIDE:
                raise _Flaw(number, drawn.start() + LONGEST_SIDE + 1, TOO_WIDE)
            if rows > LONGEST_SIDE:
                raise _Flaw(number, 1, TOO_TALL)
    return body


def _inside_the_margin(lines: _Lines) -> tuple[_Lines, int] | None:
    """A walled map's rows, and how many columns were dropped at the left. None for other maps."""
    spans = {n: found.span() for n, line in lines.items() if (found := _DRAWN.search(line))}
    if not spans:
        return None
    top, bottom = min(spans), max(spans)
    left, right = min(start for start, _ in spans.values()), max(end for _, end in spans.values())
    double_spaced = bottom - top >= 4 and all(
        number not in spans and len(lines[number]) < right
        for number in range(top + 1, bottom + 1, 2)
    )
    numbers = range(top, bottom + 1, 2 if double_spaced else 1)
    rows = {number: lines[number].ljust(right)[left:right] for number in numbers}
    squares, width = "".join(rows.values()), right - left
    if top == bottom or width == 1 or set(squares) == {"*"}:
        return None  # A bar or a block encloses nothing. It stands in an open field.
    sides = rows[top], rows[bottom], squares[::width], squares[width - 1 :: width]
    return (rows, left) if all(side.count("*") > len(side) / 2 for side in sides) else None


def _open_field(lines: _Lines) -> _Lines:
    """The rows of a map that keeps all its floor, filled or cut to one width."""
    drawn = [number for number, line in lines.items() if line.strip(" ")]
    certain = _from_first_to_last(drawn, lines) or {n: line for n, line in lines.items() if line}
    full = max(_width(certain), 1)
    kept = [n for n, line in lines.items() if line.strip(" \t") or len(line) >= full]
    rows = _from_first_to_last(kept, lines)
    width = _width(rows)
    return {number: row[:width].ljust(width) for number, row in rows.items()}


def _from_first_to_last(numbers: list[int], lines: _Lines) -> _Lines:
    return {n: line for n, line in lines.items() if numbers and numbers[0] <= n <= numbers[-1]}


def _width(rows: _Lines) -> int:
    commonest = max(multimode(map(len, rows.values())), default=0)
    return max([commonest, *(len(row.rstrip(" ")) for row in rows.values())])
