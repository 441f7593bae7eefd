"""SIGKILL at every step of each path through the room code. `Trap` says what a step is."""

import itertools
import signal
from contextlib import contextmanager
from math import inf

import pytest

from goldchase import catalog
from goldchase.board import GOLD
from goldchase.room import entry
from goldchase.rules import match
from tests.support.puppet import ARM, Trap
from tests.support.rooms import audit, eventually, leftovers, status_of
from tests.support.seeded import Script

GAME = ("tiny", "--seed", 5)
ARENA = catalog.load("arena")


def every_step(scenario):
    """Runs a scenario with a later death each time, until its victim outlives the path."""
    steps = next(step for step in itertools.count(1) if not scenario(step))
    assert steps > 10


@contextmanager
def newcomer(room):
    """This process joins the room, or starts one on the arena. That is cheaper than a fork."""
    joined = entry.enter(entry.Request(room), lambda starting: ARENA if starting else None)
    try:
        yield joined
    finally:
        joined.leave()


def carries_on(room, survivor):
    """Without a key being pressed, the survivor is alone on a sound board with a free seat."""
    eventually(lambda: len(status_of(room).tokens) == 1, "the seat to be freed")
    _, board = audit(room)
    seen = survivor.expect(lambda seen: seen.board == board and seen.players == [1])
    assert sum(bool(bits & GOLD) for bits in seen.board) == (seen.winner is None)
    with newcomer(room) as joined:
        assert joined.place == 1
        survivor.expect(lambda seen: seen.board == joined.board)
    assert survivor.quit() == 0
    assert not leftovers(room)


def starts_afresh(room):
    with newcomer(room) as joined:
        assert (joined.place, joined.state.status.tokens) == (0, [joined.token])
        assert audit(room)[1] == joined.board and len(joined.board) == 15 * 62
    assert not leftovers(room)


@pytest.mark.parametrize("after_a_dead_room", [False, True])
def test_creating(room, puppet, after_a_dead_room):
    def scenario(step):
        if after_a_dead_room:
            puppet("maze").kill()
        victim = puppet(*GAME, trap=Trap(step, armed=True), wait=False)
        died = not victim.joined()
        assert victim.kill() == -signal.SIGKILL
        starts_afresh(room)
        return died

    every_step(scenario)


@pytest.mark.parametrize("between_rounds", [False, True])
def test_joining(room, puppet, between_rounds):
    def scenario(step):
        survivor = puppet(*GAME)
        if between_rounds:
            survivor.play(Script("tiny", 5).win(1))
        victim = puppet(trap=Trap(step, armed=True), wait=False)
        died = not victim.joined()
        assert victim.kill() == -signal.SIGKILL
        carries_on(room, survivor)
        return died

    every_step(scenario)


PATHS = {
    "fool's gold": lambda script: script.take_fools_gold(2),
    "real gold": lambda script: script.take_gold(2),
    "winning": lambda script: script.win(2),
    "next round": lambda script: script.win(2) + "r",
    "chat": lambda script: "bhi\n",
    "quitting with the gold": lambda script: script.take_gold(2) + "Q",
}


@pytest.mark.parametrize("path", PATHS)
def test_playing(room, puppet, path):
    keys = PATHS[path](Script("tiny", 5, players=2))

    def scenario(step):
        survivor, victim = puppet(*GAME), puppet(trap=Trap(step))
        victim.play(keys[:-1])
        lived = victim.play(ARM + keys[-1]) or victim.status == 0
        victim.kill()
        carries_on(room, survivor)
        return not lived

    every_step(scenario)


@pytest.fixture
def pace(monkeypatch):
    """Sets the waits of a match, for the players that are forked from now on. They start at 0."""

    def pace(**seconds):
        for name, value in seconds.items():
            monkeypatch.setattr(match, name, value)

    pace(STEP=0, CARRIER_STEP=0, COUNTDOWN=0, RESULT=0, STUN=0)
    return pace


def in_round(script):
    script.start_match()
    return script


MATCH_PATHS = {
    # The wins needed, the survivor's keys and then the victim's. It dies during its last one.
    "starting the countdown": lambda script: (5, "r", "r"),
    "a clue": lambda script: (5, "", in_round(script).take_fools_gold(2)),
    "a steal": lambda script: (5, in_round(script).take_gold(1), script.walk(2, script.square(1))),
    "a win and the next deal": lambda script: (5, "", in_round(script).win(2)),
    "the last win": lambda script: (1, "", in_round(script).win(2)),
    "the rematch": lambda script: (1, in_round(script).win(1) + "r", "r"),
    "quitting with the gold": lambda script: (5, "", in_round(script).take_gold(2) + "Q"),
}


@pytest.mark.parametrize("path", MATCH_PATHS)
def test_playing_a_match(room, puppet, pace, path):
    wins, survivors_keys, keys = MATCH_PATHS[path](Script("tiny", 3, players=2, wins=5))
    pace(STUN=inf if path == "a steal" else 0)

    def scenario(step):
        survivor, victim = puppet("tiny", "--seed=3", f"--wins={wins}"), puppet(trap=Trap(step))
        if path != "starting the countdown":
            survivor.play("r"), victim.play("r")
        survivor.play(survivors_keys), victim.play(keys[:-1])
        lived = victim.play(ARM + keys[-1]) or victim.status == 0
        victim.kill()
        # Whatever was half done, the survivor is alone, and not left waiting for anybody.
        survivor.expect(lambda seen: seen.players == [1])
        survivor.play("r")
        seen = survivor.expect(lambda seen: seen.phase == "round")
        assert seen.board == audit(room)[1]
        assert survivor.quit() == 0 and not leftovers(room)
        return not lived

    every_step(scenario)


@pytest.mark.parametrize("phase", ["lobby", "round"])
def test_joining_a_lobby_or_a_countdown(room, puppet, pace, phase):
    pace(COUNTDOWN=999)

    def scenario(step):
        survivor = puppet(*GAME, "--match")
        survivor.play("r" * (phase == "round"))
        victim = puppet(trap=Trap(step, armed=True), wait=False)
        died = not victim.joined()
        assert victim.kill() == -signal.SIGKILL
        eventually(lambda: len(status_of(room).tokens) == 1, "the seat to be freed")
        board = audit(room)[1]
        survivor.expect(lambda seen: (seen.phase, seen.players, seen.board) == (phase, [1], board))
        assert survivor.quit() == 0 and not leftovers(room)
        return died

    every_step(scenario)


def test_repairing_after_anothers_death(room, puppet):
    keys = Script("tiny", 5, players=3).take_gold(3)

    def scenario(step):
        survivor, victim = puppet(*GAME), puppet(trap=Trap(step))
        first = puppet(trap=Trap("update_board"))  # Committed, but with the board still to update.
        first.play(keys[:-1])
        survivor.play(), victim.play()
        survivor.signal(signal.SIGSTOP)
        survivor.wait_until_stopped()
        victim.signal(signal.SIGSTOP)
        victim.wait_until_stopped()
        assert not first.play(ARM + keys[-1])
        victim.send(ARM)
        victim.signal(signal.SIGCONT)
        lived = victim.until(lambda seen: seen.keys == 2 and seen.players == [1, 2])
        victim.kill()
        survivor.signal(signal.SIGCONT)
        survivor.expect(lambda seen: seen.notices == ["Player 3 left and dropped the real gold!"])
        carries_on(room, survivor)
        return not lived

    every_step(scenario)


def test_removing_the_room(room, puppet):
    def scenario(step):
        victim = puppet(*GAME, trap=Trap(step))
        victim.send(ARM + "Q")
        died = victim.wait() != 0
        starts_afresh(room)
        return died

    every_step(scenario)


def test_when_all_die_the_next_game_is_a_fresh_one(room, puppet):
    for player in [puppet(*GAME) for _ in range(5)]:
        player.signal(signal.SIGSTOP)
        player.kill()
    assert leftovers(room)
    starts_afresh(room)
