from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase import rules
from goldchase.board import DOWN, FOOL, LEFT, NOWHERE, RIGHT, UP, WAYS
from goldchase.errors import Refused
from goldchase.view import Message
from tests.support.rooms import check_invariants
from tests.support.seeded import Script, field


@pytest.mark.parametrize(("square", "way"), [(1, UP), (7, DOWN), (3, LEFT), (5, RIGHT), (0, LEFT)])
def test_each_edge_stops_all_but_the_carrier(map_file, square, way):
    script = Script(map_file(1, "   ", "   ", "   "), 1, players=2)
    script.arrange(square, square, gold=NOWHERE, carrier=1)
    assert script.move(1, way) == ()
    assert script.square(1) == square
    assert [Message(notice) for notice in script.move(2, way)] == ["You Won!", "Player 2 won!"]
    assert (script.square(2), script.status.winner.seat) == (NOWHERE, 1)
    assert [seat.wins for seat in script.status.seats[:2]] == [0, 1]


@pytest.mark.parametrize(("way", "square"), [(UP, 1), (DOWN, 7), (LEFT, 3), (RIGHT, 4)])
def test_steps_and_walls(map_file, way, square):
    script = Script(map_file(0, "   ", "  *", "   "), 1)
    script.arrange(4)
    script.move(1, way)
    assert script.square(1) == square


@pytest.mark.parametrize("steal", [False, True])
def test_stepping_on_the_carrier_steals_only_where_that_is_allowed(map_file, steal):
    script = Script(map_file(1, "    "), 1, players=3, steal=steal)
    script.arrange(0, 2, 1, gold=NOWHERE, carrier=1)
    script.move(1, RIGHT)
    assert script.status.carrier == 1
    script.move(1, RIGHT)
    assert (script.square(1), script.status.carrier) == (2, 0 if steal else 1)


def test_in_free_play_stepping_off_the_carrier_does_not_steal():
    script = Script(field(1, 4), 1, players=2, steal=True)
    script.arrange(1, 1, gold=NOWHERE, carrier=1)
    script.move(1, RIGHT)
    assert (script.square(1), script.status.carrier) == (2, 1)


def test_without_stealing_nobody_else_is_told_of_a_find():
    script = Script("tiny", 3, players=2)
    script.take_gold(1)
    assert [notice.to for notice in script.last_notices] == [0b1]


@pytest.mark.parametrize(("to_seat", "readers"), [(None, 0b111101), (2, 0b100), (1, 0)])
def test_a_message_goes_to_all_others_or_to_one_and_never_to_its_writer(to_seat, readers):
    (notice,) = rules.say(to_seat, "hi", Script("tiny", 3, players=3).game, 1).notices
    assert notice.to == readers


def test_nobody_moves_between_rounds_and_r_is_ignored_within_one():
    script = Script("tiny", 3, players=2)
    before = script.state
    script.ready(1)
    assert script.state is before
    script.win(1)
    before = script.state
    for way in WAYS:
        script.move(2, way)
    assert script.state is before
    told = [Message(notice) for notice in script.apply(rules.ready(script.game, 1))]
    assert told == ["You started round 2.", "Player 2 started round 2."]
    assert (script.status.round, script.status.deals, script.status.winner) == (2, 2, None)
    assert script.status.seats[0].wins == 1


def test_a_person_joining_starts_the_next_round_and_a_bot_does_not():
    script = Script("tiny", 3)
    script.win(1)
    assert script.join(bot=True) == ()
    assert script.status.round == 1
    (notice,) = script.join()
    assert (notice.to & 0b111, Message(notice)) == (0b011, "Player 3 joined and started round 2.")
    assert script.status.round == 2


def test_the_lowest_free_seat_and_no_sixth():
    script = Script("tiny", 1, players=5)
    with pytest.raises(Refused, match="full"):
        script.join()
    for seat in (3, 1):
        script.leave(seat + 1)
    script.join()
    assert [bool(seat) for seat in script.status.seats] == [True, True, True, False, True]


def test_the_bot_that_makes_way_is_not_the_carrier():
    script = Script("tiny", 1, players=3)
    script.join(bot=True), script.join(bot=True)
    script.take_gold(5)
    script.apply(rules.make_way(script.game))
    assert script.status.bot_seats == [4]
    assert rules.make_way(script.game).state is script.state  # Now there is room.
    for _ in range(2):
        script.apply(rules.remove_bot(script.game))
    assert (script.status.bot_seats, len(script.status.people)) == ([], 3)


@given(st.integers(0, 7), st.integers(0, 99))
def test_the_deal_hides_the_count_and_spreads_the_players(tmp_path_factory, gold, seed):
    path = tmp_path_factory.mktemp("maps") / "map.txt"
    path.write_text(f"{gold}\n    * \n    **\n")
    script = Script(path, seed, players=5)
    check_invariants(script.setup, script.state, script.board)
    assert script.board.count(FOOL) == max(gold - 1, 0)
    assert len(set(script.state.squares)) == min(5, 8 - gold)
    assert script.status.gold not in script.state.squares


@pytest.mark.parametrize("gold", [1, 3])
def test_the_real_gold_and_a_newcomer_can_be_anywhere(map_file, gold):
    scripts = [Script(map_file(gold, "     "), seed, players=2) for seed in range(60)]
    assert {script.status.gold for script in scripts} == set(range(5))
    assert {script.square(2) for script in scripts} == set(range(5))


@given(st.booleans(), st.integers(0, 10**6))
def test_any_play_keeps_the_invariants(tmp_path_factory, steal, seed):
    path = tmp_path_factory.mktemp("maps") / "map.txt"
    path.write_text("3\n   \n * \n   \n")
    script = Script(path, seed, players=4, steal=steal)
    random = Random(seed)
    for _ in range(150):
        seat, action = random.randrange(5), random.choice([*WAYS * 3, "join", "leave", "r"])
        seats = script.status.seats
        if not seats[seat]:
            script.join(bot=action != "join")
        elif action == "leave" and seats.count(None) < 4:
            script.leave(seat + 1)
        elif action == "r":
            script.ready(seat + 1)
        elif action in WAYS:
            script.move(seat + 1, action)
        check_invariants(script.setup, script.state, script.board)


def test_each_arrival_is_a_new_draw():
    script, landed = Script("caverns", 1), set()
    for _ in range(5):
        script.join()
        landed.add(script.square(2))
        script.leave(2)
    assert len(landed) == 5


def test_a_room_has_places_for_ten_spectators():
    script = Script("tiny", 1)
    for token in range(100, 110):
        script.apply(rules.watch(token, script.game))
    with pytest.raises(Refused, match="10 spectators"):
        rules.watch(110, script.game)
    script.apply(rules.depart(103, script.game))
    script.apply(rules.watch(110, script.game)), script.apply(rules.depart(1, script.game))
    assert script.status.tokens == [100, 101, 102, *range(104, 111)]
