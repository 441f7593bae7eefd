"""The semaphore. Its calls are reported with the board's checksum, so no check waits for a race."""

from contextlib import suppress

from harness.checks.basics import try_everywhere
from harness.checks.layouts import MINE
from harness.checks.registry import check
from harness.driver.link import Link
from harness.play.table import Table
from harness.spec.board import FOOL
from harness.spec.failure import Blocked
from harness.spec.model import Kind
from harness.spec.rules import Rule


def _tour(table: Table) -> None:
    """Do a little of everything under watch, going as far as the game's other faults allow."""
    first = table.start(MINE)
    table.watch_locks()
    try_everywhere(table, first, Kind.STEP, most=1)
    with suppress(Blocked):
        try_everywhere(table, first, Kind.WALL, most=1)
        first.leave()
        first.fetch(FOOL)
        table.join()
        first.win()
        for player in table.players:
            player.quit()


def _semaphore_was_replaced(table: Table, *links: Link) -> bool:
    """Whether two players opened the same names, and yet have no semaphore in common."""
    names, other_names = ({t for t in link.events.objects if t.kind == "sem"} for link in links)
    inodes, other_inodes = map(table.room.semaphores_of, links)
    return names == other_names and bool(inodes and other_inodes) and not inodes & other_inodes


@check(needs=[Rule.SHARED_BOARD])
def lock_moves(table: Table) -> None:
    """Moves are made while holding the semaphore.

    Put sem_wait before the move's first look at the board and sem_post after its last write,
    picking up gold included. It must be a semaphore that the processes share, and that lets in one
    at a time: made with the value 1, and by sem_open or by sem_init in the shared memory.
    """
    _tour(table)


@check(needs=[Rule.SHARED_BOARD])
def lock_seats(table: Table) -> None:
    """Players come and go while holding the semaphore.

    Placing a player and taking one off are writes to shared memory like any other.
    """
    first = table.start(MINE)
    table.watch_locks()
    second = table.join()
    table.expect(
        not _semaphore_was_replaced(table, first.link, second.link),
        "Player 2 joined with a semaphore of its own, which keeps nobody out.",
        hint="Everyone opens the one name, and only the last player out calls sem_unlink.",
    )
    second.quit()
    with suppress(Blocked):
        table.join()
        first.win()


@check(needs=[Rule.SHARED_BOARD])
def lock_notices(table: Table) -> None:
    """No notice is posted while holding the semaphore.

    postNotice waits for the player to dismiss it, and everyone else freezes meanwhile. Remember
    what to say, call sem_post, then say it.
    """
    _tour(table)


@check(needs=[Rule.SHARED_BOARD])
def lock_released(table: Table) -> None:
    """Each sem_wait has one sem_post, before getKey.

    Follow each path from sem_wait, including break, return and exit, to exactly one sem_post.
    """
    _tour(table)
