"""Tests and grades any Gold Chase that speaks the TestMap protocol. These names are its API."""

import sys

# On Windows only the commands load, so that they can say that they need WSL 2.
if sys.platform != "win32":
    from harness.checks.layouts import CELL, FIELD, MINE
    from harness.checks.registry import check
    from harness.driver.game import Game, Settings
    from harness.play.player import Player
    from harness.play.table import Table
    from harness.spec.board import FOOL, GOLD, PLAYERS, WALL, Layout
    from harness.spec.failure import Failure, Skip

__all__ = [
    "CELL",
    "FIELD",
    "FOOL",
    "GOLD",
    "MINE",
    "PLAYERS",
    "WALL",
    "Failure",
    "Game",
    "Layout",
    "Player",
    "Settings",
    "Skip",
    "Table",
    "check",
]
