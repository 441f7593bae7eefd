"""The harness's own model of the rules: what each key should do to the board.

Games deal at random, so the model learns each deal from the board and predicts from there on.
"""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from harness.spec.board import (
    ANY_GOLD,
    DIRECTIONS,
    GOLD,
    PLAYERS,
    SEATS,
    WALL,
    Layout,
    bit,
    find,
    masked,
)

WASD = dict(zip("aswd", DIRECTIONS, strict=True))


class Kind(StrEnum):
    """What a key does, as a report puts it."""

    IDLE = "which should change nothing"
    WALL = "into a wall"
    EDGE = "off the edge without the real gold"
    STEP = "onto free floor"
    MEET = "onto another player"
    FOOL = "onto fool's gold"
    GOLD = "onto the real gold"
    STEAL = "onto the player with the real gold"
    WIN = "off the edge with the real gold"
    ROUND = "to start the next round"


BUMPS = {Kind.WALL, Kind.EDGE}
FINDS = {Kind.FOOL, Kind.GOLD}
PLAIN = {Kind.IDLE, Kind.STEP, Kind.MEET, *BUMPS}
"""The kinds of move that bring no notice, and change nothing but where the player stands."""


@dataclass(slots=True)
class Move:
    kind: Kind
    player: int
    key: str
    source: int | None  # None off the board
    target: int | None


class Way(NamedTuple):
    """A key on a square. Many games have one copy of their code for the player who created the
    game and another for those who joined it, so a way may work for one and not for the other."""

    by_creator: bool
    square: int | None
    key: str


class Model:
    def __init__(self, layout: Layout, steal: bool = False) -> None:
        self.layout = layout
        self.steal = steal
        self.board = layout.walls
        self.seated: set[int] = set()  # the players' numbers
        self.squares: dict[int, int] = {}  # where each stands; a winner stands nowhere
        self.due: Counter[int] = Counter()  # notices that a player's next key should bring
        self.carrier: int | None = None
        self.winner: int | None = None
        self.creator: int | None = 1  # until they leave
        self.gold_was_found = False  # of either kind
        self.refused: set[Way] = set()  # ways into a wall or off the board that were refused
        # The classic rules let gold stay on show once found, and do not say what it is worth then.
        self.found: dict[int, int] = {}  # each square with such gold, and the gold's bit
        self.may_carry: set[int] = set()  # the players who have stepped on such real gold

    def free_seat(self) -> int | None:
        return next((number for number in SEATS if number not in self.seated), None)

    def deal(self, board: bytes) -> None:
        """Begin a round from this board."""
        self.board = board
        self.squares = {number: find(board, bit(number))[0] for number in self.seated}
        self.carrier = self.winner = None
        self.gold_was_found, self.found, self.may_carry = False, {}, set()

    def seat(self, player: int, square: int, board: bytes) -> None:
        self.seated.add(player)
        self.squares[player] = square
        self.board = board

    def adopt(self, board: bytes) -> None:
        """Go on from a board that a fault has changed, walls included."""
        self.board = board
        self.layout = replace(self.layout, walls=masked(board, WALL))

    def way(self, move: Move) -> Way:
        return Way(move.player == self.creator, move.source, move.key)

    def hidden(self, bits: int) -> list[int]:
        """Where gold of these kinds lies that nobody has found."""
        return [square for square in find(self.board, bits) if square not in self.found]

    def plan(self, player: int, key: str) -> Move:
        """What this key should do. Nothing changes until the move is committed."""
        source = self.squares.get(player)
        direction = WASD.get(key, key)
        if self.winner and key == "r":
            return Move(Kind.ROUND, player, key, source, None)
        if self.winner or source is None or direction not in DIRECTIONS:
            return Move(Kind.IDLE, player, key, source, source)
        target = self.layout.beside(source, direction)
        if target is None and player == self.carrier:
            return Move(Kind.WIN, player, key, source, None)
        if target is None or self.layout.walls[target]:
            return Move(Kind.EDGE if target is None else Kind.WALL, player, key, source, source)
        there = self.board[target]
        if not there:
            kind = Kind.STEP
        elif there & ANY_GOLD and target not in self.found:
            kind = Kind.GOLD if there & GOLD else Kind.FOOL
        elif self.steal and self.carrier and self.squares[self.carrier] == target:
            kind = Kind.STEAL
        else:
            kind = Kind.MEET if self.others_on(target, player) else Kind.STEP
        return Move(kind, player, key, source, target)

    def others_on(self, square: int | None, player: int) -> bool:
        return square is not None and bool(self.board[square] & PLAYERS & ~bit(player))

    def after(self, move: Move) -> bytes:
        """The board that the strict rules call for."""
        if move.source == move.target:
            return self.board
        board, own = bytearray(self.board), bit(move.player)
        if move.source is not None:
            board[move.source] &= ~own
        if move.target is not None:
            board[move.target] = board[move.target] & ~ANY_GOLD | own
        return bytes(board)

    def allows(self, move: Move, board: bytes) -> bool:
        """Whether the classic rules let this board follow the move."""
        wanted = bytearray(self.after(move))
        for square, gold in self._found_after(move).items():
            wanted[square] = wanted[square] & ~gold | board[square] & gold
        return wanted == board

    def _found_after(self, move: Move) -> dict[int, int]:
        if move.kind in FINDS and move.target is not None:
            return self.found | {move.target: self.board[move.target] & ANY_GOLD}
        return self.found

    def commit(self, move: Move, board: bytes) -> None:
        """Take the move as made, with this as the board that followed."""
        kind, player = move.kind, move.player
        if move.target is not None:
            self.squares[player] = move.target
            if move.target in self.found and self.board[move.target] & GOLD:
                self.may_carry.add(player)
        if self.found or kind in FINDS:
            found = self._found_after(move)
            # A game may hide it under its finder, and show it again once they step off.
            self.found = {s: gold for s, gold in found.items() if board[s] & (gold | PLAYERS)}
        self.board = board
        if kind in PLAIN:
            return
        self.due[player] += 1
        if kind in (Kind.WIN, Kind.STEAL, Kind.ROUND) or (kind is Kind.GOLD and self.steal):
            self.tell_others(player)
        self.gold_was_found = True
        if kind is Kind.WIN:
            del self.squares[player]
            self.carrier, self.winner = None, player
        elif kind is Kind.ROUND:
            self.deal(board)
        elif kind is not Kind.FOOL:
            self.carrier = player

    def tell_others(self, player: int) -> None:
        self.due.update(self.seated - {player})

    def without(self, player: int) -> bytes:
        """The board that the strict rules call for once this player has gone."""
        board = bytearray(self.board)
        if (square := self.squares.get(player)) is not None:
            board[square] = board[square] & ~bit(player) | (GOLD if player == self.carrier else 0)
        return bytes(board)

    def unseat(self, player: int, board: bytes) -> None:
        if player == self.carrier:
            self.carrier = None
            self.tell_others(player)
        self.found = {
            square: gold
            for square, gold in self.found.items()
            if board[square] & (gold | PLAYERS) and not board[square] & ~self.board[square] & GOLD
        }
        self.board = board
        self.seated.discard(player)
        self.squares.pop(player, None)
        self.due.pop(player, None)
        self.may_carry.discard(player)
        if player == self.creator:
            self.creator = None
