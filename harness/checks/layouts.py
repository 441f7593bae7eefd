"""The maps that the checks play on.

None is square, so swapped rows and columns show. Every row has the full width, and there is always
gold, since classic games differ on a count of 0. No single square cuts any but CRANNY in two, so
one player or one piece of gold never bars the way.
"""

from harness.spec.board import Layout
from harness.spec.mapfile import parse


def _draw(gold: int, *rows: str) -> Layout:
    return parse("\n".join([str(gold), *rows]).replace(".", " "))


# Every edge square is an exit, with floor opposite it for a faulty move to wrap onto.
FIELD = _draw(1, *["........."] * 4)

# Walls on every side of something, and an exit on each edge.
MINE = _draw(
    3,
    "******..*******",
    "*.............*",
    "...**.....*...*",
    "...*...*..*....",
    "*......*.......",
    "*.............*",
    "*********..****",
)

# No way out.
CELL = _draw(
    1,
    "***********",
    "*.........*",
    "*....*....*",
    "*.........*",
    "***********",
)

# No way out, and space for five to walk round each other.
YARD = _draw(1, "*" * 13, *["*" + "." * 11 + "*"] * 5, "*" * 13)

# So small that players meet all the time.
CLOSET = _draw(
    1,
    "*******",
    "*.....*",
    "*.....*",
    "*******",
)

# With two players and its gold, it has one empty square.
CRANNY = _draw(
    2,
    "*****",
    "*..**",
    "*..**",
    "*****",
)

# As large as the course's own map, so that a square's number does not fit in a byte.
HALL = _draw(2, "*" * 80, *["*" + "." * 78 + "*"] * 24, "*" * 80)

# Much of everything in little space.
ARENA = _draw(
    4,
    "...****....",
    "...........",
    "*...*..*...",
    "..........*",
    "...**.....*",
)
