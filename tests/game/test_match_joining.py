"""Joining and leaving a match that is under way, on paper."""

import pytest

from goldchase import rules
from goldchase.board import LEFT, NOWHERE, WAYS
from goldchase.rules import match
from tests.support.seeded import Script, chase, field, playing


def test_a_newcomer_plays_from_the_next_round_unless_the_countdown_has_only_begun():
    script = Script(field(4, 4), 1, wins=5)
    script.start_match()
    starts_at = script.status.match.starts_at
    script.wait(1.4), script.join(), script.wait(0.2), script.join()
    assert (script.square(2) != NOWHERE, script.square(3)) == (True, NOWHERE)
    assert script.status.match.starts_at == starts_at
    script.wait(1.5)
    assert all(rules.move(way, script.game, 2).state is script.state for way in WAYS)
    script.win(1), script.wait(match.RESULT)
    assert script.square(3) != NOWHERE


def test_a_newcomer_does_not_wait_long_for_players_who_have_stopped():
    script = chase(10, 30)
    script.join()
    script.wait(match.IDLE_WAIT - 1), script.move(2, LEFT), script.wait(match.IDLE_WAIT - 1)
    assert script.square(3) == NOWHERE
    script.wait(1)  # The deadline is put off when it comes, and not at each step.
    assert script.status.match.deadline > script.now
    script.wait(0.1)
    assert (script.square(3) != NOWHERE, script.status.round) == (True, 1)
    assert script.status.match.starts_at == script.now + match.COUNTDOWN


def test_a_round_that_nobody_is_waiting_for_is_never_dealt_again():
    script = chase(10, 30)
    script.join(), script.leave(3)
    assert script.status.match.deadline is None


def test_the_end_of_a_match_waits_for_a_key_even_if_a_newcomer_was_waiting():
    script = playing(wins=1)
    script.join(), script.win(1), script.wait(999)
    assert (script.status.match.phase, script.status.match.story.exit != NOWHERE) == ("over", True)


def test_a_match_that_has_lost_all_its_players_stands_still():
    script = playing(players=1)
    script.win(1), script.leave(1), script.wait(match.RESULT)
    assert (script.status.match.phase, script.status.match.deadline) == ("result", None)


def test_a_round_that_all_its_players_have_left_is_dealt_again_at_once():
    script = playing(players=1)
    script.join(), script.leave(1), script.wait(0)
    assert script.square(2) != NOWHERE


def test_coming_back_under_the_same_name_keeps_the_wins_until_the_next_match():
    script = playing(wins=2)
    script.win(2), script.leave(2)
    script.join(name="somebody else"), script.join(name="p2"), script.join(name="p2")
    assert script.wins == [0, 0, 1, 0]
    script.leave(3), script.wait(match.RESULT), script.win(1), script.wait(match.RESULT)
    script.win(1), script.start_match(), script.join(name="p2")
    assert script.wins == [0] * 4


@pytest.mark.parametrize("score", ["wins", "finds", "steals"])
def test_the_ten_leavers_with_most_wins_are_remembered_for_any_score(score):
    script = playing()
    script.state = script.state.with_occupant(1, **{score: 1})
    script.leave(2), script.join(name="p2")
    assert getattr(script.status.seats[1], score) == 1
    for count in range(11):
        script.join()
        script.state = script.state.with_occupant(2, wins=count % 3, finds=1)
        script.leave(3)
    assert [absent.wins for absent in script.status.match.absent] == [2] * 3 + [1] * 4 + [0] * 3


def test_a_leaver_takes_their_clues_with_them():
    script = playing("caverns")
    script.win(1), script.wait(match.RESULT), script.take_fools_gold(1)
    assert script.status.seats[0].clue
    script.leave(1)
    assert [(absent.wins, absent.clue) for absent in script.status.match.absent] == [(1, None)]


def test_dropped_gold_is_known_to_everyone():
    script = chase(10, 30)
    script.leave(1)
    assert [script.status.seats[1].clue.holds(square, 40) for square in (9, 10, 11)] == [0, 1, 0]
