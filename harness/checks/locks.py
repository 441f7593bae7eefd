"""The semaphore. Its calls are reported with the board's checksum, so no check waits for a race.

The referee watches the semaphore in the other core checks as well, so between them every seat,
direction and exit is covered. These checks make a shorter tour, to have a verdict when run alone.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from harness.checks.layouts import MINE
from harness.checks.registry import check
from harness.checks.steering import circle, ways_of
from harness.driver.link import Link
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import FOOL
from harness.spec.failure import Blocked, Skip
from harness.spec.judge.locks import unguarded
from harness.spec.model import Kind
from harness.spec.rules import Rule


def _tour(table: Table) -> None:
    """Do a little of everything, going as far as the game's other faults allow."""
    links: list[Link] = []

    def scene(players: int, whole: bool) -> None:
        seated = table.gather(MINE, players)
        links.extend(player.link for player in seated)
        for player in seated:
            circle(table, player)
        for player in seated if whole else []:
            bumps = dict(ways_of(Kind.WALL, table.layout))
            player.walk_to(bumps)
            player.press(bumps[player.square])
            player.leave()
            player.fetch(FOOL)
        with suppress(Blocked):  # Enough has been seen, even if nobody can leave.
            if whole:
                seated[-1].win()
            for player in table.players:
                player.quit()

    table.watch_locks()
    table.require(partial(scene, 2, True), partial(scene, 1, True), partial(scene, 1, False))
    if not any(link.events.locks for link in links):
        fault = table.noted.get(Rule.LOCK_MOVES)
        raise Skip("The game never took a semaphore that keeps others out.", fault)


@check(needs=[Rule.MOVE])
def lock_moves(table: Table) -> None:
    """Moves are made while holding the semaphore.

    Put sem_wait before the move's first look at the board and sem_post after its last write,
    picking up gold included. It must be a semaphore that the processes share, and that lets in one
    at a time: made with the value 1, and by sem_open or by sem_init in the shared memory.
    """
    _tour(table)


@check(needs=[Rule.MOVE])
def lock_seats(table: Table) -> None:
    """Players come and go while holding the semaphore.

    Placing a player and taking one off are writes to shared memory like any other.
    """

    def come_and_go(index: int, leave: Callable[[Player], None] = Player.quit) -> None:
        first, second = table.gather(MINE, 2)
        table.expect(
            not _semaphore_was_replaced(table, first, second),
            "Player 2 joined with a semaphore of its own, which keeps nobody out.",
            hint="Everyone opens the one name, and only the last player out calls sem_unlink.",
        )
        leave(table.players[index])

    def go_alone() -> None:
        """Nobody can join, so a quit is all that there is to judge."""
        player = table.start(MINE)
        before, locks = player.board, player.link.events.locks
        player.quit()
        events = player.link.events
        if events.locks == locks and (player.board != before or not locks):
            table.referee.report(unguarded("Player 1 quit", events, Rule.LOCK_SEATS))
        raise table.too_few_seats()

    table.watch_locks()
    table.require(partial(come_and_go, 1), partial(come_and_go, 1, Player.win), go_alone)
    if table.thorough:
        table.attempt(partial(come_and_go, 0))


def _semaphore_was_replaced(table: Table, *players: Player) -> bool:
    """Whether two players opened the same names, and yet have no semaphore in common."""
    links = [player.link for player in players]
    names, other_names = ({t for t in link.events.objects if t.kind == "sem"} for link in links)
    inodes, other_inodes = map(table.room.semaphores_of, links)
    return names == other_names and bool(inodes and other_inodes) and not inodes & other_inodes


@check(needs=[Rule.MOVE], covered_by=Rule.LOCK_MOVES)
def lock_notices(table: Table) -> None:
    """No notice is posted while holding the semaphore.

    postNotice waits for the player to dismiss it, and everyone else freezes meanwhile. Remember
    what to say, call sem_post, then say it.
    """
    _tour(table)


@check(needs=[Rule.MOVE], covered_by=Rule.LOCK_MOVES)
def lock_released(table: Table) -> None:
    """Each sem_wait has one sem_post, before getKey.

    Follow each path from sem_wait, including break, return and exit, to exactly one sem_post.
    """
    _tour(table)
