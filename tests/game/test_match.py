"""The rules of a match, on paper."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldchase import rules
from goldchase.board import (
    FOOL,
    LEFT,
    NOWHERE,
    RIGHT,
    UP,
    WAYS,
    Area,
    gold_squares,
    survey,
)
from goldchase.rules import match
from goldchase.state import NOBODY, SPECTATOR, Story
from goldchase.view import Message
from tests.support.rooms import check_invariants
from tests.support.seeded import Script, chase, field, playing


def steps_in(script, seconds, player=1):
    """How many steps come of pressing a key every 5 ms, to and fro."""
    taken = 0
    for _ in range(int(seconds / 0.005)):
        before = script.square(player)
        script.move(player, (LEFT, RIGHT)[taken % 2])
        taken += script.square(player) != before
        script.now += 0.005
    return taken


def test_the_lobby_has_an_empty_board_and_forgets_the_wins_of_free_play():
    script = Script("tiny", 1, players=2)
    script.win(1)
    script.apply(match.open_lobby(script.game, 1))
    assert (script.board, script.wins) == (script.layout.walls, [0, 0])
    assert (script.move(1, UP), script.status.match.deadline) == ((), None)
    assert (script.status.round, script.status.deals) == (0, 2)


def test_calling_a_match_again_or_choosing_wins_in_free_play_does_nothing():
    script = playing()
    assert match.open_lobby(script.game, 0).state is script.state
    script = Script("tiny", 1)
    assert match.set_wins(3, script.game, 0).state is script.state


@pytest.mark.parametrize(
    "layout",
    [field(2, 2, gold=0), survey(b"\x20" * 4 + b"\0" * 2 + b"\x20" * 6, 4, 1)._replace(exits=())],
)
def test_no_match_is_called_on_a_map_that_cannot_be_won(layout):
    script = Script(layout, 1)
    assert match.open_lobby(script.game, 0).state is script.state


def test_it_starts_when_every_person_is_ready_and_nobody_moves_in_the_countdown():
    script = Script(field(5, 5), 1, players=2, wins=5)
    script.join(bot=True)
    script.ready(1), script.wait(1)
    assert script.status.match.phase == "lobby"
    script.ready(2), script.wait(0)
    assert (script.status.round, NOWHERE in script.state.squares[:3]) == (1, False)
    start = script.now + 3
    script.wait(2.99)
    for way in WAYS:
        outcome = rules.move(way, script.game, 0)
        assert (outcome.state, outcome.retry_at) == (script.state, start)


def test_somebody_who_never_gets_ready_holds_the_others_up_only_for_a_while():
    script = Script("tiny", 1, players=3, wins=5)
    script.ready(1), script.wait(10), script.ready(2), script.wait(match.READY_WAIT - 10.1)
    assert script.status.match.phase == "lobby"
    script.wait(0.2)
    assert script.status.match.phase == "round"


@pytest.mark.parametrize(("leaver", "phase"), [(2, "round"), (1, "lobby")])
def test_leaving_the_lobby_starts_the_match_or_calls_it_off(leaver, phase):
    script = Script("tiny", 1, players=2, wins=5)
    script.ready(1), script.leave(leaver), script.wait(0 if phase == "round" else 99)
    assert script.status.match.phase == phase


def test_no_key_rate_beats_the_pace_and_the_carrier_is_slower():
    script = chase(10, 30)
    assert steps_in(script, 10, player=2) in (120, 121)
    assert 65 <= steps_in(script, 10, player=1) <= 85


def test_standing_still_saves_up_no_steps_and_a_wall_costs_none():
    script = chase(10, 30)
    script.wait(60)
    script.move(2, UP)
    assert steps_in(script, 0.08, player=2) == 1


def test_stepping_on_the_carrier_steals_and_stuns():
    script = chase(10, 11)
    notices = script.move(2, LEFT)
    assert Message(notices[1]) == "Player 2 stole the real gold from Player 1!"
    assert (script.status.carrier, script.status.seats[1].steals) == (1, 1)
    assert steps_in(script, match.STUN - 0.01) == 0
    assert steps_in(script, 0.05) == 1


@pytest.mark.parametrize(("keeps_going", "carrier"), [(True, 1), (False, 0)])
def test_a_carrier_cannot_slip_through_a_chaser_who_is_moving(keeps_going, carrier):
    script = chase(10, 11)
    script.move(1, RIGHT)
    if keeps_going:
        script.move(2, LEFT)
    script.wait(1), script.move(1, RIGHT)
    assert script.status.carrier == carrier


def test_the_story_of_a_round_is_kept_until_the_next_one():
    script = playing(field(1, 40), players=3)
    script.arrange(9, 12, 39, gold=10)
    one, two = script.status.who(0), script.status.who(1)
    script.walk(1, 11), script.walk(2, 11)
    assert script.status.seats[0].stunned_until == script.now + match.STUN
    script.walk(2, 12), script.leave(2), script.walk(1, 12), script.walk(3, 12)
    script.escape(3)
    story, seconds = script.status.match.story, script.now - script.status.match.starts_at
    assert story == Story(one, robbed=one, robbed_at=12, steals=2, exit=12, seconds=seconds)
    assert script.status.seats[0].finds == 1  # Picking up dropped gold is no find.
    assert script.status.match.absent[0].token == two.token
    script.wait(match.RESULT - 0.1)
    assert script.status.match.phase == "result"
    script.wait(0.2)
    assert (script.status.match.story, script.status.seats[0].stunned_until) == (Story(), 0)
    assert script.status.match.starts_at == script.now + match.COUNTDOWN
    assert script.status.match.deadline is None


def test_fools_gold_behind_the_carrier_does_not_save_them():
    script = chase(10, 11)
    script.arrange(10, 11, fools=1)
    script.move(1, RIGHT)
    script.board[10] = FOOL
    assert "You stole" in script.move(2, LEFT)[0].text
    assert (script.status.carrier, script.status.fools, script.status.seats[1].steals) == (1, 0, 1)


def heard(notices):
    """What players 1 and 2, and then the spectators, are told."""
    return [
        " ".join(Message(notice) for notice in notices if notice.to >> place & 1)
        for place in (0, 1, SPECTATOR)
    ]


def test_everyone_is_told_the_news_and_only_players_what_to_do_about_it():
    script = Script("tiny", 1, players=2)
    assert heard(script.apply(match.open_lobby(script.game, 1))) == [
        "Player 2 called a match. Press r when you are ready.",
        "You called a match. Press r when you are ready.",
        "Player 2 called a match.",
    ]
    script.apply(match.set_wins(1, script.game, 0))
    assert heard(script.start_match()) == ["Round 1 is dealt. Find the real gold!"] * 3
    script.take_gold(2)
    assert heard(script.last_notices) == [
        "Player 2 has the real gold! Catch them.",
        "You found the real gold! Now get out by an exit.",
        "Player 2 has the real gold!",
    ]
    assert script.status.seats[1].finds == 1
    script.escape(2)
    assert heard(script.last_notices) == [
        "Player 2 won! Player 2 takes the match! Press r for a rematch.",
        "You Won! You take the match! Press r for a rematch.",
        "Player 2 won! Player 2 takes the match!",
    ]
    assert heard(script.apply(match.close_lobby(script.game, 0))) == [
        "You went back to free play.",
        *["Player 1 went back to free play."] * 2,
    ]


@pytest.mark.parametrize(
    ("gold", "words"),
    [(42, "to the left"), (58, "to the right"), (8, "further up"), (92, "further down")],
)
def test_fools_gold_tells_its_finder_alone_the_way(gold, words):
    script = playing(field(5, 20))
    script.arrange(49, 0, gold=gold, fools=1)
    script.board[50] = FOOL
    (notice,) = script.move(1, RIGHT)
    assert (notice.to, notice.text) == (1, f"Fool's gold! The real gold lies {words}.")
    own, other = (seat.clue for seat in script.status.seats[:2])
    assert own.holds(gold, 20) and not own.holds(100 - gold, 20) and other is None


def test_clues_add_up_and_none_is_given_once_the_gold_is_carried():
    script = playing(field(1, 40))
    script.arrange(9, 0, gold=20, fools=3)
    script.board[10] = script.board[30] = script.board[31] = FOOL
    script.walk(1, 10)
    assert script.status.seats[0].clue == Area(0, 0, 11, 39)
    script.arrange(29, 0), script.walk(1, 30)
    assert script.status.seats[0].clue == Area(0, 0, 11, 29)
    script.take_gold(2), script.walk(1, 31)
    assert not script.last_notices


@pytest.mark.parametrize("seed", range(10))
def test_following_the_clues_leads_to_the_real_gold(seed):
    script = playing("caverns", seed=seed)
    while script.status.carrier == NOBODY:
        view = script.view(1)
        suspects = [square for square in gold_squares(script.board) if view.may_be_real(square, 78)]
        assert script.status.gold in suspects
        script.walk(1, *suspects)


def test_rounds_follow_by_themselves_until_the_match_is_won_and_then_comes_a_rematch():
    script = playing(wins=2)
    for number, winner in enumerate((1, 2, 2), 1):
        assert (script.status.round, script.status.match.phase) == (number, "round")
        script.win(winner)
        ended = script.state
        for way in WAYS:
            script.move(3 - winner, way)
        assert script.state is ended
        script.wait(match.RESULT)
    assert (script.status.match.phase, script.wins) == ("over", [1, 2])
    script.wait(999)
    assert script.status.match.phase == "over"
    script.start_match()
    assert (script.status.round, script.wins, script.status.match.wins_needed) == (1, [0, 0], 2)


def test_free_play_and_the_wins_needed_can_be_chosen_only_between_matches():
    script = playing(wins=1)
    assert match.close_lobby(script.game, 0).state is script.state
    assert match.set_wins(3, script.game, 0).state is script.state
    script.win(1)
    script.apply(match.close_lobby(script.game, 0))
    check_invariants(script.setup, script.state, script.board)
    assert (script.status.match, script.status.round, script.wins) == (None, 1, [0, 0])


ACTIONS = [*WAYS * 4, "join", "leave", "r", "r", "lobby", "free", 0.1, 0.1, 4, 20]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_any_play_keeps_the_invariants(seed):
    script, random = Script(field(2, 3, gold=3), seed, players=3, wins=2), Random(seed)
    for _ in range(400):
        seat, action = random.randrange(5), random.choice(ACTIONS)
        if not script.status.seats[seat]:
            script.join(bot=action == "join", name=random.choice("ab"))
        elif action == "leave" and len(script.status.people) > 1:
            script.leave(seat + 1)
        elif action in WAYS:
            script.now += 0.1
            script.move(seat + 1, action)
        elif rule := {"r": rules.ready, "lobby": match.open_lobby, "free": match.close_lobby}.get(
            action
        ):
            script.apply(rule(script.game, seat))
        elif not isinstance(action, str):
            script.wait(action)
        check_invariants(script.setup, script.state, script.board)
