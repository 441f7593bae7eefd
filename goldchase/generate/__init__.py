"""Random maps. All of a map's floor is connected, and there is an exit on every side."""

from random import Random

from goldchase.board import Layout
from goldchase.errors import Refused
from goldchase.generate import styles
from goldchase.generate.rock import Rock

STYLES = {
    "mine": styles.mine,
    "halls": styles.halls,
    "caves": styles.caves,
    "maze": styles.maze,
    "ruins": styles.ruins,
}
_FOR_A_CHASE = ("halls", "caves", "caves", "maze", "ruins")
"""These leave room to dodge."""
_LEAST_ROWS, _LEAST_COLS = 5, 9
"""In less than this, the only style that fits is the narrow one."""


def random_map(
    rows: int, cols: int, random: Random, gold: int | None = None, style: str | None = None
) -> Layout:
    """A map that can be won. By default its gold suits its size, and its style suits a chase."""
    if (gold or 1) >= rows * cols:
        raise Refused(
            f"{rows}x{cols} has no room for {gold or 1} gold and a player; "
            "ask for a larger map, or less gold"
        )
    if rows < _LEAST_ROWS or cols < _LEAST_COLS:
        style = "mine"
    rock = Rock(rows, cols)
    some_floor = STYLES[style or random.choice(_FOR_A_CHASE)](rock, random)
    gold = gold or max(1, min(round(rock.floor**0.5 / 4), rock.floor - 1))
    rock.clear_rows(around=some_floor, until_floor=gold + 1)
    return rock.layout(gold)
