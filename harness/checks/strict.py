"""Play under the full rules, which leave nothing open."""

import signal
from dataclasses import replace

from harness.checks.layouts import ARENA, CELL, FIELD, MINE
from harness.checks.leftovers import expect_tidy
from harness.checks.registry import check
from harness.checks.steering import meet
from harness.checks.walk import Walk
from harness.play.table import Table
from harness.spec.board import ANY_GOLD, FOOL, GOLD, PLAYERS, SEATS, find
from harness.spec.failure import Skip
from harness.spec.mapfile import parse
from harness.spec.rules import Rule


@check("strict", needs=[Rule.SHARED_BOARD])
def exact_counters(table: Table) -> None:
    """Draws and notices come exactly when they are due.

    Draw once after a key, and only if the board differs from the one last drawn. There is no
    welcome notice.
    """
    Walk(table, ARENA, 300).run()


@check("strict", needs=[Rule.MOVE])
def gold_is_taken(table: Table) -> None:
    """Gold of either kind leaves the board once found.

    Clear the gold's bit as the player steps on it.
    """
    player = table.start(MINE)
    player.fetch(FOOL)
    player.fetch(GOLD)
    player.step_aside()


@check("strict")
def no_gold(table: Table) -> None:
    """A count of 0 hides no gold.

    Place the real gold only if the count is at least 1.
    """
    table.start(replace(CELL, gold=0))


@check("strict", needs=[Rule.MOVE])
def more_keys(table: Table) -> None:
    """a, s, w and d move; q and ? change nothing."""
    player = table.start(replace(FIELD, gold=0))
    player.press("awdsdsaw")
    player.type("q.")
    player.type("?.")


@check("strict", needs=[Rule.SHARED_BOARD])
def rounds(table: Table) -> None:
    """After a win, r or a newcomer starts a new round."""
    first = table.start(MINE)
    second = table.join()
    second.press("r")
    first.win()
    second.press("hjkl")
    first.press("hjkl")
    second.press("r")
    first.look()
    second.win()
    table.join()
    first.look()
    second.look()


@check("strict", needs=[Rule.SHARED_BOARD])
def dropped_gold(table: Table) -> None:
    """The real gold falls where its carrier quits."""
    first = table.start(MINE)
    carrier = table.join()
    carrier.fetch()
    carrier.step_aside()
    carrier.quit()
    first.fetch()


@check("strict", needs=[Rule.SHARED_BOARD])
def steal(table: Table) -> None:
    """With --steal, stepping on the carrier takes it."""
    if not table.game.takes(Rule.STEAL):
        raise Skip("The command has no {steal} to stand for the --steal option.")
    first = table.start(MINE, steal=True)
    thief, bystander = table.join(), table.join()
    table.referee.blames_this_check = True
    first.fetch()
    bystander.look()
    meet(table, thief, first)
    bystander.look()
    first.leave()
    thief.leave()
    bystander.look()


@check("strict", needs=[Rule.MESSAGE])
def message_cancelled(table: Table) -> None:
    """A cancelled or empty message is not sent."""
    speaker = table.start(MINE)
    listener = table.join()
    table.referee.blames_this_check = True
    notices = listener.notices
    for keys in ["b00\x1b", "m\x1b", "m2\x1b", "b\n", "m2\r"]:
        speaker.type(keys)
        listener.look()
        table.expect(listener.notices == notices, f"Typing {keys!r} sent a message.")
    before = speaker.square
    speaker.step_aside()
    table.expect(speaker.square != before, "After cancelling, player 1 could not move.")
    speaker.say("0")
    listener.look()


@check("strict", needs=[Rule.JOIN])
def end_of_input(table: Table) -> None:
    """The end of input makes a player leave as Q does."""
    first = table.start(MINE)
    table.join().hang_up()
    first.hang_up()
    expect_tidy(table, "Both players' input ended")


@check("strict", needs=[Rule.SHARED_BOARD])
def sigkill(table: Table) -> None:
    """A killed player leaves the board and their seat.

    SIGKILL runs no handler, so the other players have to notice the death.
    """
    first = table.start(MINE)
    victim = table.join()
    victim.fetch()
    victim.kill(signal.SIGKILL)
    first.step_aside()
    table.join(rule=Rule.SIGKILL)


@check("strict")
def restart(table: Table) -> None:
    """A new game starts after every player was killed.

    The objects of the old game are still there. Find out whether anybody is alive in it.
    """
    table.start(MINE).kill(signal.SIGKILL)
    table.room.write_map(FIELD.text().encode())
    table.create(FIELD).quit()
    expect_tidy(table, "The new game's only player quit")


@check("strict", needs=[Rule.JOIN])
def full_board(table: Table) -> None:
    """With no floor left, a newcomer shares a square.

    A search for an empty square has to be able to give up.
    """
    table.start(parse("1\n*****\n*   *\n*****\n"))
    for _ in SEATS[1:3]:
        table.join(rule=Rule.FULL_BOARD)


@check("strict", needs=[Rule.JOIN])
def pockets(table: Table) -> None:
    """Nothing is placed in a sealed pocket."""
    layout = parse("3\n" + "* * * * * * * *\n***************\n" * 4 + "      *********\n")
    table.start(layout)
    table.join()
    region = max(layout.regions(), key=len)
    for square in set(find(table.model.board, PLAYERS | ANY_GOLD)) - set(region):
        table.expect(False, f"Something was placed in the sealed pocket at {layout.name(square)}.")
