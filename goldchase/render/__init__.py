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
    if renderer not in BUILT_IN:
        _check_constructor(renderer, found)
    return found


def _check_constructor(renderer: str, map_class: type[Map]) -> None:
    from inspect import signature

    try:
        signature(map_class).bind("board", "rows", "cols", "view")
    except TypeError:
        raise Refused(f"{renderer} is no Map: make it take board, rows, cols and view") from None
    except ValueError:
        pass  # A class that is not written in Python may not say what it takes.
