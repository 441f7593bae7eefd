"""The `goldchase` command."""

import os
import sys
from functools import cache, partial
from random import Random

from goldchase import catalog, command, game, render
from goldchase.board import SEATS, Layout
from goldchase.render.base import Map
from goldchase.room import backend, entry
from goldchase.state import MAX_NAME, MAX_ROOM_NAME, Options
from goldchase.terminal import signals
from goldchase.terminal.text import harmless


class Choices:
    """What the command is to do. These are the defaults, and `usage` describes each."""

    def __init__(self) -> None:
        self.map: str | None = None
        self.room = os.environ.get("GOLDCHASE_ROOM") or "default"
        self.name = ""
        self.seed: int | None = None
        self.bots = 0
        self.skill: str | None = None
        self.wins: int | None = None
        self.match = self.watch = self.list = False
        self.renderer = "curses"
        vars(self).update(Options._field_defaults)

    def room_options(self) -> Options:
        """Each field of `Options` is set by the argument of the same name."""
        options = Options(*(getattr(self, field) for field in Options._fields))
        return options._replace(random_maps=_is_random(self.map))

    def has_valid_room(self) -> bool:
        return 0 < len(self.room) <= MAX_ROOM_NAME and harmless(self.room) == self.room


def main() -> int:
    """Run the command, and return its exit status."""
    return command.run("goldchase", _run)


def _run() -> int:
    choices = Choices()
    if sys.argv[1:] or not choices.has_valid_room():
        _read_arguments(choices)
    if choices.list:
        from goldchase import listing

        print(*listing.lines(), sep="\n")
        return 0
    signals.install()
    map_class = render.find(choices.renderer)
    getattr(map_class, "check", lambda: None)()
    request = _request(choices)
    signals.hold()
    room = entry.enter(request, cache(partial(_layout, choices, map_class)))
    bots = 0 if request.role == "bot" else choices.bots
    parting = game.play(room, map_class, bots)
    backend.remove_abandoned()
    for line in parting:
        print(line)
    return 0


def _read_arguments(choices: Choices) -> None:
    """Change the choices as the command line asks, or exit with a line on what is wrong in it."""
    from goldchase import usage  # Plain `goldchase` starts sooner without argparse.

    parser = usage.make_parser()
    parser.parse_args(namespace=choices)
    if not choices.has_valid_room():
        parser.error(
            f"a room's name (--room or GOLDCHASE_ROOM) is 1 to {MAX_ROOM_NAME} plain characters"
        )
    if choices.watch and choices.renderer == "bot":
        parser.error("a bot cannot --watch")
    if choices.watch and (choices.match or choices.wins or choices.skill):
        parser.error("a spectator cannot choose --match, --wins or --skill")


def _request(choices: Choices) -> entry.Request:
    bot = choices.renderer == "bot"
    name = harmless(choices.name).strip() or ("bot" if bot else harmless(_login_name()))
    return entry.Request(
        room=choices.room,
        role="bot" if bot else "spectator" if choices.watch else "person",
        name=name[:MAX_NAME],
        seed=choices.seed,
        options=choices.room_options(),
        match=choices.match or choices.wins is not None,
        wins=choices.wins,
        skill=choices.skill,
        bot_limit=choices.bots or SEATS,
    )


def _is_random(map_name: str | None) -> bool:
    """A file of that name comes first, as it does before a bundled map."""
    return map_name == catalog.RANDOM and not os.path.isfile(catalog.RANDOM)


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A user without an account, as in a container.
        return "player"


def _layout(choices: Choices, map_class: type[Map], starting: bool) -> Layout | None:
    """See `entry.MapSource`."""
    name = choices.map
    if _is_random(name):
        if not starting:
            return None
        from goldchase.generate import random_map

        rows, cols = getattr(map_class, "best_size", Map.best_size)()
        return random_map(rows, cols, Random(choices.seed))
    if starting or (name is not None and not catalog.is_fifo(name)):
        return catalog.load(name)
    return None
