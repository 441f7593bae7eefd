"""Maps: the ways in which the game reaches a player."""

import os
import sys
from importlib import import_module

from goldchase.errors import Refused
from goldchase.render.base import Map

BUILT_IN = {
    "curses": "goldchase.render.curses_map:CursesMap",
    "test": "goldchase.render.test_map:TestMap",
    "bot": "goldchase.render.bot_map:BotMap",
}


def find(renderer: str) -> type[Map]:
    """The class for a built-in name, or for MODULE:CLASS, which may be in the current folder."""
    if renderer not in BUILT_IN:
        sys.path.append(os.getcwd())
    module, _, name = BUILT_IN.get(renderer, renderer).partition(":")
    try:
        found: type[Map] = getattr(import_module(module), name)
    except Exception as error:
        raise Refused(f"cannot load the renderer {renderer}: {error}") from None
    for method in ("drawMap", "postNotice", "getKey"):
        if not hasattr(found, method):
            raise Refused(f"{renderer} is no Map: give it a {method} method")
    return found
