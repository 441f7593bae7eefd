"""Games that tell each other things: live refresh, chat, and news of a win."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import permutations, product

from harness.checks.layouts import MINE, YARD
from harness.checks.registry import check
from harness.checks.steering import find_space
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.board import DIRECTIONS, SEATS
from harness.spec.failure import Failure, WonEarly, prefacing
from harness.spec.rules import Rule

GARBLED = "A message came, but not as it was typed. Check its length, and end it with a NUL."
AWKWARD = "hjkl Q: 100%s%n%d \\n caf\u00e9 \u91d1"
NO_CHAT = (
    "Read the text with getMessage and send it to the other player's queue. They ask mq_notify for "
    "a signal, and in its handler read the queue and call postNotice."
)


def _catch_up(table: Table) -> dict[Player, int]:
    """Let everyone see all that has happened. Returns their counts of notices."""
    for player in table.players:
        player.look()
    return {player: player.notices for player in table.players}


def _redraws(table: Table, watcher: Player, action: Callable[[], object]) -> bool:
    """Whether the watcher's map is drawn because of this action, and not because of a key. In the
    action they press one key at most, to witness a quit."""
    link = watcher.link

    def draws_for_a_look() -> int:
        before = watcher.draws
        watcher.look()
        return watcher.draws - before

    if "redraws" in link.events.offers:
        watcher.look()
        table.referee.settle()
        reported = link.events.redrawn
        action()
        if table.eventually(lambda: link.events.redrawn > reported):
            return True
        if table.room.asleep():
            return False
        action = watcher.look  # It has a timer, and the witness's key may have drawn before that.
    usual = min(draws_for_a_look() for _ in range(3))  # Some games draw for any key.
    before = watcher.draws
    action()
    return watcher.draws - before > usual or table.eventually(lambda: draws_for_a_look() > usual)


@check("live", needs=[Rule.SHARED_BOARD])
def live_redraw(table: Table) -> None:
    """Others' moves, joins and quits redraw the map.

    After each change to the board, signal the other players, and call drawMap in the handler.
    """

    def expect_redraw(watcher: Player, action: Callable[[], object], deed: str) -> None:
        before = table.model.board
        # If another fault has left the board as it was, there is nothing new to draw.
        is_current = _redraws(table, watcher, action) or table.model.board == before
        table.expect(is_current, f"{deed}, and player {watcher.number}'s map was not drawn again.")

    def scene(most: int) -> None:
        table.start(YARD)
        for number in SEATS[1 : max(2, min(most, table.most_players))]:
            expect_redraw(table.players[-1], table.join, f"Player {number} joined")
        for mover in table.players:
            watchers = [player for player in table.players if player is not mover]
            for index, key in enumerate(DIRECTIONS):
                find_space(table, mover)
                deed = f"Player {mover.number} moved {DIRECTIONS[key]}"
                expect_redraw(watchers[index % len(watchers)], partial(mover.press, key), deed)
        *leavers, watcher = table.players
        for leaver in leavers[::-1]:
            expect_redraw(watcher, partial(leaver.quit, watcher), f"Player {leaver.number} quit")

    def moves_only() -> None:
        watcher, mover = table.gather(YARD, 2)
        expect_redraw(watcher, mover.step_aside, "Player 2 moved")

    table.require(partial(scene, table.seats_to_try), partial(scene, 2), moves_only)


def _has_heard(player: Player, notices: int, text: str) -> bool:
    player.look()
    texts = player.texts
    return player.notices > notices and (texts is None or any(text in each for each in texts))


def _deliver(table: Table, speaker: Player, text: str, to: Player | None = None) -> None:
    """Send a message, which must reach those it is for and no others."""
    notices = _catch_up(table)
    speaker.say(text, to)
    others = [player for player in table.players if player is not speaker]
    for listener in [to] if to else others:
        if not table.eventually(partial(_has_heard, listener, notices[listener], text)):
            texts = listener.texts or []
            instead = texts[-1:] if listener.notices > notices[listener] else []
            message = f"Player {listener.number} never got the message {text!r} from player "
            message += f"{speaker.number}{''.join(f', but got {t[:200]!r}' for t in instead)}."
            is_first = not any("#" in t for player in table.players for t in player.texts or "#")
            table.expect(False, message, GARBLED if instead else NO_CHAT * is_first)
    for bystander in others if to else []:
        overheard = bystander is not to and _has_heard(bystander, notices[bystander], text)
        table.expect(not overheard, f"Player {bystander.number} got a message for someone else.")


# Until chat is known to work, the texts hold no letters: a game without it takes them for keys.


@check("live", needs=[Rule.SHARED_BOARD])
def message(table: Table) -> None:
    """m sends a message to one player and no other.

    Send to the queue of the player whose bit getPlayer returned. mq_notify has to be renewed after
    each message.
    """

    def with_a_newcomer() -> None:
        """The seat is the same, but its queue may be a new one."""
        first, second = table.gather(MINE, 2)
        _deliver(table, first, "0#1", second)
        second.quit()
        newcomer = table.join()
        with prefacing("Player 2 had left, and another had taken the seat."):
            _deliver(table, first, "0#2", newcomer)
            _deliver(table, newcomer, "0#3", first)

    for speaker, listener in permutations(table.gather(MINE, table.seats_to_try, least=2), 2):
        _deliver(table, speaker, f"0#{speaker.number}{listener.number}", listener)
    if table.thorough:
        table.attempt(with_a_newcomer)


@check("live", needs=[Rule.SHARED_BOARD])
def broadcast(table: Table) -> None:
    """b sends a message to every other player.

    Send to the queue of each player who is in the game, and to no seat that has been left.
    """

    def scene(with_a_gap: bool) -> None:
        players = table.gather(MINE, table.seats_to_try, least=2)
        for speaker in players:
            _deliver(table, speaker, f"0#{speaker.number}")
        for leaver in players[:2][::-1] if with_a_gap else []:
            if len(table.players) > 2:
                leaver.quit()
                _deliver(table, table.players[-1], f"0#0{leaver.number}")

    table.require(partial(scene, True), partial(scene, False))


@check("live", needs=[Rule.SHARED_BOARD])
def message_text(table: Table) -> None:
    """A message arrives as typed, whatever it holds.

    Never use a message as a printf format, and end each one that you receive with a NUL.
    """

    def send(whisper: bool, *texts: str) -> Player:
        """Send these in a fresh game, and return the listener."""
        speaker, listener = table.gather(MINE, 2)
        for text in texts:
            _deliver(table, speaker, text, listener if whisper else None)
        return listener

    def expect_plain_ones_to_arrive(whisper: bool, *texts: str) -> None:
        try:
            send(whisper, *texts)
        except Failure as failure:
            table.referee.stop(failure, Rule.MESSAGE if whisper else Rule.BROADCAST)

    def two_in_a_row(whisper: bool) -> None:
        expect_plain_ones_to_arrive(whisper, "0#1", "0#2")
        listener = send(whisper, AWKWARD, "ok")
        last = next((text for text in reversed(listener.texts or []) if "ok" in text), "")
        stale = any(piece in last for piece in ("100%", "caf\u00e9"))
        table.expect(not stale, f"The message 'ok' arrived as {last[:200]!r}.", GARBLED)

    def only_one(whisper: bool) -> None:
        expect_plain_ones_to_arrive(whisper, "0#1")
        send(whisper, AWKWARD)

    scenes = product([two_in_a_row, only_one], [True, False])
    table.require(*(partial(scene, whisper) for scene, whisper in scenes))


@check("live", needs=[Rule.SHARED_BOARD])
def win_announced(table: Table) -> None:
    """When a player wins, the others get a notice.

    Broadcast "Player N won!" before the winner exits.
    """

    def scene(most: int, index: int) -> None:
        winner = table.gather(MINE, most, least=2)[index]
        others = [player for player in table.players if player is not winner]
        winner.fetch()
        notices = _catch_up(table)
        # A game may post a notice for any key, and that is no news.
        idle = {p: (p.texts or [])[notices[p] :] for p, _ in _catch_up(table).items()}
        with suppress(WonEarly):
            notices = {player: player.notices for player in others}
            winner.walk_to(table.layout.exits() - {other.square for other in others})
            notices = _catch_up(table)
            winner.leave()

        def is_told(player: Player) -> bool:
            if player.texts is None:
                player.peek()
                return player.notices > notices[player]
            return any(text not in idle[player] for text in player.texts[notices[player] :])

        def asks(player: Player) -> bool:
            """Some games read their messages only when a key comes."""
            return is_told(player) or (player.peek() is None and is_told(player))

        table.referee.settle()
        for other in others:
            if table.strict:
                other.look()
            told = table.eventually(partial(asks, other)) or is_told(other)
            table.expect(
                told, f"Player {winner.number} won, and player {other.number} got no notice."
            )

    table.require(partial(scene, table.seats_to_try, 0), partial(scene, 2, 0))
    table.attempt(partial(scene, table.seats_to_try, 1))
