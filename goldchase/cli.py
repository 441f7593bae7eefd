"""The `goldchase` command."""

import argparse
import os
from functools import cache, partial
from random import Random

from goldchase import catalog, command, game, render
from goldchase.board import SEATS, Layout
from goldchase.render.base import Map
from goldchase.room import entry
from goldchase.state import MAX_NAME, MAX_ROOM_NAME, SKILLS, Options
from goldchase.terminal import signals
from goldchase.terminal.text import harmless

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

RANDOM = "random"
_MOST_WINS = 99


def main() -> int:
    """Run the command, and return its exit status."""
    return command.run("goldchase", _run)


def _parser() -> command.Parser:
    parser = command.Parser("goldchase", ABOUT, EXAMPLES)
    add = parser.add_argument
    add(
        "map",
        nargs="?",
        metavar="MAP",
        help=f"a map file, a bundled map or {RANDOM} "
        f"(default: ./{catalog.LOCAL}, else {catalog.DEFAULT})",
    )
    add(
        "--room",
        type=_room_name,
        default=os.environ.get("GOLDCHASE_ROOM") or "default",
        metavar="NAME",
        help="which game to join or start (default: $GOLDCHASE_ROOM)",
    )
    add("--name", help="what the others see you as (default: your login name)")
    add("--seed", type=command.seed, metavar="N", help="make chance repeatable")
    add(
        "--bots",
        type=command.whole_number(0, SEATS - 1),
        default=0,
        metavar="N",
        help="top the room up to N computer players",
    )
    add("--skill", choices=SKILLS, help="how well the room's bots play (default: normal)")
    add("--match", action="store_true", help="play a match: one pace, clues, a chase and a winner")
    add(
        "--wins",
        type=command.whole_number(1, _MOST_WINS),
        metavar="N",
        help="play a match that the first to N wins takes (default: 5)",
    )
    add("--steal", action="store_true", help="in free play too, the real gold can be stolen")
    add("--watch", action="store_true", help="look on without taking a seat")
    add("--list", action="store_true", help="show the running rooms and the bundled maps")
    add(
        "--renderer",
        type=_renderer_name,
        default="curses",
        metavar="KIND",
        help="curses (default), test, bot, or your own MODULE:CLASS",
    )
    return parser


def _room_name(name: str) -> str:
    if not 0 < len(name) <= MAX_ROOM_NAME or harmless(name) != name:
        raise argparse.ArgumentTypeError(
            f"a room's name (also in GOLDCHASE_ROOM) is 1 to {MAX_ROOM_NAME} plain characters"
        )
    return name


def _renderer_name(name: str) -> str:
    if name not in render.BUILT_IN and ":" not in name:
        raise argparse.ArgumentTypeError(f"choose {', '.join(render.BUILT_IN)} or MODULE:CLASS")
    return name


def _run() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.list:
        from goldchase import listing

        print(*listing.lines(), sep="\n")
        return 0
    if options.watch and options.renderer == "bot":
        parser.error("a bot cannot --watch")
    if options.watch and (options.match or options.wins or options.skill):
        parser.error("a spectator cannot choose --match, --wins or --skill")
    signals.install()
    map_class = render.find(options.renderer)
    getattr(map_class, "check", lambda: None)()
    request = _request(options)
    signals.hold()
    room = entry.enter(request, cache(partial(_layout, options, map_class)))
    bots = 0 if request.role == "bot" else options.bots
    for line in game.play(room, map_class, bots):
        print(line)
    return 0


def _request(options: argparse.Namespace) -> entry.Request:
    bot = options.renderer == "bot"
    name = harmless(options.name or "").strip() or ("bot" if bot else harmless(_login_name()))
    return entry.Request(
        room=options.room,
        role="bot" if bot else "spectator" if options.watch else "person",
        name=name[:MAX_NAME],
        seed=options.seed,
        options=Options(steal=options.steal, random_maps=_is_random(options.map)),
        match=options.match or options.wins is not None,
        wins=options.wins,
        skill=options.skill,
        bot_limit=options.bots or SEATS,
    )


def _is_random(map_name: str | None) -> bool:
    """A file of that name comes first, as it does before a bundled map."""
    return map_name == RANDOM and not os.path.isfile(RANDOM)


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A user without an account, as in a container.
        return "player"


def _layout(options: argparse.Namespace, map_class: type[Map], starting: bool) -> Layout | None:
    """See `entry.MapSource`."""
    name = options.map
    if _is_random(name):
        if not starting:
            return None
        from goldchase.generate import random_map

        rows, cols = getattr(map_class, "best_size", Map.best_size)()
        return random_map(rows, cols, Random(options.seed))
    if starting or (name is not None and not catalog.is_fifo(name)):
        return catalog.load(name)
    return None
