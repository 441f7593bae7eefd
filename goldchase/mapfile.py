"""The map file format: a gold count, then rows of wall and floor. `docs/maps.md` defines it.

A space is floor, yet editors add and strip spaces freely. So the rows are found in one of two ways.
If what is drawn has a wall all round it, everything outside that wall is an editor's margin.
Otherwise the map is an open field, and all its spaces count.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from goldchase.board import MAX_SIDE, WALL, Layout, survey
from goldchase.errors import Refused
from goldchase.records import Record

MAX_LINE = 4 * MAX_SIDE
"""Characters in a line, and lines in a file: room for the spaces and empty lines of editors."""

_BLANKS = " \t"
_TO_BOARD = bytes.maketrans(b" .*", bytes([0, 0, WALL]))
_TO_TEXT = bytes.maketrans(bytes([0, WALL]), b" *")
_LIMIT = f"a map has at most {MAX_SIDE} rows and {MAX_SIDE} columns"
_IN_A_ROW = "a row; use * or # for wall, and a space or . for floor"


class BadMap(Refused):
    """What is wrong in a map, and where."""

    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")


class _Frame(Record):
    """Which of the lines after the count are the map's rows, and which columns its columns."""

    rows: range
    cols: range

    def cut_out(self, lines: list[str]) -> list[str]:
        left, right = self.cols.start, self.cols.stop
        return [lines[row][left:right].ljust(right - left) for row in self.rows]


def parse(lines: Iterable[str]) -> Layout:
    """Read a map, taking no more of `lines` than it needs to refuse one.

    Bytes that could not be decoded are expected as U+FFFD, as `errors="replace"` leaves them.
    """
    numbered = _numbered(lines)
    count_line, gold = _read_count(numbered)
    body = _read_body(numbered)
    frame = _walled_frame(body) or _open_frame(body)
    _check_frame(frame, body, first_line=count_line + 1)
    walls = "".join(frame.cut_out(body)).encode().translate(_TO_BOARD)
    layout = survey(walls, len(frame.cols), gold)
    if gold >= len(layout.region):
        raise BadMap(
            count_line,
            1,
            f"no room for the gold and one player in the largest open area "
            f"({len(layout.region)} squares); lower the count or add floor",
        )
    return layout


def text(layout: Layout) -> str:
    """A file that reads as `layout`. Its floor is spaces, unless some would be taken for margin."""
    drawn, cols = layout.walls.translate(_TO_TEXT).decode(), layout.cols
    rows = [drawn[start : start + cols] for start in range(0, len(drawn), cols)]
    if _walled_frame(rows) not in (None, _Frame(range(layout.rows), range(cols))):
        rows = [row.replace(" ", ".") for row in rows]
    return "".join(f"{line}\n" for line in [layout.gold, *rows])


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
        count = line.strip(_BLANKS)
        if not count:
            continue
        column = line.index(count) + 1
        if stray := count.lstrip("0123456789"):
            if count[0] == "-" and count[1:].isdigit():
                raise BadMap(number, column, f"the gold count is negative; {way_out}")
            if not count.strip("*#. "):
                raise BadMap(number, column, f"the gold count is missing; {way_out}")
            column += len(count) - len(stray)
            raise _stray(number, column, stray[0], f"the gold count; {way_out}")
        if len(count.lstrip("0")) > len(str(MAX_SIDE**2)):
            raise BadMap(number, column, "no room for that much gold on any map; lower the count")
        return number, int(count)
    raise BadMap(1, 1, f"the gold count is missing; {way_out}")


def _read_body(numbered: Iterator[tuple[int, str]]) -> list[str]:
    """The lines after the count, with `*` for all walls."""
    lines, drawn_rows = [], 0
    for number, line in numbered:
        if stray := line.lstrip("*#." + _BLANKS):
            raise _stray(number, len(line) - len(stray) + 1, stray[0], _IN_A_ROW)
        drawn = line.strip(_BLANKS)
        if len(drawn) > MAX_SIDE:
            raise BadMap(number, _indent(line) + MAX_SIDE + 1, f"too many columns; {_LIMIT}")
        drawn_rows += bool(drawn)
        if drawn_rows > MAX_SIDE:
            raise BadMap(number, 1, f"too many rows; {_LIMIT}")
        lines.append(line.replace("#", "*"))
    return lines


def _walled_frame(lines: list[str]) -> _Frame | None:
    """The smallest frame round all that is drawn, if each of its four sides is mostly wall."""
    drawn = [index for index, line in enumerate(lines) if line.strip(_BLANKS)]
    if len(drawn) < 2:
        return None
    left = min(_indent(lines[index]) for index in drawn)
    right = max(len(lines[index].rstrip(_BLANKS)) for index in drawn)
    frame = _Frame(range(drawn[0], drawn[-1] + 1), range(left, right))
    between = frame.rows[1::2]
    if len(between) > 1 and all(_is_empty(lines[index], right) for index in between):
        frame = frame._replace(rows=frame.rows[::2])  # The file is double-spaced.
    rows = frame.cut_out(lines)
    sides = rows[0], rows[-1], [row[0] for row in rows], [row[-1] for row in rows]
    walled = all(2 * side.count("*") > len(side) for side in sides)
    is_obstacle = len(frame.cols) < 2 or not any(row.strip("*") for row in rows)
    return frame if walled and not is_obstacle else None


def _is_empty(line: str, right: int) -> bool:
    """Whether a line is blank, and too short to be a row of floor that reaches this column."""
    return len(line) < right and not line.strip(_BLANKS)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(_BLANKS))


def _open_frame(lines: list[str]) -> _Frame:
    """All the lines, but for blank ones at the top and the bottom that lack the full width."""
    drawn = [index for index, line in enumerate(lines) if line.strip(" ")]
    surely_rows = lines[drawn[0] : drawn[-1] + 1] if drawn else [line for line in lines if line]
    width = max(_width(surely_rows), 1)
    kept = [index for index, line in enumerate(lines) if not _is_empty(line, width)]
    if not kept:
        return _Frame(range(0), range(0))
    return _Frame(range(kept[0], kept[-1] + 1), range(_width(lines[kept[0] : kept[-1] + 1])))


def _width(rows: list[str]) -> int:
    """The commonest length, or on a tie the longer, but enough for all that is drawn."""
    votes = Counter(map(len, rows))
    commonest = max(votes, key=lambda length: (votes[length], length), default=0)
    return max([commonest, *(len(row.rstrip(" ")) for row in rows)])


def _check_frame(frame: _Frame, lines: list[str], first_line: int) -> None:
    """Refuse a map that is empty or too large, or has a tab anywhere but in its margin."""
    rows, cols = frame
    if not rows or not cols:
        raise BadMap(first_line, 1, "no rows; after the count, draw the map in * and spaces")
    if len(rows) > MAX_SIDE:
        raise BadMap(first_line + rows[MAX_SIDE], 1, f"too many rows; {_LIMIT}")
    for row in rows:
        if (tab := lines[row].find("\t", cols.start, cols.stop)) >= 0:
            raise _stray(first_line + row, tab + 1, "\t", _IN_A_ROW)
        if len(cols) > MAX_SIDE and len(lines[row]) > cols[MAX_SIDE]:
            raise BadMap(first_line + row, cols[MAX_SIDE] + 1, f"too many columns; {_LIMIT}")


def _stray(line: int, column: int, char: str, place: str) -> BadMap:
    if char == "\N{REPLACEMENT CHARACTER}":
        return BadMap(line, column, "this is not UTF-8 text; save the map as plain UTF-8")
    name = {"\t": "a tab", "\0": "a NUL byte (binary data)"}.get(char, repr(char))
    return BadMap(line, column, f"{name} does not belong in {place}")
