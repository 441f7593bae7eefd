import signal
from math import inf
from random import Random

import pytest

from goldchase.board import FOOL, GOLD, NOWHERE, gold_squares
from goldchase.bots import brain
from goldchase.state import SKILLS
from tests.support.rooms import eventually, leftovers, status_of
from tests.support.seeded import Script
from tests.support.simulation import NEAREST_FIRST, PaperBot, play_rounds


def paper_bot(script, number):
    """Each call plays one step, however long the bot pauses first."""
    bot = PaperBot(script, number, Random(0))

    def step():
        while not bot.act():
            assert script.now < bot.due < inf
            script.now = bot.due

    return step


def steps_until(step, condition, most):
    for count in range(most):
        if condition():
            return count
        step()
    pytest.fail(f"not within {most} steps")


@pytest.mark.parametrize("name", ["tiny", "arena", "maze", "caverns"])
@pytest.mark.parametrize("seed", range(3))
def test_a_bot_wins_by_itself(name, seed):
    script = Script(name, seed)
    assert steps_until(paper_bot(script, 1), lambda: script.status.winner, 800)


def test_a_bot_pursues_the_carrier():
    script = Script("maze", 1, players=2, steal=True)
    script.take_gold(2)
    shortest = Script("maze", 1, players=2, steal=True).walk(1, script.square(2))
    assert steps_until(paper_bot(script, 1), lambda: script.status.carrier == 0, 300) == len(
        shortest
    )


@pytest.mark.parametrize(("steal", "way_out"), [(False, 9), (True, 17)])
def test_a_bot_flees_from_a_thief_in_its_way(map_file, steal, way_out):
    script = Script(map_file(1, "*" * 9, " " * 9, "*" * 9), 1, players=2, steal=steal)
    script.arrange(12, 10, gold=NOWHERE, carrier=0)
    steps_until(paper_bot(script, 1), lambda: script.square(1) in script.layout.exits, 6)
    assert script.square(1) == way_out


def test_a_bot_takes_gold_that_fell_under_its_feet():
    script = Script("tiny", 1, players=2)
    script.take_fools_gold(2), script.take_gold(2), script.walk(2, script.square(1))
    script.leave(2)
    assert steps_until(paper_bot(script, 1), lambda: script.status.carrier == 0, 9) == 2


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize("name", ["tiny", "maze"])
def test_bots_of_each_skill_finish_rounds_of_a_match(name, skill):
    assert all(0 < played.seconds < 120 for played in play_rounds(name, [skill] * 3, 4))


@pytest.mark.parametrize(
    ("better", "worse"), [("normal", "easy"), ("hard", "normal"), ("hard", NEAREST_FIRST)]
)
def test_the_better_skill_wins_more(better, worse):
    assert sum(played.winner == 0 for played in play_rounds("arena", [better, worse], 60)) > 33


def test_a_bot_cannot_tell_which_piece_is_real():
    """Until it has tried a piece, it takes the same steps wherever the real gold lies."""
    walks = set()
    for choice in range(4):
        script = Script("caverns", 1, wins=5)
        script.start_match()
        pieces = list(gold_squares(script.board))
        script.board[script.status.gold], script.board[pieces[choice]] = FOOL, GOLD
        script.state = script.state.with_status(gold=pieces[choice], skill="hard")
        step, walk = paper_bot(script, 1), []
        while script.square(1) not in pieces:
            step(), walk.append(script.square(1))
        walks.add(tuple(walk))
    assert len(walks) == 1


def test_a_real_bot_plays_every_round(puppet, map_file, monkeypatch):
    monkeypatch.setattr(brain, "FREE_START", (0, 0))  # The bot is forked, so it starts at once.
    person = puppet(map_file(1, "    "), "--skill=hard")
    puppet("--renderer=bot", wait=False)
    for round_ in (1, 2):
        person.expect(lambda seen, wins=round_: seen.wins == [0, wins])
        assert person.seen.round == round_
        person.play("r")


def test_bots_are_topped_up_make_way_and_outlive_whoever_started_them(room, puppet, map_file):
    first = puppet(map_file(0, "      "), "--bots", 2)
    first.expect(lambda seen: seen.bots == [2, 3])
    second = puppet("--bots", 3)
    second.expect(lambda seen: seen.bots == [2, 3, 5])
    third = puppet()
    assert (third.seen.number, third.seen.bots) == (5, [2, 3])
    first.quit()
    third.expect(lambda seen: seen.players == [2, 3, 4, 5])
    assert len(status_of(room).bot_seats) == 2


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_bots_leave_with_the_last_person(room, puppet, name):
    person = puppet("caverns")
    bots = [puppet("--renderer", "bot", wait=False) for _ in range(2)]
    person.expect(lambda seen: seen.bots == [2, 3])
    person.signal(signal.Signals[name])
    assert [bot.wait() for bot in bots] == [0, 0]
    eventually(lambda: not leftovers(room))
