"""Quitting, leaving with and without the gold, and what is left behind."""

from contextlib import suppress
from functools import partial

from harness.checks.gold import expect_no_return
from harness.checks.layouts import FIELD, MINE
from harness.checks.registry import check
from harness.checks.steering import ways_of
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, FOOL, GOLD, SEATS, bit, find
from harness.spec.failure import Blocked, Skip, WonEarly, prefacing
from harness.spec.model import Kind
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
    """With everyone gone, no object or process remains. Where objects may have gone unseen, the
    next game must also start afresh."""
    left, hint = leftovers(table)
    table.expect(not left, f"{occasion}, and {left}.", hint)
    reported = "objects" in table.room.links[0].events.offers
    if (restart or not reported) and not table.referee.workarounds.maps:
        table.room.write_map(FIELD.text().encode())
        with prefacing(f"{occasion}, but the next game did not start afresh."):
            table.create(FIELD, rule=Rule.START if reported else None)


@check(needs=[Rule.MOVE])
def quit_(table: Table) -> None:
    """Q takes a player off the board and exits.

    Clear the player's bit from the square where they stand before exiting.
    """

    def in_turn(most: int, order: list[int]) -> None:
        players = table.gather(MINE, most, least=2)
        for player in [players[index] for index in order if index < len(players)]:
            player.step_aside()
            for other in table.players:
                other.look()
            player.quit()

    def alone() -> None:
        """Only its last record can tell, and the last one out need not tidy the board."""
        player = table.start(MINE)
        player.step_aside()
        square = player.square
        player.quit()
        if player.board[square] & bit(player.number):
            raise Blocked.by(table.referee.workarounds.no_more_players)

    most = table.seats_to_try
    table.require(partial(in_turn, most, [1, 4, 3, 0, 2]), partial(in_turn, 2, [1]), alone)
    if table.thorough:
        table.attempt(partial(in_turn, 2, [0, 1]))
        table.attempt(partial(in_turn, 4, [2]))


@check(needs=[Rule.SHARED_BOARD])
def creator_quits(table: Table) -> None:
    """The game outlives any player but the last.

    The last player out unlinks the semaphore and the shared memory, whoever made them.
    """

    def expect_intact(deed: str) -> None:
        gone = table.referee.dismantled()
        table.expect(not gone, f"{deed} and removed {table.room.describe(gone)} in mid-game.")

    def one_stays(seat: int) -> None:
        """Everyone else quits, and a newcomer still finds the game."""
        players = table.gather(MINE, seat, least=2)
        stays = players[:seat][-1]
        for player in players:
            if player is not stays:
                player.quit()
                expect_intact(f"Player {player.number} quit")
        stays.step_aside()
        # If no seat can be taken a second time, that is not for want of the creator.
        if Rule.NUMBERS not in table.referee.noted:
            table.join()

    def win() -> None:
        winner, other = table.gather(MINE, 2, least=2)
        winner.win()
        # A win may end the game for everyone, and then anyone may tidy up.
        if table.referee.dismantled() and not table.eventually(other.link.gone):
            with table.referee.blaming(Rule.LOCK_RELEASED):
                plays_on = other.link.lingers()
            if plays_on:
                expect_intact("Player 1 won")

    if table.thorough:
        table.attempt(partial(one_stays, 1))
    table.require(partial(one_stays, 2))
    if table.thorough:
        table.attempt(partial(one_stays, len(SEATS)))
        table.attempt(win)


@check(needs=[Rule.MOVE])
def no_false_win(table: Table) -> None:
    """Only the player with the real gold can leave.

    Set the has-gold flag for G_GOLD only, and keep it in the process, not in shared memory.
    """

    def try_exits(player: Player, exits: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Returns those that could be tried."""
        tried = []
        for square, key in exits:
            usable = (square, key) not in player.closed_ways()
            if usable and not table.model.board[square] & GOLD and player.reaches([square]):
                player.press(key)
                tried.append((square, key))
        if not tried:
            raise player.no_way()
        return tried

    def clockwise(way: tuple[int, str]) -> int:
        return "hklj".index(way[1])

    def tempt(players: int, index: int) -> None:
        """Try each side before any gold is found, so that what differs afterwards is its doing."""
        seated = table.gather(MINE, players, least=players)
        tempted, every_exit = seated[index], ways_of(Kind.EDGE, table.layout)
        usable = [way for way in every_exit if way not in tempted.closed_ways()]
        exits = try_exits(
            tempted, sorted({key: (s, key) for s, key in usable}.values(), key=clockwise)
        )
        tempted.fetch(FOOL)
        try_exits(tempted, exits)
        if players > 1:
            tempted.step_aside(table.layout.exits())
            carrier = seated[1 - index]
            carrier.fetch()
            try_exits(tempted, exits)
            if index == 0 and Rule.NUMBERS not in table.referee.noted and table.thorough:
                inherit(carrier, exits)

    def inherit(carrier: Player, exits: list[tuple[int, str]]) -> None:
        """The gold must not pass to the next player in the same seat."""
        carrier.quit()
        heir = table.join()
        table.model.refused |= {way._replace(by_creator=False) for way in table.model.refused}
        try_exits(heir, exits[:1])

    table.require(partial(tempt, 2, 1), partial(tempt, 1, 0))
    if table.thorough:
        table.attempt(partial(tempt, 2, 0))


@check(needs=[Rule.MOVE], covered_by=Rule.WIN)
def winner_leaves(table: Table) -> None:
    """The winner leaves the board and stays off it.

    Clear the winner's bit from their square and take no more moves from them, as for Q.
    """

    def scene(index: int, keys: str = "hjkl") -> None:
        winner = table.gather(MINE, 2, least=2)[index]
        winner.win(keys)
        expect_no_return(table, winner)

    def alone() -> None:
        """With nobody to watch, only a sound win and the winner's last record can tell."""
        if fault := table.referee.noted.get(Rule.WIN):
            raise Skip(fault.message, fault)
        winner = table.start(MINE)
        first_exit = sorted(table.layout.exits())[:1]
        with suppress(WonEarly):
            winner.fetch()
            winner.walk_to(first_exit)
            winner.leave()
        expect_no_return(table, winner)
        if not winner.playing and find(winner.board, bit(winner.number)):
            raise Blocked.by(table.referee.workarounds.no_more_players)

    table.require(partial(scene, 1), alone)
    for index, key in enumerate(DIRECTIONS):
        if table.layout.exits(key):
            table.attempt(partial(scene, index % 2, key))


@check()
def clean_up(table: Table) -> None:
    """The last player out removes all the game made.

    When no players are left, call shm_unlink and sem_unlink, and mq_unlink for each queue.
    """

    def quit_in_turn(table: Table, most: int, *, creator_first: bool, chat: bool = False) -> None:
        players = table.gather(MINE, most, least=min(most, 2))
        if chat:
            for speaker, listener in [players[:2], players[1::-1]]:
                speaker.say("0", to=listener, rule=Rule.MESSAGE)
                speaker.say("0", rule=Rule.BROADCAST)
                for player in players:
                    player.look()
        for player in players if creator_first else players[::-1]:
            player.quit()
        who = "The only player" if most == 1 else f"All {len(players)} players"
        expect_tidy(table, f"{who} {'sent messages and ' * chat}quit")

    def win(most: int, *, winner_last: bool = False) -> None:
        *others, winner = table.gather(MINE, most, least=most)
        if winner_last:
            others[0].quit()
        winner.win()
        for player in table.players:
            if not table.eventually(player.link.child.ended):
                player.quit()
        expect_tidy(table, f"Player {winner.number} won, everyone left")

    table.start(MINE).quit()
    expect_tidy(table, "The only player quit", restart=table.thorough)
    most = len(SEATS) if table.thorough else 2
    with table.aside() as chatty:  # Broken chat may swallow a Q, and core does not judge chat.
        chatted = chatty.attempt(
            partial(quit_in_turn, chatty, most, creator_first=False, chat=True)
        )
    if not chatted:
        table.attempt(partial(quit_in_turn, table, most, creator_first=False))
    table.attempt(partial(quit_in_turn, table, 2, creator_first=True))
    table.attempt(partial(win, 1))
    if table.thorough:
        table.attempt(partial(win, 2))
        table.attempt(partial(win, 2, winner_last=True))
