"""Judging the board and the counters that follow a key."""

from dataclasses import replace

from harness.spec import picture
from harness.spec.board import ANY_GOLD, DIRECTIONS, PLAYERS, bit, differences, find
from harness.spec.failure import Failure
from harness.spec.model import FINDS, WASD, Kind, Model, Move
from harness.spec.protocol import Record
from harness.spec.rules import Rule
from harness.spec.text import count

RULES = {
    Kind.WALL: Rule.WALLS,
    Kind.FOOL: Rule.FOOLS_GOLD,
    Kind.GOLD: Rule.REAL_GOLD,
    Kind.STEAL: Rule.STEAL,
    Kind.WIN: Rule.WIN,
    Kind.ROUND: Rule.ROUNDS,
}

TRAIL = "Clear the player's bit on the old square, with &= ~, before setting it on the new one."
UNDER_GOLD = "Keep the player's bit set while they stand on gold. Clear or keep the gold's bit."
STRAY_WRITE = "A move changes two squares: the one that it leaves and the one that it enters."
OFF_THE_BOARD = (
    "The player's bit was written outside the board. Rows run from 0 to rows - 1, and squares "
    "from 0 to rows * cols - 1; look for < against <= in the test of this edge."
)
WRAPPED = (
    "Test the row and the column separately, and before looking at the next square. With "
    "square - 1 and square + 1 alone, a player wraps round to the next row."
)
WRONG_WAY = "h is left, j is down, k is up and l is right. Up and down are cols squares away."
UNBOUND_KEY = "A key that means nothing must do nothing. Look for a default case, or a stale key."
GOLD_BARS = "Only a wall blocks a move. Test the square with & G_WALL, and not with != 0."
SILENT_BUMP = "A move that cannot be made is ignored, with no notice."
STALE = "Call drawMap after the board has been changed, and not before."


def rule_of(model: Model, move: Move) -> Rule:
    """The rule that is about this move."""
    kind = move.kind
    if move.key not in "hjkl.r":
        return Rule.MORE_KEYS
    if kind is Kind.IDLE:
        return Rule.ROUNDS if model.winner or move.key == "r" else Rule.MOVE
    if kind is Kind.EDGE:
        # If this very move was refused until some gold was found, the gold is the cause.
        tempted = model.gold_was_found and model.way(move) in model.refused
        return Rule.NO_FALSE_WIN if tempted else Rule.EDGES
    if kind is Kind.MEET:
        return Rule.SHARING
    if kind is Kind.STEP:
        return Rule.EDGE_SQUARES if at_edge(model, move) else Rule.MOVE
    return RULES[kind]


def at_edge(model: Model, move: Move) -> bool:
    return any(s is not None and model.layout.on_edge(s) for s in (move.source, move.target))


def describe(model: Model, move: Move) -> str:
    direction = DIRECTIONS.get(WASD.get(move.key, move.key))
    key = f"{move.key} ({direction})" if direction else repr(move.key)
    where = "" if move.source is None else f" at {model.layout.name(move.source)}"
    return f"Player {move.player}{where} pressed {key}, {move.kind.value}"


def whereabouts(model: Model, move: Move, board: bytes) -> int | None:
    """Where the player stands on this board. An earlier fault may have left their bit elsewhere
    too, or wiped it out, so this goes by what has changed."""
    before, now = (set(find(each, bit(move.player))) for each in (model.board, board))
    if gained := now - before:
        return move.target if move.target in gained else min(gained)
    if move.target in now:
        return move.target
    return None if move.source in before - now else move.source


def board_after(
    model: Model, move: Move, board: bytes, strict: bool
) -> tuple[Move | None, Failure | None]:
    """The move that the game really made, if the model can follow it, and any fault in that."""
    expected = model.after(move)
    if board == expected or move.kind is Kind.ROUND:  # a fresh deal is judged as one
        return move, None
    made: Move | None = move
    square = whereabouts(model, move, board)
    if square is None and move.kind in (Kind.STEP, Kind.GOLD, Kind.FOOL):
        square = move.target  # It is most likely that something has been written over them.
    if model.allows(move, board):
        if not strict:
            return move, None
        fault = Failure("gold that has been found is on the board", Rule.GOLD_IS_TAKEN)
    elif square == move.target:
        fault = _side_effect(model, move, board)
    else:
        fault = _misstep(model, move, square)
        on_gold = square != move.source and square in model.hidden(ANY_GOLD)
        lost = square is None or on_gold or move.kind is Kind.WIN
        made = None if lost else replace(move, kind=Kind.STEP, target=square)
    fault.message = f"{describe(model, move)}, but {fault.message}."
    fault.boards = picture.compare(model.layout, expected, board)
    fault.fatal = made is None
    # At an edge, a wrong test of the bounds may be the cause as well as the other player.
    fault.doubtful |= fault.rule is Rule.SHARING and at_edge(model, move)
    # After another fault has wiped a player off the board, the game knows of no one on that square.
    fault.doubtful |= not find(model.board, bit(move.player))
    return made, fault


def _side_effect(model: Model, move: Move, board: bytes) -> Failure:
    """The player is where they should be, and something else is wrong."""
    expected, own = model.after(move), bit(move.player)
    wrong = 0
    for square in differences(expected, board):
        wrong |= expected[square] ^ board[square]
    if move.kind is Kind.IDLE:
        rule, company = rule_of(model, move), len(model.seated) > 1
        return Failure("the board changed", rule, hint=UNBOUND_KEY, doubtful=company)
    if wrong & PLAYERS & ~own:
        return Failure("another player's bit changed", Rule.CROSSING)
    if not find(board, own):
        if move.kind is Kind.STEP:
            return Failure("is not shown on the board", Rule.MOVE)
        return Failure("is not shown on the board", rule_of(model, move), hint=UNDER_GOLD)
    if wrong & own:
        is_first = len(find(model.board, own)) == 1
        shared = list(model.squares.values()).count(move.source or 0) > 1
        rule = Rule.CROSSING if shared and is_first else Rule.MOVE
        return Failure(f"is now on {count(len(find(board, own)), 'square')}", rule, hint=TRAIL)
    rule = Rule.MOVE if move.kind in (Kind.STEP, Kind.MEET) else rule_of(model, move)
    return Failure("other squares are wrong", rule, hint=STRAY_WRITE)


def _misstep(model: Model, move: Move, square: int | None) -> Failure:
    """The player is on this square, or on none, and should not be."""
    layout, rule = model.layout, rule_of(model, move)
    if square is None:
        beyond = at_edge(model, move) and rule is not Rule.NO_FALSE_WIN
        return Failure("left the board", rule, hint=OFF_THE_BOARD if beyond else "")
    what = "did not move" if square == move.source else f"went to {layout.name(square)}"
    if move.kind is Kind.IDLE:
        return Failure(what, rule, hint=UNBOUND_KEY)
    assert move.source is not None
    sides = {layout.beside(move.source, key) for key in DIRECTIONS if key != move.key}
    if square in sides and move.key in DIRECTIONS:
        return Failure(what, Rule.MOVE, hint=WRONG_WAY)
    if move.source != move.target and model.others_on(move.target, move.player):
        return Failure(what, Rule.SHARING)
    if move.kind in (Kind.EDGE, Kind.WIN) and square != move.source:
        return Failure(what, rule, hint=WRAPPED)
    if move.kind in FINDS and at_edge(model, move):
        return Failure(what, Rule.EDGE_SQUARES, doubtful=True)
    return Failure(what, rule, hint=GOLD_BARS if move.kind in FINDS else "")


def not_drawn(model: Model, move: Move, too_early: bool) -> Failure:
    if too_early:
        message = f"{describe(model, move)}, and drawMap was called before the step was made."
        return Failure(message, Rule.DRAW, fatal=False, hint=STALE)
    return Failure(f"{describe(model, move)}, and drawMap was not called.", Rule.DRAW, fatal=False)


def not_announced(model: Model, move: Move) -> Failure:
    message = f"{describe(model, move)}, and no notice was posted."
    return Failure(message, RULES[move.kind], fatal=False)


def not_silent(model: Model, move: Move) -> Failure:
    message = f"{describe(model, move)}, and a notice was posted; it should be silent."
    rule = rule_of(model, move)
    # Once some gold has been found, the notice may be a false win and no fault of the edge.
    doubtful = rule is Rule.EDGES and model.gold_was_found
    return Failure(message, rule, fatal=False, doubtful=doubtful, hint=SILENT_BUMP)


def no_news(model: Model, move: Move, text: str) -> Failure:
    """A notice that comes at every step says nothing about gold."""
    message = f"{describe(model, move)}, and was told {text[:80]!r}, just as on empty floor."
    hint = "Post this notice only when the square holds such gold, and reset any flag afterwards."
    return Failure(message, RULES[move.kind], fatal=False, hint=hint)


def strict_counters(before: Record, now: Record, due: int, free_draws: bool = False) -> str | None:
    """How the counters differ from the strict rules, if they do."""
    draws, notices = now.draws - before.draws, now.notices - before.notices
    wanted = draws if free_draws else int(now.board != before.board)
    if (draws, notices) == (wanted, due):
        return None
    return (
        f"That should bring {count(wanted, 'draw')} and {count(due, 'notice')}, "
        f"but brought {count(draws, 'draw')} and {count(notices, 'notice')}."
    )
