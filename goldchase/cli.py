"""The `goldchase` command."""

import argparse
import os
from functools import cache, partial

from goldchase import catalog, command, game, render
from goldchase.board import SEATS, Layout
from goldchase.room import door
from goldchase.room.segment import MAX_ROOM_NAME
from goldchase.state import MAX_NAME
from goldchase.terminal import signals
from goldchase.terminal.text import harmless

ABOUT = """\
Find the real gold among the fool's gold, and be first to carry it out of the
mine. Run the same command in up to five terminals to play together."""

EXAMPLES = """\
examples:
  goldchase                      start a game, or join the one that is running
  goldchase --bots 2 --steal     a chase against two computer players
  goldchase maze --room lunch    another game, on the bundled map "maze"
  goldchase --watch              look on without taking a seat

keys: arrows, hjkl or wasd move; m or b chat; r next round; ? help; Q quits"""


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
        help=f"a map file or bundled map (default: ./{catalog.LOCAL}, else {catalog.DEFAULT})",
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
    add("--steal", action="store_true", help="stepping on the carrier takes the real gold")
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
    signals.install()
    map_class = render.find(options.renderer)
    getattr(map_class, "check", lambda: None)()
    request = _request(options)
    signals.hold()
    room = door.enter(request, cache(partial(_map, options.map)))

    def add_bots() -> None:
        if options.bots and request.role != "bot":
            from goldchase import bots

            bots.top_up(room, options.bots)

    if parting := game.play(room, map_class, add_bots):
        print(parting)
    return 0


def _request(options: argparse.Namespace) -> door.Request:
    bot = options.renderer == "bot"
    name = harmless(options.name or "").strip() or ("bot" if bot else harmless(_login_name()))
    request = door.Request(options.room, "person", name[:MAX_NAME], options.seed, options.steal)
    if bot:
        return request._replace(role="bot", bot_limit=options.bots or SEATS)
    return request._replace(role="spectator") if options.watch else request


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A user without an account, as in a container.
        return "player"


def _map(name: str | None, starting: bool) -> Layout | None:
    if starting or (name is not None and not catalog.is_fifo(name)):
        return catalog.load(name)
    return None
