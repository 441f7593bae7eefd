"""Playing the map that was given on the command line."""

from collections.abc import Callable
from contextlib import suppress

from harness.checks.registry import check
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import GOLD
from harness.spec.failure import Blocked, WonEarly
from harness.spec.rules import RULES_OF_PLAY, Rule


@check(needs=[Rule.MOVE], every_rule=True)
def play_map(table: Table) -> None:
    """Two players play the given map to a win."""
    layout = table.settings.layout
    assert layout, "this check is selected only with a map"
    table.judge_only(RULES_OF_PLAY | {Rule.START})
    table.open(layout)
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
