"""A long random game, and cutting a failing one short."""

import random
from collections import defaultdict
from contextlib import suppress

from harness.checks.layouts import ARENA
from harness.checks.registry import check
from harness.play.player import Player
from harness.play.referee import keyboard
from harness.play.shrink import shrink
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, Layout
from harness.spec.failure import Blocked, Failure, Hang, Skip, is_slow
from harness.spec.model import FINDS, PLAIN, Kind, Move
from harness.spec.rules import RULES_OF_PLAY, Rule
from harness.spec.script import JOIN, Script

COMINGS = 12  # joins and quits in a walk of any length: each costs a process
MOST_STOPS = 12  # by faults that belong to other checks, after each of which the walk starts again
LEAST_STEPS = 100  # A walk that other faults cut shorter than this is skipped.
KEYS = "".join(DIRECTIONS)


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
        has_seat = table.model.free_seat() and count < table.most_players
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
    table.judge_only(RULES_OF_PLAY)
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
