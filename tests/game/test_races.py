"""Players who act at the same moment, and players who are stopped."""

import itertools
import os
import signal

import pytest

from goldchase.board import GOLD
from goldchase.room import entry
from tests.support.puppet import ARM, FRENZY, QUIT_ARMED, Trap
from tests.support.rooms import audit, eventually, status_of
from tests.support.seeded import Script


def test_twenty_at_once_give_five_players_and_fifteen_refusals(room, puppet):
    started = [puppet("tiny", wait=False) for _ in range(20)]
    players = [player for player in started if player.joined()]
    assert sorted(player.seen.number for player in players) == [1, 2, 3, 4, 5]
    refused = [(p.status, "is full" in p.errors) for p in started if p not in players]
    assert refused == [(1, True)] * 15
    _, board = audit(room)
    for player in players:
        player.expect(lambda seen: seen.board == board)


@pytest.mark.parametrize("stopped", ["leaver", "joiner"])
def test_joining_while_the_last_player_leaves_never_splits_the_room(puppet, stopped):
    """One of the two is held at each of its steps in turn, while the other goes on."""
    for step in itertools.count(1):
        trap = Trap(step, signal.SIGSTOP, armed=stopped == "joiner")
        if stopped == "leaver":
            held = leaver = puppet("tiny", trap=trap)
            leaver.send(QUIT_ARMED)
        else:
            leaver = puppet("tiny")
            held = joiner = puppet("tiny", trap=trap, wait=False)
        was_held = eventually(lambda held=held: held.progress()) == "stopped"
        if stopped == "joiner" and not was_held:  # It is in, with a trap that may yet spring.
            joiner.kill()
            break
        if stopped == "leaver":
            joiner = puppet("tiny", wait=False)
        else:
            leaver.send("Q")
        (joiner if held is leaver else leaver).progress(0.02)  # It may have to wait for the other.
        held.signal(signal.SIGCONT)
        assert (leaver.wait(), joiner.joined()) == (0, True), joiner.errors
        third = puppet("tiny")
        joiner.expect(lambda seen, third=third: seen.board == third.seen.board)
        assert len(third.seen.players) == 2
        joiner.quit(), third.quit()
        if not was_held:
            break
    assert step > 20


def test_of_two_who_reach_the_gold_together_one_gets_it(puppet):
    for seed in range(25):
        script = Script("tiny", seed, players=2)
        ways = [Script("tiny", seed, players=2).take_gold(number) for number in (1, 2)]
        players = [puppet("tiny", "--seed", seed) for _ in ways]
        for player, keys in zip(players, ways, strict=True):
            player.play(keys[:-1])
        for player, keys in zip(players, ways, strict=True):
            player.send(keys[-1])
        for player in players:
            player.expect(lambda seen, gold=script.status.gold: seen.board[gold] == 0b11)
        assert sum(player.seen.carrier is not None for player in players) == 1
        assert not any(bits & GOLD for bits in players[0].seen.board)
        for player in players:
            player.quit()


def test_five_playing_flat_out_keep_the_board_sound(room, puppet):
    players = [puppet("tiny", "--steal") for _ in range(5)]
    for player in players:
        player.send(FRENZY)
    eventually(lambda: status_of(room).round > 30, "thirty rounds")
    status = status_of(room)
    assert sum(seat.wins for seat in status.seats) == status.round - (not status.winner)


@pytest.fixture
def stopped_in_the_lock(puppet, map_file, monkeypatch):
    monkeypatch.setattr("goldchase.room.room.PATIENCE", 0.25)  # For the players that are forked.
    monkeypatch.setattr(entry, "WAIT", 0.25)
    other = puppet(map_file(0, "   "))
    holder = puppet(trap=Trap("commit", signal.SIGSTOP))
    other.play("hh")
    holder.play("hh")
    holder.send(ARM + "l")
    holder.wait_until_stopped()
    return other, holder


def test_others_are_told_of_a_stopped_holder_and_go_on_when_it_does(stopped_in_the_lock):
    other, holder = stopped_in_the_lock
    other.play("l")
    assert other.seen.stalled and len(other.seen.notices) == 1
    assert other.seen.board == b"\3\0\0"
    other.play("l")
    assert other.seen.notices == ["Waiting for a stopped player. You can still quit with Q."]
    holder.signal(signal.SIGCONT)
    other.expect(lambda seen: not seen.stalled and seen.board == b"\1\2\0")


def test_others_can_quit_past_a_stopped_holder(stopped_in_the_lock):
    other, holder = stopped_in_the_lock
    other.send("lQ")
    assert other.wait() == 0
    holder.signal(signal.SIGCONT)
    holder.expect(lambda seen: seen.players == [2])


def test_a_newcomer_is_told_of_a_stopped_holder(stopped_in_the_lock, puppet):
    newcomer = puppet(wait=False)
    assert (newcomer.wait(), newcomer.errors.count("\n")) == (1, 1)
    assert "waiting for a player who is stopped" in newcomer.errors


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGTERM])
def test_a_signal_that_comes_inside_the_lock_waits_until_after_it(puppet, map_file, number):
    other, holder = puppet(map_file(0, "   ")), puppet(trap=Trap("commit", number))
    holder.play("hh")
    holder.send(ARM + "l")
    if number == signal.SIGTSTP:
        holder.wait_until_stopped()
    else:
        assert holder.wait() == 0
    other.play("hh" + "ll")
    assert other.seen.board == (b"\0\2\1" if number == signal.SIGTSTP else b"\0\0\1")
    assert not other.seen.notices


def test_a_driver_that_stops_reading_blocks_only_its_own_player(drive, map_file):
    path = map_file(0, *[" " * 300] * 300)
    deaf, other = drive(path), drive(path)
    os.write(deaf.keys, b"hl" * 50)
    other.press("h")
    assert other.press("lh" * 20)[0] == 40
    deaf.process.terminate()
    assert deaf.wait() == (0, "")
    other.press()
    assert set(other.last.board) == {0, 2}


def test_a_lock_file_that_was_removed_between_opening_and_locking_is_not_used(room, puppet):
    late = puppet("tiny", trap=Trap("_try_flock", signal.SIGSTOP, armed=True), wait=False)
    late.wait_until_stopped()
    assert puppet("no-such-map", wait=False).wait() == 1
    late.signal(signal.SIGCONT)
    assert late.joined()
    assert puppet("tiny").seen.players == [1, 2]


def test_two_who_top_up_at_once_get_the_bots_that_each_asked_for(puppet, map_file):
    person = puppet(map_file(0, "      "))
    bots = [puppet("--renderer=bot", "--bots=2", wait=False) for _ in range(4)]
    ended = eventually(lambda: len(out := [bot for bot in bots if bot.progress()]) == 2 and out)
    assert [bot.wait() for bot in ended] == [1, 1]
    person.expect(lambda seen: seen.bots == [2, 3])
