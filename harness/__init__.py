"""Tests and grades any Gold Chase that speaks the TestMap protocol. These names are its API."""

from harness.board import FOOL, GOLD, PLAYERS, WALL, Layout
from harness.checks.layouts import CELL, FIELD, MINE
from harness.checks.registry import check
from harness.failure import Failure, Skip
from harness.game import Game, Settings
from harness.player import Player
from harness.table import Table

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
