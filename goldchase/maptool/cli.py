"""The `goldchase-map` command."""

import argparse
import os
import re
from random import Random

from goldchase import arguments, catalog, command, mapfile
from goldchase.board import MAX_SIDE
from goldchase.errors import Refused
from goldchase.generate import STYLES, random_map
from goldchase.maptool import check
from goldchase.terminal.text import harmless

PROG = "goldchase-map"
_GENERATE_EXAMPLES = """
  goldchase-map generate 18x78 > mymap.txt      a map that fits 80x24
  goldchase-map generate 60x200 --style caves --gold 20 --seed 7"""
_CHECK_EXAMPLE = """
  goldchase-map check mymap.txt maze            fails if one cannot be won"""


def main() -> int:
    """Run the command, and return its exit status."""
    return command.run(PROG, _run)


def _run() -> int:
    examples = f"examples:{_GENERATE_EXAMPLES}{_CHECK_EXAMPLE}"
    parser = arguments.Parser(PROG, "Check and generate Gold Chase maps.", examples)
    commands = parser.add_subparsers(dest="command", required=True)

    checking = commands.add_parser(
        "check",
        help="show how maps are read, and whether they can be won",
        description="Draw each map, and report its size, gold, exits and cut-off areas.",
        epilog=f"example:{_CHECK_EXAMPLE}",
    )
    checking.add_argument("maps", nargs="+", metavar="MAP", help="a map file or bundled map")

    making = commands.add_parser(
        "generate",
        help="print a random map",
        description="Print a random map that can be won.",
        epilog=f"examples:{_GENERATE_EXAMPLES}",
    )
    making.add_argument("size", type=_size, metavar="ROWSxCOLS", help="the size, such as 18x78")
    making.add_argument(
        "--gold",
        type=arguments.whole_number(1, MAX_SIDE**2 - 1),
        metavar="N",
        help="pieces of gold, one of them real (default: to suit the size)",
    )
    making.add_argument("--style", choices=STYLES, default="mine", help="(default: mine)")
    making.add_argument("--seed", type=arguments.seed, metavar="N", help="the same map every time")

    options = parser.parse_args()
    if options.command == "check":
        return max(map(_check, options.maps))
    rows, cols = options.size
    layout = random_map(rows, cols, Random(options.seed), options.gold, options.style)
    print(mapfile.text(layout), end="")
    return 0


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch("([0-9]{1,4})[xX]([0-9]{1,4})", text)
    if not match or not all(1 <= int(side) <= MAX_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"give rows and columns from 1 to {MAX_SIDE}, as in 18x78")
    return int(match[1]), int(match[2])


def _check(name: str) -> int:
    try:
        layout = catalog.load(name)
        print(harmless(f"{name}: {check.describe(layout)}"))
        if os.isatty(1) and 0 < os.get_terminal_size(1).columns < layout.cols:
            print("It is wider than this window. To see it, add: | less -S", flush=True)
        else:
            print(check.picture(layout), flush=True)
        if faults := check.faults(layout):
            raise Refused(f"{name} cannot be won: {' and '.join(faults)}")
    except Refused as refusal:
        command.complain(PROG, refusal)
        return 1
    return 0
