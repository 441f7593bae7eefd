"""The rules that a fault can be blamed on. Each has the name of the check that is about it.

A check needs an entry here only if the referee blames faults on it, or another check names it.
"""

from enum import StrEnum


class Rule(StrEnum):
    BUILD = "build"
    START = "start"
    PLACEMENT = "placement"
    MOVE = "move"
    DRAW = "draw"
    WALLS = "walls"
    EDGE_SQUARES = "edge-squares"
    EDGES = "edges"
    FOOLS_GOLD = "fools-gold"
    REAL_GOLD = "real-gold"
    WIN = "win"
    JOIN = "join"
    SHARED_BOARD = "shared-board"
    SHARING = "sharing"
    CROSSING = "crossing"
    NUMBERS = "numbers"
    SIXTH_PLAYER = "sixth-player"
    QUIT = "quit"
    CREATOR_QUITS = "creator-quits"
    NO_FALSE_WIN = "no-false-win"
    WINNER_LEAVES = "winner-leaves"
    CLEAN_UP = "clean-up"
    LOCK_MOVES = "lock-moves"
    LOCK_SEATS = "lock-seats"
    LOCK_NOTICES = "lock-notices"
    LOCK_RELEASED = "lock-released"
    RANDOM_WALK = "random-walk"
    MESSAGE = "message"
    BROADCAST = "broadcast"
    EXACT_COUNTERS = "exact-counters"
    GOLD_IS_TAKEN = "gold-is-taken"
    NO_GOLD = "no-gold"
    MORE_KEYS = "more-keys"
    ROUNDS = "rounds"
    DROPPED_GOLD = "dropped-gold"
    STEAL = "steal"
    SIGKILL = "sigkill"
    FULL_BOARD = "full-board"


STRICT_ONLY = {Rule.EXACT_COUNTERS, Rule.GOLD_IS_TAKEN, Rule.DROPPED_GOLD, Rule.NO_GOLD}
"""What the classic rules leave open."""

RULES_OF_PLAY = {
    Rule.MOVE,
    Rule.DRAW,
    Rule.WALLS,
    Rule.EDGE_SQUARES,
    Rule.EDGES,
    Rule.FOOLS_GOLD,
    Rule.REAL_GOLD,
    Rule.WIN,
    Rule.SHARED_BOARD,
    Rule.CROSSING,
    Rule.NO_FALSE_WIN,
}
"""The rules about what a key does, and not about how players come and go. A fault against any of
them also fails the random walk."""
