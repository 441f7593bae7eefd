"""The curses Map, in a process whose matches have shorter waits. Name it to `--renderer`."""

from goldchase.render.curses_map import CursesMap
from goldchase.rules import match

__all__ = ["CursesMap"]

match.COUNTDOWN, match.RESULT, match.READY_WAIT = 1.0, 1.5, 1.0
