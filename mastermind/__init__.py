"""Mastermind: a line game, a curses game, and a solver that plays the classic game perfectly."""

from mastermind.plain import Mastermind

__all__ = ["Mastermind"]
