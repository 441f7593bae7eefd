"""What a game leaves behind once everyone has gone. Several checks share these."""

from harness.checks.layouts import FIELD
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.failure import Failure, prefacing
from harness.spec.rules import Rule

STRAY_PROCESS = "A daemon or a child must exit when the last player has left. Tell it to."
STRAY_QUEUE = (
    "Each player calls mq_unlink on the queue that they made, by the name that they made it under, "
    "on every way out."
)


def leftovers(table: Table) -> tuple[str, str]:
    """What remains now that everyone has gone, if anything does, and the likely cause."""
    room = table.room
    if not table.eventually(lambda: not room.processes()):
        return "a process that the game started is still running", STRAY_PROCESS
    left = room.all_objects()
    only_queues = {thing.kind for thing in left} == {"mq"}
    return f"left behind: {room.describe(left)}" if left else "", STRAY_QUEUE * only_queues


def expect_tidy(table: Table, occasion: str, *, restart: bool = False) -> None:
    """With everyone gone, no object or process may remain. With `restart`, or if the game does not
    report its objects, a new game must also start afresh."""
    left, hint = leftovers(table)
    table.expect(not left, f"{occasion}, and {left}.", hint)
    reported = "objects" in table.room.links[0].events.offers
    if (restart or not reported) and table.plays_our_maps:
        table.room.write_map(FIELD.text().encode())
        with prefacing(f"{occasion}, but the next game did not start afresh."):
            table.create(FIELD, rule=Rule.START if reported else None)


def note_leftovers(table: Table, last: Player) -> None:
    """Any seat may be the last one out. `clean-up` tries the first two, and the checks that have
    the other seats filled anyway report to it what they see."""
    has_miscounted = Rule.NUMBERS in table.noted or Rule.CREATOR_QUITS in table.noted
    if has_miscounted or table.referee.fault_on_the_board():
        return
    left, hint = leftovers(table)
    if left:
        message = f"Player {last.number} was the last to quit, and {left}."
        table.referee.report(Failure(message, Rule.CLEAN_UP, fatal=False, hint=hint))
