"""What `goldchase-map check` says about a map."""

from goldchase.board import Grid, Mine
from goldchase.words import counted

_SHOWN = 3


def faults(mine: Mine) -> list[str]:
    """Why nobody can win on this map, if so."""
    found = [] if mine.gold else ["it hides no gold (raise the count on its first line)"]
    if not mine.exits:
        found.append("its largest area has no exit (open a way to an edge)")
    return found


def describe(mine: Mine) -> str:
    """Size, gold, exits and cut-off areas, and what may be a slip."""
    facts = [
        f"{mine.rows}x{mine.cols}",
        f"{mine.gold} gold",
        counted(len(mine.region), "open square"),
        counted(len(mine.exits), "exit square"),
        _cut_off(mine),
    ]
    if any(mine.walls) and not any(mine.walls[mine.cols - 1 :: mine.cols]):
        facts.append("no wall in the last column (did an editor add trailing spaces?)")
    return ", ".join(facts)


def _cut_off(mine: Mine) -> str:
    squares = mine.walls.count(0) - len(mine.region)
    if not squares:
        return "nothing cut off"
    walls = bytearray(mine.walls)
    for square in mine.region:
        walls[square] = 1
    grid = Grid(bytes(walls), mine.cols)
    corners = sorted(map(min, grid.regions()))
    places = [divmod(square, mine.cols) for square in grid.squares(corners[:_SHOWN])]
    where = "; ".join(f"row {row + 1} column {col + 1}" for row, col in places)
    more = "; ..." * (len(corners) > _SHOWN)
    return (
        f"{counted(len(corners), 'cut-off area')} ({counted(squares, 'square')}, at {where}{more})"
    )
