"""What `goldchase-map check` says about a map, and the picture that it draws."""

from goldchase import mapfile
from goldchase.board import WALL, Grid, Layout
from goldchase.words import counted

_AREAS_NAMED = 3
_WALL, _FLOOR, _EXIT, _CUT_OFF = b"# Ex"


def faults(layout: Layout) -> list[str]:
    """Why nobody can win on this map, if so."""
    found = [] if layout.gold else ["it hides no gold (raise the count on its first line)"]
    if not layout.exits:
        found.append("its largest area has no exit (open a way to an edge)")
    return found


def describe(layout: Layout) -> str:
    """Size, gold, exits and cut-off areas, and what may be a slip."""
    facts = [
        f"{layout.rows}x{layout.cols}",
        f"{layout.gold} gold",
        counted(len(layout.region), "open square"),
        counted(len(layout.exits), "exit square"),
        _cut_off(layout),
    ]
    if _may_have_trailing_spaces(layout):
        facts.append("no wall in the last column (did an editor add trailing spaces?)")
    return ", ".join(facts)


def picture(layout: Layout) -> str:
    """The map as it was read, with its exits and cut-off areas marked, and then a legend."""
    to_marks = bytes.maketrans(bytes([0, WALL]), bytes([_CUT_OFF, _WALL]))
    marks = bytearray(layout.walls.translate(to_marks))
    for square in layout.region:
        marks[square] = _FLOOR
    for square in layout.exits:
        marks[square] = _EXIT
    meanings = {_WALL: "wall", _EXIT: "exit", _CUT_OFF: "cut off"}
    legend = "   ".join(
        f"{mark:c} {meaning}" for mark, meaning in meanings.items() if mark in marks
    )
    drawn, cols = marks.decode(), layout.cols
    return "\n".join([*(drawn[at : at + cols] for at in range(0, len(drawn), cols)), legend])


def _may_have_trailing_spaces(layout: Layout) -> bool:
    """Floor outside a walled map can only have been drawn in dots, so it is no slip."""
    last_column = layout.walls[layout.cols - 1 :: layout.cols]
    return any(layout.walls) and not any(last_column) and "." not in mapfile.text(layout)


def _cut_off(layout: Layout) -> str:
    squares = layout.walls.count(0) - len(layout.region)
    if not squares:
        return "nothing cut off"
    walls = bytearray(layout.walls)
    for square in layout.region:
        walls[square] = WALL
    grid = Grid(bytes(walls), layout.cols)
    corners = sorted(map(min, grid.regions()))
    places = [divmod(square, layout.cols) for square in grid.squares(corners[:_AREAS_NAMED])]
    where = "; ".join(f"row {row + 1} column {col + 1}" for row, col in places)
    more = "; ..." if len(corners) > _AREAS_NAMED else ""
    areas = counted(len(corners), "cut-off area")
    return f"{areas} ({counted(squares, 'square')}, at {where}{more})"
