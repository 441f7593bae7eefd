"""Judging the board after a deal, and after a player has come or gone."""

from collections.abc import Collection, Iterator

from harness.spec import picture
from harness.spec.board import (
    ANY_GOLD,
    GOLD,
    PLAYERS,
    SEATS,
    WALL,
    bit,
    differences,
    find,
    masked,
)
from harness.spec.failure import Failure
from harness.spec.model import Model
from harness.spec.protocol import checksum
from harness.spec.rules import Rule
from harness.spec.text import count

GOLD_COUNT = (
    "A count of n is one real gold and n-1 fool's gold, and no piece may be put on another. Read "
    "the whole first line: a count may have two digits."
)
OCCUPIED = (
    "Pick again until the square's whole byte is 0. Tests with == against each bit miss a square "
    "that holds two things."
)
NOT_PLACED = "Pick a square from 0 to rows * cols - 1, and set the player's own bit on it."
DAMAGED = (
    "A newcomer opens and maps what is there, and sets one bit. Only the first player calls "
    "ftruncate, reads the map and hides the gold."
)
WIPED_OUT = "A player who goes clears their own bit with &= ~. Assigning 0 erases whoever is there."
STILL_THERE = "Clear the player's bit from the square where they now stand, before exiting."


def deal(model: Model, board: bytes, strict: bool) -> Iterator[Failure]:
    """Faults in a fresh board on which the seated players should stand."""
    layout = model.layout

    def misplaced(message: str, hint: str, fatal: bool, rule: Rule = Rule.PLACEMENT) -> Failure:
        return Failure(message, rule, fatal=fatal, hint=hint, boards=picture.show(layout, board))

    if wrong := differences(masked(board, WALL), layout.walls):
        if all(board[square] & ~WALL and layout.walls[square] for square in wrong):
            what = f"{picture.contents(board[wrong[0]])} in place of the wall"
            yield misplaced(f"The deal put {what} at {layout.name(wrong[0])}.", OCCUPIED, False)
        else:
            boards = picture.compare(layout, layout.walls, masked(board, WALL))
            yield Failure("The board's walls are not those of the map.", Rule.START, boards=boards)
    for number in SEATS:
        squares = len(find(board, bit(number)))
        if squares != (number in model.seated):
            where = f"on {count(squares, 'square')}" if squares else "not on the board"
            yield misplaced(f"After the deal, player {number} is {where}.", NOT_PLACED, True)
    real, fools = len(find(board, GOLD)), len(find(board, ANY_GOLD & ~GOLD))
    if (real, fools) != (min(layout.gold, 1), max(layout.gold - 1, 0)):
        message = f"A gold count of {layout.gold} hid {real} real gold and {fools} fool's gold."
        yield misplaced(message, GOLD_COUNT, False, Rule.PLACEMENT if layout.gold else Rule.NO_GOLD)
    crowded = strict and 0 not in board
    for square in find(board, PLAYERS | ANY_GOLD):
        value = board[square]
        if value.bit_count() > 1 and (value & ~PLAYERS or not crowded):
            message = f"The deal put {picture.contents(value)} on {layout.name(square)}."
            yield misplaced(message, OCCUPIED, bool(value & ANY_GOLD and value & (PLAYERS | GOLD)))


def newcomer(model: Model, board: bytes, wanted: int) -> tuple[int, int] | Failure:
    """The number and square of the newcomer on this board, or why they cannot be made out."""
    before = model.board
    arrivals = [
        (number, square)
        for square in differences(before, board)
        for number in SEATS
        if board[square] & ~before[square] & bit(number)
    ]
    if len(arrivals) == 1 and arrivals[0][0] not in model.seated:
        return arrivals[0]
    boards = picture.compare(model.layout, before, board, ("before", "after"))
    if not arrivals:
        # One deal in many may put a player just past the board's end, which is no fault of joining.
        message = f"Player {wanted} joined but is not on the board."
        return Failure(message, boards=boards, hint=NOT_PLACED, doubtful=True)
    number, square = arrivals[0]
    if masked(board, ANY_GOLD) != masked(before, ANY_GOLD) and not before[square]:
        message = f"Player {wanted} joined, but sees a different game from the one being played."
        return Failure(message, boards=boards, hint=DAMAGED)
    if len(arrivals) > 1:
        numbers = " + ".join(f"player {number}" for number, _ in arrivals[:5])
        return Failure(f"Player {wanted} joined and appeared as {numbers}.", boards=boards)
    message = f"Two players have the number {number}; the newcomer should be player {wanted}."
    return Failure(message, Rule.NUMBERS, boards=boards)


def arrival(model: Model, board: bytes, number: int, square: int, rule: Rule) -> Failure | None:
    """Any fault in how this newcomer has changed the board."""
    layout, before = model.layout, model.board
    crowded = 0 not in before and not before[square] & ~PLAYERS  # Then a square may be shared.
    if set(differences(before, board)) - {square}:
        message = f"Player {number} joined, and other squares of the board changed."
        fault = Failure(message, rule, fatal=False, hint=DAMAGED)
    elif before[square] and not (crowded and board[square] == before[square] | bit(number)):
        message = f"Player {number} was dropped on {picture.contents(before[square])}."
        fatal = bool(before[square] & ANY_GOLD)
        fault = Failure(message, Rule.PLACEMENT, fatal=fatal, hint=OCCUPIED)
    else:
        return None
    fault.boards = picture.compare(layout, before, board, ("before", "after"))
    return fault


def wiped_out(model: Model, player: int, after: bytes, seen: Collection[str]) -> Failure | None:
    """The fault, if this player wiped the others off a shared square in leaving it.

    The others may have put themselves back before anyone looks. So this goes by the boards that the
    player reported, whose checksums are `seen`.
    """
    square = model.squares[player]
    wiped = after[:square] + bytes([after[square] & ~PLAYERS]) + after[square + 1 :]
    if checksum(wiped) not in seen:
        return None
    message = f"Player {player} left {model.layout.name(square)}, and took another player off it."
    boards = picture.compare(model.layout, after, wiped)
    return Failure(message, Rule.CROSSING, fatal=False, hint=WIPED_OUT, boards=boards)


def departure(model: Model, player: int, board: bytes, rule: Rule | None) -> Failure | None:
    """Any fault in the board that the others see once this player has gone."""
    expected, square = model.without(player), model.squares.get(player)
    if board == expected:
        return None
    changed = {s: expected[s] ^ board[s] for s in differences(expected, board)}
    carried = GOLD if player == model.carrier or player in model.may_carry else 0
    hint = ""
    if any(bits & board[s] & bit(player) for s, bits in changed.items()):
        what, hint = "but is still on the board", STILL_THERE if rule else ""
    elif all(not bits & ~(carried | model.found.get(s, 0)) for s, bits in changed.items()):
        what, rule = "and the real gold did not fall where they stood", Rule.DROPPED_GOLD
    elif square in changed and changed[square] & PLAYERS:
        what, rule, hint = "and took another player off the board", Rule.CROSSING, WIPED_OUT
    elif all(bits == bit(player) for bits in changed.values()):
        return None  # it has tidied away copies of its bit that another fault had left
    else:
        what, hint = "and changed other squares", "A player who goes clears one bit on one square."
    boards = picture.compare(model.layout, expected, board)
    return Failure(f"Player {player} has gone {what}.", rule, fatal=False, hint=hint, boards=boards)
