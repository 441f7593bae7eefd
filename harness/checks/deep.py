"""Long and unscripted play."""

import random
from collections.abc import Callable
from contextlib import suppress

from harness.checks.basics import try_everywhere
from harness.checks.layouts import ARENA, CLOSET
from harness.checks.players import meet, pace
from harness.checks.registry import check
from harness.play.player import Player
from harness.play.shrink import shrink
from harness.play.table import Table
from harness.spec import picture
from harness.spec.board import GOLD, PLAYERS, SEATS, Layout, bit, masked
from harness.spec.failure import Blocked, Failure, Hang
from harness.spec.model import Kind
from harness.spec.rules import Rule
from harness.spec.script import JOIN, Script

COMINGS = 16  # joins and quits in a walk of any length: each costs a process
BURST, BURSTS = 100, 4


def wander(table: Table, layout: Layout, steps: int) -> None:
    """Press seeded random keys for up to five players, who come and go."""
    table.start(layout)
    chance = random.Random(table.referee.script.seed)
    coming = min(COMINGS / max(steps, 1), 0.1)
    for _ in range(steps):
        model, players = table.model, table.players
        player = chance.choice(players)
        if chance.random() < coming:
            if model.free_seat() and (len(players) == 1 or chance.random() < 0.7):
                table.join()
            else:
                player.quit()
            continue
        key = chance.choice("hjklhjklhjkl.r" if table.referee.strict else "hjklhjklhjkl.")
        kind, _, _, _, target = model.plan(player.number, key)
        shy = Rule.SHARING in table.referee.noted and model.others_on(target, player.number)
        # Where a win ends the game and its players, put it off, so that the table fills up.
        early = kind is Kind.WIN and not table.referee.strict and chance.random() < 0.97
        unclear = kind is Kind.EDGE and player.number in model.may_carry
        player.press("." if shy or early or unclear else key)
        if model.winner and not table.referee.strict:
            table.start(layout)


def follow(table: Table, script: Script) -> None:
    """Play a script on the walk's map. Keys for a player who is not there are passed over."""
    table.start(ARENA, seed=script.seed)
    for step in script.steps[1:]:
        if not table.players or (table.model.winner and not table.referee.strict):
            return
        if step.key == JOIN and table.model.free_seat():
            table.join()
        elif step.key != JOIN:
            for player in [player for player in table.players if player.number == step.player]:
                player.press(step.key)


@check(needs=[Rule.MOVE], every_rule=True)
def random_walk(table: Table) -> None:
    """Every key of a long random game obeys the rules."""
    if table.settings.replay:
        follow(table, table.settings.replay)
        return

    def replay(script: Script) -> Failure | None:
        try:
            with suppress(Blocked):
                follow(table, script)
        except Failure as failure:
            return failure
        return None

    try:
        wander(table, ARENA, table.settings.steps)
    except Hang:
        raise
    except Failure as failure:
        short = shrink(failure, replay)
        if short:
            short.replayable = True
        raise short or failure from None
    table.remark = f"{table.settings.steps} steps"


@check(needs=[Rule.SHARED_BOARD])
def same_moment(table: Table) -> None:
    """Players can move at the same moment.

    Hold the semaphore from reading the squares to writing them, in one stretch.
    """
    first = table.start(CLOSET)
    second = table.join()
    if "locks" in first.link.events.offers:
        table.watch_locks()
    try_everywhere(table, first, Kind.STEP, most=1)
    table.referee.watches_locks = False
    # A game that moves without the lock would pass or fail here by luck.
    if fault := table.referee.noted.get(Rule.MOVE) or table.referee.noted.get(Rule.LOCK_MOVES):
        raise Blocked(fault.message, fault)
    meet(second, first, table)
    pace(table, second)
    shares = Rule.SHARING not in table.referee.noted
    for _ in SEATS[2:4]:
        table.join()
    chance = random.Random(table.referee.script.seed)
    for _ in range(BURSTS):
        _burst(table, _courses(table, chance, shares))


def _courses(table: Table, chance: random.Random, shares: bool) -> dict[Player, tuple[str, int]]:
    """Random keys for each player, and where they lead whatever the others do meanwhile."""
    courses = {}
    claimed = {player.square: player for player in table.players}
    for player in table.players:
        keys, square = "", player.square
        for key in chance.choices("hjkl", k=BURST):
            target = CLOSET.beside(square, key)
            if target is None or table.model.board[target] & ~PLAYERS:
                keys += "."  # walls and gold have checks of their own
            elif shares or claimed.setdefault(target, player) is player:
                keys, square = keys + key, target
            else:
                keys += "."  # where players block each other, each keeps to their own squares
        courses[player] = keys, square
    return courses


def _burst(table: Table, courses: dict[Player, tuple[str, int]]) -> None:
    """Hand every player all their keys at once, then judge where they end up."""
    model, witness = table.model, table.players[0]
    for player, (keys, _) in courses.items():
        player.link.send(keys.encode())
    for player in [*courses] * BURST:
        if player.link.receive(alone=False) is None:
            raise player.link.failure("ended while everyone was moving")
    witness.peek()
    expected = bytearray(masked(model.board, ~PLAYERS))
    for square in model.found:  # it may go when its finder steps off
        expected[square] &= witness.board[square]
    for player, (_, square) in courses.items():
        expected[square] |= bit(player.number)
        model.squares[player.number] = square
    model.board = bytes(expected)
    if witness.board != model.board:
        message = f"{len(courses)} players each pressed {BURST} keys at once; the board is wrong."
        raise Failure(message, boards=picture.compare(CLOSET, model.board, witness.board))


@check(needs=[Rule.MOVE], every_rule=True)
def play_map(table: Table) -> None:
    """Two players play the given map to a win."""
    layout = table.settings.layout
    assert layout, "this check is selected only with a map"
    runner = table.start(layout)
    model = table.model
    if (
        0 in model.board or table.referee.strict
    ):  # a classic game would search for a free square for ever
        other = table.join()
        runner.look()
        with suppress(Blocked):
            pace(table, other)
        runner.look()
    table.remark = _play_out(table)
    for player in table.players:
        player.quit()


def _play_out(table: Table) -> str:
    """Have whoever can do so win. Returns how it went."""
    model, layout = table.model, table.model.layout
    gold = model.hidden(GOLD)
    if not gold and not model.carrier:
        return "no win: the map hides no gold"
    for player in table.players:
        if model.carrier == player.number or (gold and layout.route(player.square, gold)):
            break
    else:
        return f"no win: the gold at {layout.name(gold[0])} is out of reach"
    _insist(table, player, player.fetch)
    if not layout.exits():
        return "no win: the map has no exit"
    if layout.route(player.square, layout.exits()) is None:
        return "no win: every exit is out of reach"
    _insist(table, player, player.leave)
    keys = sum(step.player == player.number for step in table.referee.script.steps) - 1
    return f"won in {keys} keys"


def _insist(table: Table, player: Player, errand: Callable[[], None]) -> None:
    """Where players cannot share a square, one who stands in the only way has to quit."""
    try:
        errand()
    except Blocked as blocked:
        if blocked.cause and blocked.cause.fatal:
            raise
        for other in [other for other in table.players if other is not player]:
            other.quit()
        player.forget_detours()
        errand()
