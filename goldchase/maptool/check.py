"""What `goldchase-map check` says about a map."""

from goldchase.board import Grid, Layout
from goldchase.words import counted

_SHOWN = 3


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
    if any(layout.walls) and not any(layout.walls[layout.cols - 1 :: layout.cols]):
        facts.append("no wall in the last column (did an editor add trailing spaces?)")
    return ", ".join(facts)


def _cut_off(layout: Layout) -> str:
    squares = layout.walls.count(0) - len(layout.region)
    if not squares:
        return "nothing cut off"
    walls = bytearray(layout.walls)
    for square in layout.region:
        walls[square] = 1
    grid = Grid(bytes(walls), layout.cols)
    corners = sorted(map(min, grid.regions()))
    places = [divmod(square, layout.cols) for square in grid.squares(corners[:_SHOWN])]
    where = "; ".join(f"row {row + 1} column {col + 1}" for row, col in places)
    more = "; ..." * (len(corners) > _SHOWN)
    return (
        f"{counted(len(corners), 'cut-off area')} ({counted(squares, 'square')}, at {where}{more})"
    )
