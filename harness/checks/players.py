"""Several players: joining, meeting, going, and what is left behind."""

from contextlib import suppress

from harness.checks.layouts import CELL, FIELD, MINE
from harness.checks.registry import check
from harness.play.player import Player
from harness.play.table import Table
from harness.spec import picture
from harness.spec.board import DIRECTIONS, FOOL, GOLD, SEATS, bit, find
from harness.spec.failure import Blocked, Failure, prefacing
from harness.spec.rules import Rule


def pace(table: Table, player: Player) -> None:
    """Take a step or two to a free square."""
    board = table.model.board
    player.walk_to({s for s in table.model.layout.floor() if not board[s]}, avoid=0)


def meet(visitor: Player, host: Player, table: Table) -> None:
    """Walk up to the host and try one step onto them."""
    layout = table.model.layout
    ways = {
        square: key
        for square in layout.floor()
        for key in DIRECTIONS
        if layout.beside(square, key) == host.square and not table.model.board[square] & GOLD
    }
    visitor.walk_to(ways)
    visitor.press(ways[visitor.square])


def expect_tidy(table: Table, occasion: str) -> None:
    """With everyone gone: no object or process remains, and the next game starts afresh."""
    room = table.room
    if not table.eventually(lambda: not room.processes()):
        table.expect(False, f"{occasion}, and a process that the game started is still running.")
    left = room.objects_of(room.links)
    table.expect(not left, f"{occasion}, and left behind: {room.describe(left)}.")
    room.write_map(FIELD.text().encode())
    with prefacing(f"{occasion}, but the next game did not start afresh."):
        table.create(FIELD, rule=None)


@check()
def join(table: Table) -> None:
    """A second player joins the same game.

    Only the first player makes and fills the shared memory. The others open and map what is there.
    """
    table.start(MINE)
    table.join()


@check(needs=[Rule.MOVE, Rule.JOIN])
def shared_board(table: Table) -> None:
    """Each player sees the other's moves.

    Give Map a pointer into the shared memory, mapped with MAP_SHARED, and not a copy.
    """
    first = table.start(MINE)
    second = table.join()
    for mover, watcher in [(first, second), (second, first)] * 2:
        mover.look()
        pace(table, mover)
        watcher.look()


@check(needs=[Rule.SHARED_BOARD])
def sharing(table: Table) -> None:
    """A player may step onto another player's square.

    Only walls block a move. If your rules say otherwise, leave this check out: --skip sharing.
    """
    first = table.start(CELL)
    meet(table.join(), first, table)


@check(needs=[Rule.SHARED_BOARD])
def crossing(table: Table) -> None:
    """Players who meet never wipe each other out.

    Set and clear the one bit, with |= and &= ~. Assigning to the square erases whoever is there.
    """
    first = table.start(CELL)
    second = table.join()
    meet(second, first, table)
    pace(table, first)
    meet(first, second, table)
    second.quit()


@check(needs=[Rule.SHARED_BOARD])
def numbers(table: Table) -> None:
    """Up to five join, each on the lowest free number.

    Claim the number in shared memory before the first getKey, and give it back on quitting.
    """
    table.referee.open(MINE.text().encode())
    table.create(MINE)
    players = [table.join(look=False) for _ in SEATS[1:]]
    players[2].quit()
    players[0].quit()
    table.join(look=False)
    table.join(look=False)


@check(needs=[Rule.SHARED_BOARD])
def sixth_player(table: Table) -> None:
    """A sixth player is refused, and the five play on.

    When no number is free, give the semaphore back, touch nothing else, and exit.
    """
    first = table.start(MINE)
    players = [first] + [table.join() for _ in SEATS[1:]]
    sixth = table.room.spawn(6, first=False)
    before, things = table.model.board, table.room.objects_of([first.link])
    with table.referee.blaming(None):
        # It may make a Map to say no with.
        if sixth.handshake(MINE) and sixth.receive(alone=False) and sixth.lingers():
            boards = picture.compare(MINE, before, sixth.last.board, ("before", "after"))
            raise Failure("A sixth player was let in.", boards=boards)
    table.expect(sixth.events.held is None, "The sixth player exited holding the semaphore.")
    gone = things - table.room.objects_of([first.link])
    table.expect(not gone, f"The sixth player removed {table.room.describe(gone)}.")
    table.referee.charge_everything()
    with prefacing("A sixth player was refused, and the five could not play on."):
        first.look()
        pace(table, players[-1])


@check(needs=[Rule.SHARED_BOARD])
def quit_(table: Table) -> None:
    """Q takes a player off the board and exits.

    Clear the player's bit from the square where they stand before exiting.
    """
    first = table.start(MINE)
    table.join().quit()
    table.join()
    first.quit()


@check(needs=[Rule.SHARED_BOARD])
def creator_quits(table: Table) -> None:
    """The game outlives any player but the last.

    The last player out unlinks the semaphore and the shared memory, whoever made them.
    """

    def expect_intact(deed: str) -> None:
        gone = table.referee.dismantled()
        table.expect(not gone, f"{deed} and removed {table.room.describe(gone)} in mid-game.")

    first = table.start(MINE)
    second = table.join()
    first.quit()
    expect_intact("Player 1 quit")
    pace(table, second)
    table.join(rule=Rule.CREATOR_QUITS)
    second.quit()
    expect_intact("Player 2 quit")
    with suppress(Blocked):
        winner = table.start(MINE)
        other = table.join()
        winner.win()
        # A win may end the game for everyone, and then anyone may tidy up.
        if table.referee.dismantled() and not table.eventually(lambda: other.peek() is None):
            expect_intact("Player 1 won")


@check(needs=[Rule.SHARED_BOARD])
def no_false_win(table: Table) -> None:
    """Only the player with the real gold can leave.

    Set the has-gold flag for G_GOLD only, and keep it in the process, not in shared memory.
    """
    player = table.start(MINE)
    player.leave("h")
    player.fetch(FOOL)
    player.leave("h")
    table.join().fetch()
    player.leave("h")


@check(needs=[Rule.SHARED_BOARD])
def winner_leaves(table: Table) -> None:
    """The winner leaves the board and stays off it.

    Clear the winner's bit from their square and take no more moves from them, as for Q.
    """
    table.start(MINE)
    winner = table.join()
    winner.win()
    if (fault := table.referee.noted.get(Rule.WIN)) and find(table.model.board, bit(winner.number)):
        raise Blocked(fault.message, fault)  # nothing says that they won
    for key in DIRECTIONS if winner.playing else "":
        record = winner.peek(key=key)
        back = record and find(record.board, bit(winner.number))
        table.expect(not back, f"Player 2 won, then pressed {key} and is back on the board.")


@check()
def clean_up(table: Table) -> None:
    """The last player out removes all the game made.

    When no players are left, call shm_unlink and sem_unlink, and mq_unlink for each queue.
    """
    table.start(MINE).quit()
    expect_tidy(table, "The only player quit")
    # The other ways out count only where the game gets that far.
    with suppress(Blocked):
        first = table.start(MINE)
        second = table.join()
        first.quit()
        second.quit()
        expect_tidy(table, "Both players quit")
    with suppress(Blocked):
        winner = table.start(MINE)
        winner.win()
        if winner.playing:
            winner.quit()
        expect_tidy(table, "The only player won and left")
