"""Compares what a game showed with the model, and says which check each fault belongs to.

Nothing here does I/O. A fault is not fatal if the model can follow the game past it.
"""

from collections.abc import Iterator

from harness.spec import picture
from harness.spec.board import (
    ANY_GOLD,
    DIRECTIONS,
    FOOL,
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
from harness.spec.model import WASD, Kind, Model, Move
from harness.spec.protocol import Record
from harness.spec.rules import Rule
from harness.spec.text import count

OWNERS = {
    Kind.WALL: Rule.WALLS,
    Kind.FOOL: Rule.FOOLS_GOLD,
    Kind.GOLD: Rule.REAL_GOLD,
    Kind.STEAL: Rule.STEAL,
    Kind.WIN: Rule.WIN,
    Kind.ROUND: Rule.ROUNDS,
}


def owner(model: Model, move: Move) -> Rule:
    """The check that is about this move."""
    kind, player = move.kind, move.player
    if move.key not in "hjkl.r":
        return Rule.MORE_KEYS
    if kind is Kind.IDLE:
        if model.winner or move.key == "r":
            return Rule.ROUNDS
        return Rule.SHARED_BOARD if len(model.seated) > 1 else Rule.MOVE
    if kind is Kind.EDGE:
        tempted = player in model.fooled or model.carrier
        return Rule.NO_FALSE_WIN if tempted and move.key in model.sound_edges else Rule.EDGES
    if kind is Kind.MEET or (kind is Kind.STEP and model.others_on(move.source, player)):
        return Rule.CROSSING
    if kind is Kind.STEP:
        return Rule.EDGE_SQUARES if _at_edge(model, move) else Rule.MOVE
    return OWNERS[kind]


def _at_edge(model: Model, move: Move) -> bool:
    return any(s is not None and model.layout.on_edge(s) for s in (move.source, move.target))


def describe(model: Model, move: Move) -> str:
    direction = DIRECTIONS.get(WASD.get(move.key, move.key))
    key = f"{move.key} ({direction})" if direction else repr(move.key)
    where = "" if move.source is None else f" at {model.layout.name(move.source)}"
    return f"Player {move.player}{where} pressed {key}, {move.kind.value}"


def _whereabouts(model: Model, move: Move, board: bytes) -> str:
    squares = find(board, bit(move.player))
    if squares == ([] if move.target is None else [move.target]):
        return "other squares are wrong" if move.source != move.target else "the board is wrong"
    if len(squares) != 1:
        return f"is now on {count(len(squares), 'square')}" if squares else "left the board"
    return (
        "did not move" if squares == [move.source] else f"went to {model.layout.name(squares[0])}"
    )


def move(model: Model, move: Move, board: bytes) -> tuple[Move | None, Failure | None]:
    """The move that the game really made, if the model can follow it, and any fault in that."""
    expected = model.after(move)
    if board == expected or move.kind is Kind.ROUND:  # a fresh deal is judged as one
        return move, None
    boards = picture.compare(model.layout, expected, board)
    if model.allows(move, board):
        message = f"{describe(model, move)}, and gold that has been found is on the board."
        return move, Failure(message, Rule.GOLD_IS_TAKEN, fatal=False, boards=boards)

    made = None
    if len(squares := find(board, bit(move.player))) == 1:
        instead = move._replace(kind=Kind.STEP, target=squares[0])
        unfound = squares[0] in model.hidden(ANY_GOLD) and squares[0] != move.source
        if model.allows(instead, board) and not unfound and not board[squares[0]] & WALL:
            made = instead
    rule = owner(model, move)
    if model.others_on(move.target, move.player) and move.source != move.target:
        everyone = all(board[s] & bit(n) for n, s in model.squares.items() if n != move.player)
        if everyone and squares != [move.target] and len(squares) == 1:
            rule = Rule.SHARING
    elif made and made.target == move.source and move.kind in (Kind.GOLD, Kind.FOOL):
        rule = Rule.EDGE_SQUARES if _at_edge(model, move) else rule
    astray = made is not None and made.target != move.target
    if made and move.key in DIRECTIONS and _took_another_direction(model, move, made):
        rule = Rule.MOVE
    message = f"{describe(model, move)}, but {_whereabouts(model, move, board)}."
    return made, Failure(message, rule, fatal=made is None, boards=boards, astray=astray)


def _took_another_direction(model: Model, move: Move, made: Move) -> bool:
    return move.source is not None and any(
        model.layout.beside(move.source, key) == made.target
        for key in DIRECTIONS
        if key != move.key
    )


def classic_counters(
    model: Model, move: Move, before: Record, now: Record, alone: bool
) -> Iterator[Failure]:
    """The least that any game's counters must show. Call before the move is committed."""
    if move.source != move.target and move.kind is not Kind.WIN and now.draws == before.draws:
        yield Failure(
            f"{describe(model, move)}, and drawMap was not called.", Rule.DRAW, fatal=False
        )
    notices = now.notices - before.notices
    if move.kind in (Kind.FOOL, Kind.GOLD, Kind.WIN) and not notices:
        message = f"{describe(model, move)}, and no notice was posted."
        yield Failure(message, OWNERS[move.kind], fatal=False)
    # Among others a notice may come at any time, and gold left on show may be announced again.
    if notices and alone and move.kind in (Kind.WALL, Kind.EDGE) and move.source not in model.found:
        message = f"{describe(model, move)}, and a notice was posted; it should be silent."
        yield Failure(message, owner(model, move), fatal=False)


def exact_counters(before: Record, now: Record, due: int, free_draws: bool = False) -> str | None:
    """How the counters differ from the strict rules, if they do."""
    draws, notices = now.draws - before.draws, now.notices - before.notices
    wanted = draws if free_draws else int(now.board != before.board)
    if (draws, notices) == (wanted, due):
        return None
    return (
        f"That should bring {count(wanted, 'draw')} and {count(due, 'notice')}, "
        f"but brought {count(draws, 'draw')} and {count(notices, 'notice')}."
    )


def deal(model: Model, board: bytes, players: set[int], strict: bool) -> Iterator[Failure]:
    """Faults in a fresh board on which these players should stand."""
    layout = model.layout
    if masked(board, WALL) != layout.walls:
        boards = picture.compare(layout, layout.walls, masked(board, WALL))
        yield Failure("The board's walls are not those of the map.", Rule.START, boards=boards)

    def misplaced(message: str, fatal: bool = False, rule: Rule = Rule.PLACEMENT) -> Failure:
        return Failure(message, rule, fatal=fatal, boards=picture.show(layout, board))

    for number in SEATS:
        squares = len(find(board, bit(number)))
        if squares != (number in players):
            where = f"on {count(squares, 'square')}" if squares else "not on the board"
            yield misplaced(f"After the deal, player {number} is {where}.", fatal=True)
    real, fools = len(find(board, GOLD)), len(find(board, FOOL))
    if (real, fools) != (min(layout.gold, 1), max(layout.gold - 1, 0)):
        yield misplaced(
            f"A gold count of {layout.gold} hid {real} real gold and {fools} fool's gold.",
            fatal=layout.gold > 0 and real != 1,
            rule=Rule.PLACEMENT if layout.gold else Rule.NO_GOLD,
        )
    crowded = strict and 0 not in board
    for square in find(board, PLAYERS | ANY_GOLD):
        value = board[square]
        if value.bit_count() > 1 and (value & ~PLAYERS or not crowded):
            message = f"The deal put {picture.contents(value)} on {layout.name(square)}."
            yield misplaced(message, fatal=True)


def arrival(model: Model, board: bytes, wanted: int) -> tuple[int, int] | Failure:
    """The number and square of the newcomer on this board, or what is wrong with it."""
    layout, before = model.layout, model.board
    changed = differences(before, board)
    boards = picture.compare(layout, before, board, ("before", "after"))
    if not changed:
        return Failure(f"Player {wanted} joined but is not on the board.", boards=boards)
    square = changed[0]
    gained = board[square] & ~before[square]
    crowded = 0 not in before and not before[square] & ~PLAYERS  # then another player will do
    if len(changed) > 1:
        message = f"Player {wanted} joined, but sees a different game from the one being played."
    elif gained.bit_count() != 1 or not gained & PLAYERS:
        message = f"Player {wanted} joined and appeared as {picture.contents(gained)}."
    elif (number := gained.bit_length()) in model.seated:
        message = f"Two players have the number {number}; the newcomer should be player {wanted}."
        return Failure(message, Rule.NUMBERS, boards=boards)
    elif before[square] and not (crowded and board[square] == before[square] | gained):
        message = f"Player {wanted} was dropped on {picture.contents(before[square])}."
        return Failure(message, Rule.PLACEMENT, boards=boards)
    else:
        return number, square
    return Failure(message, boards=boards)


def departure(model: Model, player: int, board: bytes, rule: Rule | None) -> Failure | None:
    """Any fault in the board that the others see once this player has gone."""
    expected, square = model.without(player), model.squares.get(player)
    if board == expected:
        return None
    boards = picture.compare(model.layout, expected, board)
    if find(board, bit(player)):
        message = f"Player {player} has gone but is still on the board."
        return Failure(message, rule, fatal=board != model.board, boards=boards)
    carried = GOLD if player == model.carrier or player in model.may_carry else 0
    if all(
        not (expected[s] ^ board[s]) & ~(carried | model.found.get(s, 0))
        for s in differences(expected, board)
    ):
        message = f"Player {player} has gone, and the real gold did not fall where they stood."
        return Failure(message, Rule.DROPPED_GOLD, fatal=False, boards=boards)
    if model.others_on(square, player):
        rule = Rule.CROSSING
    return Failure(f"Player {player} has gone and changed other squares.", rule, boards=boards)
