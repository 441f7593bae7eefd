"""Long and unscripted play."""

import random
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import product

from harness.checks.layouts import ARENA, CLOSET
from harness.checks.registry import check
from harness.checks.steering import meet, ways_of
from harness.play.player import Player
from harness.play.referee import keyboard
from harness.play.shrink import shrink
from harness.play.table import Table
from harness.spec import mapfile
from harness.spec.board import DIRECTIONS, GOLD, PLAYERS, SEATS, Layout, bit
from harness.spec.failure import Blocked, Failure, Hang, Skip, WonEarly, is_slow
from harness.spec.model import FINDS, PLAIN, Kind, Move
from harness.spec.rules import RULES_OF_PLAY, Rule
from harness.spec.script import JOIN, Script

COMINGS = 12  # joins and quits in a walk of any length: each costs a process
MOST_STOPS = 12  # by faults that belong to other checks, after each of which the walk starts again
LEAST_STEPS = 100  # A walk that other faults cut shorter than this is skipped.
KEYS = "".join(DIRECTIONS)
BURST, BURSTS = 100, 4


def _judge_only(table: Table, rules: set[Rule]) -> None:
    """How players come and go has checks of its own, and costs no mark here if it is wrong."""
    judges = table.referee.judges
    if not table.strict:
        table.referee.judges = lambda rule: judges(rule) and rule in rules


class Walk:
    """Seeded random keys for up to five players, who come and go. It favours what is untried."""

    def __init__(self, table: Table, layout: Layout, steps: int) -> None:
        self._table, self._layout, self._steps = table, layout, steps
        self._taken = 0
        self._random = random.Random(table.settings.seed).random
        # How often each of the four keys has been pressed on each square.
        self._tried: dict[int | None, list[int]] = defaultdict(lambda: [0] * len(KEYS))
        self._shunned: set[Kind] = set()  # kinds of move that have stopped play before

    def run(self) -> int:
        """Take the steps, in as many games as that needs. Returns how many other faults allowed."""
        stops = 0
        while self._taken < max(self._steps, 1):
            try:
                self._play_a_game()
            except Blocked as blocked:
                stops += 1
                if stops == MOST_STOPS or is_slow(blocked.cause):
                    if self._taken < min(self._steps, LEAST_STEPS):
                        raise Skip(str(blocked), blocked.cause) from None
                    break
        return min(self._taken, self._steps)

    def _play_a_game(self) -> None:
        table, chance = self._table, self._random
        players = table.gather(self._layout, 1 if table.strict else 2, least=1)
        model, chance_of_coming = table.model, min(COMINGS / max(self._steps, 1), 0.1)
        self._taken += 1
        while self._taken <= self._steps and (table.strict or not model.winner):
            player = players[int(chance() * len(players))]
            if chance() < chance_of_coming:
                self._come_or_go(player)
                players = table.players
            else:
                self._move(player)
            self._taken += 1

    def _come_or_go(self, player: Player) -> None:
        table, count = self._table, len(self._table.players)
        has_seat = table.model.free_seat() and count < table.referee.workarounds.most_players
        if has_seat and (count == 1 or self._random() < 0.7):
            table.join()
        elif player.number != table.model.creator:
            player.quit()

    def _move(self, player: Player) -> None:
        referee = self._table.referee
        model = referee.model
        move = model.plan(player.number, self._choose_key(model.squares.get(player.number)))
        if (move.kind not in PLAIN or model.may_carry or referee.noted) and self._is_unwise(move):
            move = model.plan(player.number, ".")
        try:
            keyboard.press(referee, player.seat, move)
        except Blocked:
            if move.kind in (*FINDS, Kind.WIN):
                self._shunned.add(move.kind)
            raise

    def _choose_key(self, square: int | None) -> str:
        chance = self._random
        if chance() < 0.1:
            return "r" if self._table.strict and chance() < 0.5 else "."
        tried = self._tried[square]
        ranks = [times + 2 * chance() for times in tried]
        choice = ranks.index(min(ranks))
        tried[choice] += 1
        return KEYS[choice]

    def _is_unwise(self, move: Move) -> bool:
        """Whether the move would end the game too soon, or only meet a known obstacle again."""
        referee, model = self._table.referee, self._table.model
        if move.kind is Kind.WIN and not referee.strict and self._random() < 0.98:
            return True  # A classic win ends the game, so it is put off until the table is full.
        return (
            move.kind in self._shunned
            or (move.player in model.may_carry and move.kind is Kind.EDGE)
            or (Rule.SHARING in referee.noted and model.others_on(move.target, move.player))
            or model.way(move) in referee.workarounds.closed_on(model.layout)
        )


def follow(table: Table, script: Script) -> None:
    """Play a script on the walk's map. Keys for a player who is not there are passed over."""
    table.start(ARENA, seed=script.seed)
    for step in script.steps[1:]:
        if not table.players or (table.model.winner and not table.strict):
            return
        if step.key == JOIN and table.model.free_seat():
            table.join()
        elif step.key != JOIN:
            for player in [player for player in table.players if player.number == step.player]:
                player.press(step.key)


@check(needs=[Rule.MOVE], every_rule=True)
def random_walk(table: Table) -> None:
    """Every key of a long random game obeys the rules."""
    _judge_only(table, RULES_OF_PLAY)
    if table.settings.replay:
        follow(table, table.settings.replay)
        return

    try:
        table.remark = f"{Walk(table, ARENA, table.settings.steps).run()} steps"
    except Failure as failure:
        shown = failure if isinstance(failure, Hang) else _shortest(table, failure)
        if shown.doubtful:  # It is a fault of play for certain, but no other check is to blame.
            shown.rule, shown.doubtful = None, False
        raise shown from None


def _shortest(table: Table, failure: Failure) -> Failure:
    """The same fault after as few keys as will do."""
    referee = table.referee

    def replay(script: Script) -> Failure | None:
        try:
            with suppress(Blocked):
                follow(table, script)
        except Failure as again:
            return again
        return None

    film, noted, referee.film = referee.film, dict(referee.noted), None
    short = shrink(failure, replay)
    referee.film, referee.noted = film, noted
    if not short:
        return failure
    if film:
        replay(short.script)
    short.replayable = True
    return short


@check(needs=[Rule.SHARED_BOARD])
def same_moment(table: Table) -> None:
    """Players can move at the same moment.

    Hold the semaphore from reading the squares to writing them, in one stretch.
    """
    noted = table.referee.noted
    first, second = table.gather(CLOSET, 2, least=2)
    for player, key in product([first, second], DIRECTIONS):
        steps = [square for square, each in ways_of(Kind.STEP, table.layout) if each == key]
        board, beside = table.model.board, table.layout.beside
        free = {s for s in steps if not board[s] & GOLD and not board[beside(s, key) or 0]}
        if player.reaches(free):
            player.press(key)
    meet(table, second, first)
    second.step_aside()
    # A game that moves wrongly, or without a lock that works, would pass or fail here by luck.
    fault = noted.get(Rule.LOCK_MOVES) or noted.get(Rule.MOVE)
    if any(player.link.events.spare_unlocks for player in table.players):
        fault = noted.get(Rule.LOCK_RELEASED)
    if fault:
        raise Skip(fault.message, fault)
    table.fill(len(SEATS) - 1)
    for player in table.players:  # Another fault may have wiped one off the board.
        if not table.model.board[player.square] & bit(player.number):
            player.step_aside()
    shares = not noted.keys() & {Rule.SHARING, Rule.CROSSING}
    chance = random.Random(table.referee.script.seed)
    for _ in range(BURSTS):
        courses = _courses(table, chance, shares)
        keyboard.press_at_once(table.referee, {p.seat: course for p, course in courses.items()})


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


@check(needs=[Rule.MOVE], every_rule=True)
def play_map(table: Table) -> None:
    """Two players play the given map to a win."""
    layout = table.settings.layout
    assert layout, "this check is selected only with a map"
    _judge_only(table, RULES_OF_PLAY | {Rule.START})
    table.open(mapfile.text(layout).encode())
    runner = table.create(layout, rule=Rule.START, look=True)
    # With no empty square, a classic game would search for one for ever.
    if (0 in table.model.board or table.strict) and len(table.fill(2)) == 2:
        runner.look()
        with suppress(Blocked):
            table.players[1].step_aside()
        runner.look()
    table.remark = _play_out(table)
    for player in table.players:
        player.quit()


def _play_out(table: Table) -> str:
    """Have whoever can do so win. Returns how it went."""
    model, layout = table.model, table.layout
    gold = model.hidden(GOLD)
    if not gold and not model.carrier:
        return "no win: the map hides no gold"
    for player in table.players:
        if model.carrier == player.number or (gold and layout.route(player.square, gold)):
            break
    else:
        return f"no win: the gold at {layout.name(gold[0])} is out of reach"
    with suppress(WonEarly):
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
        if blocked.cause and (blocked.cause.fatal or isinstance(blocked, WonEarly)):
            raise
        for other in [other for other in table.players if other is not player]:
            other.quit()
        errand()
