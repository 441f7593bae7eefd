"""The arguments of the `goldchase` command, and its help. The defaults are in `cli.Choices`."""

import argparse

from goldchase import arguments, catalog, render
from goldchase.board import SEATS
from goldchase.state import SKILLS

ABOUT = """\
Find the real gold among the fool's gold, and be first to carry it out of the
mine. Run the same command in up to five terminals to play together."""

EXAMPLES = """\
examples:
  goldchase                      start a game, or join the one that is running
  goldchase --match --bots 2     a match against two computer players
  goldchase random --wins 3      a short match, on a new map in each round
  goldchase maze --room lunch    another game, on the bundled map "maze"
  goldchase --watch              look on without taking a seat

keys: arrows, hjkl or wasd move, and with Shift run; p plays a match; r is ready;
+ and - add and remove bots; m or b chat; ? is help; Q quits"""

_MOST_WINS = 99


def make_parser() -> arguments.Parser:
    parser = arguments.Parser("goldchase", ABOUT, EXAMPLES)
    add = parser.add_argument
    add(
        "map",
        nargs="?",
        metavar="MAP",
        help=f"a map file, a bundled map or {catalog.RANDOM} "
        f"(default: ./{catalog.LOCAL}, else {catalog.DEFAULT})",
    )
    add(
        "--room",
        metavar="NAME",
        help="which game to join or start (default: $GOLDCHASE_ROOM, else default)",
    )
    add("--name", help="what the others see you as (default: your login name)")
    add("--seed", type=arguments.seed, metavar="N", help="the same seed gives the same deals")
    add(
        "--bots",
        type=arguments.whole_number(0, SEATS - 1),
        metavar="N",
        help="add computer players until there are N",
    )
    add("--skill", choices=SKILLS, help="how well the room's bots play (default: normal)")
    add("--match", action="store_true", help="play a match: one pace, clues, a chase and a winner")
    add(
        "--wins",
        type=arguments.whole_number(1, _MOST_WINS),
        metavar="N",
        help="play a match to N wins (default: 5)",
    )
    add("--steal", action="store_true", help="in free play too, the real gold can be stolen")
    add("--watch", action="store_true", help="look on without taking a seat")
    add("--list", action="store_true", help="show the running rooms and the bundled maps")
    add(
        "--renderer",
        type=_renderer_name,
        metavar="KIND",
        help="curses (default), test, bot, or your own MODULE:CLASS",
    )
    return parser


def _renderer_name(name: str) -> str:
    if name not in render.BUILT_IN and ":" not in name:
        raise argparse.ArgumentTypeError(f"choose {', '.join(render.BUILT_IN)} or MODULE:CLASS")
    return name
