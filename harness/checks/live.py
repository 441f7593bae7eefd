"""Games that tell each other things: live refresh, chat, and signals."""

import signal

from harness.checks.layouts import MINE
from harness.checks.players import expect_tidy, pace
from harness.checks.registry import check
from harness.play.player import Player
from harness.play.table import Table
from harness.spec.rules import Rule


def _settle(table: Table) -> dict[Player, int]:
    """Let everyone catch up. Returns their counts of notices."""
    for player in table.players:
        player.look()
    return {player: player.notices for player in table.players}


def _expect_message(table: Table, listener: Player, notices: int, text: str) -> None:
    def arrived() -> bool:
        listener.look()
        texts = listener.texts
        return listener.notices > notices and (texts is None or any(text in t for t in texts))

    if not table.eventually(arrived):
        heard = (listener.texts or [])[-1:] if listener.notices > notices else []
        instead = "".join(f"; their last notice is {notice[:200]!r}" for notice in heard)
        table.expect(False, f"Player {listener.number} never got the message {text!r}{instead}.")


def _expect_silence(table: Table, player: Player, notices: int, text: str) -> None:
    player.look()
    texts = player.texts
    heard = player.notices > notices if texts is None else any(text in t for t in texts)
    table.expect(not heard, f"Player {player.number} got a message that was for someone else.")


@check("live", needs=[Rule.SHARED_BOARD])
def live_redraw(table: Table) -> None:
    """Others' moves, joins and quits redraw the map.

    After each change to the board, signal the other players, and call drawMap in the handler.
    """
    watcher = table.start(MINE)

    def draws_for_a_look() -> int:
        before = watcher.draws
        watcher.look()
        return watcher.draws - before

    def expect_redraw(deed: str) -> None:
        redrawn = table.eventually(lambda: draws_for_a_look() > usual)
        table.expect(redrawn, f"Player 2 {deed}, and player 1's map was not drawn again.")

    usual = min(draws_for_a_look() for _ in range(3))  # some games draw for any key
    other = table.join()
    expect_redraw("joined")
    watcher.look()
    pace(table, other)
    expect_redraw("moved")
    watcher.look()
    before = watcher.draws
    other.quit()  # the watcher presses one key to witness it
    if watcher.draws - before <= usual:
        expect_redraw(Rule.QUIT)


@check("live", needs=[Rule.SHARED_BOARD])
def message(table: Table) -> None:
    """m sends a message to one player and no other.

    Send to the queue of the player whose bit getPlayer returned. mq_notify has to be renewed after
    each message.
    """
    first = table.start(MINE)
    second, third = table.join(), table.join()
    for speaker, listener, text in [(first, third, "0 nice"), (second, third, "0 fine")]:
        notices = _settle(table)
        speaker.say(text, to=listener)
        _expect_message(table, listener, notices[listener], text)
        bystander = second if speaker is first else first
        _expect_silence(table, bystander, notices[bystander], text)


@check("live", needs=[Rule.SHARED_BOARD])
def broadcast(table: Table) -> None:
    """b sends a message to every other player.

    Send to the queue of each player who is in the game.
    """
    table.start(MINE)
    speaker = table.join()
    table.join()
    notices = _settle(table)
    speaker.say("0 not too fun")
    for listener in table.players:
        if listener is not speaker:
            _expect_message(table, listener, notices[listener], "0 not too fun")


@check("live", needs=[Rule.MESSAGE])
def message_text(table: Table) -> None:
    """A message arrives as typed, whatever it holds.

    Never use a message as a printf format, and end each one that you receive with a NUL.
    """
    speaker = table.start(MINE)
    listener = table.join()
    for text in ["hjkl Q: 100%s%n%d \\n caf\u00e9 \u91d1", "ok"]:
        notices = _settle(table)
        speaker.say(text, to=listener)
        _expect_message(table, listener, notices[listener], text)


@check("live", needs=[Rule.SHARED_BOARD])
def win_announced(table: Table) -> None:
    """When a player wins, the others get a notice.

    Broadcast "Player N won!" before the winner exits.
    """
    winner = table.start(MINE)
    other = table.join()
    winner.fetch()
    winner.walk_to(MINE.exits() - {other.square})
    notices = _settle(table)[other]
    winner.leave()
    told = table.eventually(lambda: other.peek() is None or other.notices > notices)
    table.expect(told and other.notices > notices, "Player 1 won, and player 2 got no notice.")


def _signal_both(table: Table, number: int) -> None:
    first = table.start(MINE)
    table.join().kill(number)
    first.kill(number)
    expect_tidy(table, f"Both players got {signal.Signals(number).name}")


@check("live", needs=[Rule.SHARED_BOARD])
def sigterm(table: Table) -> None:
    """SIGTERM makes a player leave as Q does.

    Install a handler that takes the player off the board and, if they are the last, unlinks.
    """
    _signal_both(table, signal.SIGTERM)


@check("live", needs=[Rule.SHARED_BOARD])
def sigint(table: Table) -> None:
    """SIGINT makes a player leave as Q does.

    Give it the same handler as SIGTERM.
    """
    _signal_both(table, signal.SIGINT)


@check("live", needs=[Rule.SHARED_BOARD])
def sighup(table: Table) -> None:
    """SIGHUP makes a player leave as Q does.

    Give it the same handler as SIGTERM.
    """
    _signal_both(table, signal.SIGHUP)
