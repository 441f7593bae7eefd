"""Quitting, leaving with and without the gold, and what is left behind."""

from contextlib import suppress
from functools import partial

from harness.checks.gold import expect_no_return
from harness.checks.layouts import MINE
from harness.checks.leftovers import expect_tidy, note_leftovers
from harness.checks.registry import check
from harness.checks.steering import Ways, in_order, one_for_each_key, ways_of
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, FOOL, GOLD, SEATS, bit, find
from harness.spec.failure import Blocked, Skip, WonEarly
from harness.spec.model import Kind
from harness.spec.rules import Rule

CLOCKWISE = "hklj"


@check(needs=[Rule.MOVE])
def quit_(table: Table) -> None:
    """Q takes a player off the board and exits.

    Clear the player's bit from the square where they stand before exiting.
    """

    def in_turn(most: int, order: list[int]) -> None:
        for player in in_order(table.gather(MINE, most, least=2), order):
            player.step_aside()
            for other in table.players:
                other.look()
            player.quit()
        if not table.players:
            note_leftovers(table, player)

    def alone() -> None:
        """With nobody to watch, a last record that shows the player gone is proof. One that still
        shows them is not, since the last one out need not tidy the board."""
        player = table.start(MINE)
        player.step_aside()
        square = player.square
        player.quit()
        if player.board[square] & bit(player.number):
            raise table.too_few_seats()

    most = table.seats_to_try
    table.require(partial(in_turn, most, [2, 5, 4, 1, 3]), partial(in_turn, 2, [2]), alone)
    if table.thorough:
        table.attempt(partial(in_turn, 2, [1, 2]))
        table.attempt(partial(in_turn, 4, [3, 1, 2, 4]))


@check(needs=[Rule.SHARED_BOARD])
def creator_quits(table: Table) -> None:
    """The game outlives any player but the last.

    The last player out unlinks the semaphore and the shared memory, whoever made them.
    """

    def one_stays(seat: int) -> None:
        """Everyone else quits, and a newcomer still finds the game."""
        players = table.gather(MINE, seat, least=2)
        stays = players[:seat][-1]
        for player in players:
            if player is not stays:
                player.quit()
        stays.step_aside()
        # If no seat can be taken a second time, that is the fault of `numbers`.
        if Rule.NUMBERS not in table.noted:
            newcomer = table.join()
            if stays.number == len(SEATS):
                newcomer.quit()
                stays.quit()
                note_leftovers(table, stays)

    def win() -> None:
        winner, other = table.gather(MINE, 2)
        winner.win()
        # A win may end the game for everyone, and then anyone may tidy up.
        gone = table.referee.removed_objects()
        if gone and not table.eventually(other.link.gone):
            with table.referee.blaming(Rule.LOCK_RELEASED):
                plays_on = other.link.lingers()
            message = f"Player 1 won and removed {table.room.describe(gone)} in mid-game."
            table.expect(not plays_on, message)

    if table.thorough:
        table.attempt(partial(one_stays, 1))
    table.require(partial(one_stays, 2))
    if table.thorough:
        table.attempt(partial(one_stays, len(SEATS)))
        table.attempt(win)


def _try_exits(table: Table, player: Player, exits: Ways) -> Ways:
    """Walk to each of these, and press its key. Returns those that could be tried."""
    tried = []
    for square, key in exits:
        usable = (square, key) not in player.closed_ways()
        if usable and not table.model.board[square] & GOLD and player.reaches([square]):
            player.press(key)
            tried.append((square, key))
    if not tried:
        raise player.no_way("an exit")
    return tried


def _tempt(table: Table, players: int, index: int) -> None:
    """One player tries each side with no gold, then with fool's gold, and then while the other has
    the real gold. The first round shows that any later escape is caused by the gold."""
    seated = table.gather(MINE, players)
    tempted, every_exit = seated[index], ways_of(Kind.EDGE, table.layout)
    closed = tempted.closed_ways()
    usable = one_for_each_key([way for way in every_exit if way not in closed])
    exits = _try_exits(table, tempted, sorted(usable, key=lambda way: CLOCKWISE.index(way[1])))
    tempted.fetch(FOOL)
    _try_exits(table, tempted, exits)
    if players == 1:
        return
    tempted.step_aside(table.layout.exits())
    carrier = seated[1 - index]
    carrier.fetch()
    _try_exits(table, tempted, exits[::-1])
    if index == 0 and not table.noted.keys() & {Rule.NUMBERS, Rule.EDGES}:
        # The gold must not pass to the next player in the same seat.
        carrier.quit()
        heir = table.join()
        table.model.refused |= {way._replace(by_creator=False) for way in table.model.refused}
        _try_exits(table, heir, exits[:1])


def _tempt_onto_the_edge(table: Table) -> None:
    """Some games take the edge squares themselves for the exits, and keep players off them until
    they have the gold. Fool's gold must not open those either."""
    player = table.start(MINE)
    layout, exits = table.layout, table.layout.exits()
    steps = [way for way in ways_of(Kind.STEP, layout) if way[0] not in exits]
    entrances = one_for_each_key([way for way in steps if layout.beside(*way) in exits])

    def is_kept_off(square: int, key: str) -> bool:
        player.walk_to(square)
        record = player.peek(key)
        return bool(record and record.board == table.model.board and player.peek())

    if not entrances or not all(is_kept_off(*way) for way in entrances):
        raise Blocked("The edge squares are not closed to a player without gold.")
    player.fetch(FOOL)
    for square, key in entrances:
        message = f"With only fool's gold, player 1 got out from {layout.name(square)}."
        table.expect(is_kept_off(square, key), message)


@check(needs=[Rule.MOVE])
def no_false_win(table: Table) -> None:
    """Only the player with the real gold can leave.

    Set the has-gold flag for G_GOLD only, and keep it in the process, not in shared memory.
    """
    table.require(
        partial(_tempt, table, 2, 1),
        partial(_tempt, table, 1, 0),
        partial(_tempt_onto_the_edge, table),
    )
    if table.thorough:
        table.attempt(partial(_tempt, table, 2, 0))


@check(needs=[Rule.MOVE], covered_by=Rule.WIN)
def winner_leaves(table: Table) -> None:
    """The winner leaves the board and stays off it.

    Clear the winner's bit from their square and take no more moves from them, as for Q.
    """

    def scene(index: int, keys: str = "hjkl") -> None:
        winner = table.gather(MINE, 2)[index]
        winner.win(keys)
        expect_no_return(table, winner)

    def alone() -> None:
        """With nobody to watch, go by the winner's last record. That needs a win that works."""
        if fault := table.noted.get(Rule.WIN):
            raise Skip(fault.message, fault)
        winner = table.start(MINE)
        first_exit = sorted(table.layout.exits())[:1]
        with suppress(WonEarly):
            winner.fetch()
            winner.walk_to(first_exit)
            winner.leave()
        expect_no_return(table, winner)
        if not winner.playing and find(winner.board, bit(winner.number)):
            raise table.too_few_seats()

    table.require(partial(scene, 1), partial(scene, 0), alone)
    for index, key in enumerate(DIRECTIONS):
        if table.layout.exits(key):
            table.attempt(partial(scene, index % 2, key))


@check()
def clean_up(table: Table) -> None:
    """The last player out removes all the game made.

    When no players are left, call shm_unlink and sem_unlink, and mq_unlink for each queue.
    """

    def quit_in_turn(table: Table, most: int, *, creator_first: bool, chat: bool = False) -> None:
        players = table.gather(MINE, most, least=2)
        if chat:
            for speaker, listener in [players[:2], players[1::-1]]:
                speaker.say("0", to=listener, rule=Rule.MESSAGE)
                speaker.say("0", rule=Rule.BROADCAST)
                for player in players:
                    player.look()
        for player in players if creator_first else players[::-1]:
            player.quit()
        expect_tidy(table, f"All {len(players)} players {'sent messages and ' * chat}quit")

    def win(most: int, *, winner_last: bool = False) -> None:
        *others, winner = table.gather(MINE, most)
        if winner_last:
            others[0].quit()
        winner.win()
        for player in table.players:
            if not table.eventually(player.link.child.ended):
                player.quit()
        expect_tidy(table, f"Player {winner.number} won, everyone left")

    def quit_alone() -> None:
        table.start(MINE).quit()
        expect_tidy(table, "The only player quit", restart=table.thorough)

    table.require(quit_alone, partial(win, 1))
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
