"""Players who all move at once."""

import random
from itertools import product

from harness.checks.layouts import CLOSET
from harness.checks.registry import check
from harness.checks.steering import meet, ways_of
from harness.play.player import Player
from harness.play.referee import keyboard
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, GOLD, PLAYERS, SEATS, bit
from harness.spec.failure import Blocked, Skip
from harness.spec.model import Kind
from harness.spec.rules import Rule

BURST, BURSTS = 100, 4  # the keys that each player is handed at once, and how often


@check(needs=[Rule.SHARED_BOARD])
def same_moment(table: Table) -> None:
    """Players can move at the same moment.

    Hold the semaphore from reading the squares to writing them, in one stretch. If a signal handler
    takes the semaphore too, block that signal while you hold it, or the game waits for itself.
    """
    noted = table.noted
    first, second = table.gather(CLOSET, 2)
    # First try, one key at a time, each thing that the players will then do at once.
    for player, key in product([first, second], DIRECTIONS):
        steps = [square for square, each in ways_of(Kind.STEP, table.layout) if each == key]
        board, beside = table.model.board, table.layout.beside
        free = {s for s in steps if not board[s] & GOLD and not board[beside(s, key) or 0]}
        if player.reaches(free):
            player.press(key)
    meet(table, second, first)
    have_met = second.square == first.square
    second.step_aside()
    # A game that moves wrongly, or without a lock that works, would pass or fail here by luck.
    fault = noted.get(Rule.LOCK_RELEASED) or noted.get(Rule.LOCK_MOVES) or noted.get(Rule.MOVE)
    if fault:
        raise Skip(fault.message, fault)
    _bring_back_the_missing(table)
    table.fill(len(SEATS) - 1)
    _bring_back_the_missing(table)
    shares = have_met and not noted.keys() & {Rule.SHARING, Rule.CROSSING, Rule.JOIN}
    chance = random.Random(table.referee.script.seed)
    table.referee.blames_this_check = True
    for _ in range(BURSTS):
        courses = _courses(table, chance, shares)
        keyboard.press_at_once(table.referee, {p.seat: course for p, course in courses.items()})


def _bring_back_the_missing(table: Table) -> None:
    """Another fault may have wiped a player off the board. A step puts them back, but may wipe out
    another who stood unseen on either square."""
    for _ in range(2 * len(SEATS)):
        board, players = table.model.board, table.players
        missing = [player for player in players if not board[player.square] & bit(player.number)]
        if not missing:
            return
        missing[0].step_aside({player.square for player in players})
    raise Blocked.by(table.referee.fault_on_the_board())


def _courses(table: Table, chance: random.Random, shares: bool) -> dict[Player, tuple[str, int]]:
    """Random keys for each player, and where they lead whatever the others do meanwhile."""
    courses, layout = {}, table.layout
    claimed = {player.square: player for player in table.players}
    for player in table.players:
        keys, square = "", player.square
        for key in chance.choices("hjkl", k=BURST):
            target = layout.beside(square, key)
            if target is None or table.model.board[target] & ~PLAYERS or layout.on_edge(target):
                keys += "."  # walls, edges and gold have checks of their own
            elif shares or claimed.setdefault(target, player) is player:
                keys, square = keys + key, target
            else:
                keys += "."  # where players block each other, each keeps to their own squares
        courses[player] = keys, square
    return courses
