"""What each player may know, and the standings that are made from it."""

from random import Random

import pytest

from goldchase import render, rules, standings
from goldchase.board import FOOL, GOLD, gold_squares
from goldchase.generate import random_map
from goldchase.rules import match
from goldchase.terminal.text import width
from goldchase.view import Message, Player
from tests.support.seeded import Script, field

SPECTATOR_TOKEN = 99


def views(script):
    """Those of players 1 and 2, and of a spectator."""
    if not script.status.spectators:
        script.apply(rules.watch(SPECTATOR_TOKEN, script.game))
    return [script.view(token) for token in (1, 2, SPECTATOR_TOKEN)]


def started(wins=5, players=2, layout="tiny"):
    script = Script(layout, 3, players, wins)
    script.start_match()
    return script


def test_a_view_tells_who_we_are_and_how_the_round_stands():
    script = Script("tiny", 3, players=2)
    one, two, spectator = views(script)
    assert [(view.number, view.watching) for view in (one, two, spectator)] == [
        (1, False),
        (2, False),
        (None, True),
    ]
    assert two.roster == (Player(1, "p1", False, 0), Player(2, "p2", False, 0))
    assert (two.room, two.has_gold, two.round, two.deal, two.gold_left) == ("paper", True, 1, 1, 2)
    assert (two.squares, two.exits) == (script.state.squares, tuple(script.layout.exits))
    script.win(2)
    one, two, _ = views(script)
    assert (one.winner, one.gold_left) == (2, script.status.fools)
    assert [view.call(view.last_winner) for view in (one, two)] == ["p2", "you"]


@pytest.mark.parametrize(
    ("options", "known"),
    [({}, [None, 2, None]), ({"steal": True}, [2, 2, 2]), ({"wins": 5}, [2, 2, 2])],
)
def test_others_know_the_carrier_only_where_they_can_steal(options, known):
    script = Script("tiny", 3, players=2, **options)
    script.start_match()
    assert [view.carrier for view in views(script)] == [None] * 3
    script.take_gold(2)
    assert [view.carrier for view in views(script)] == known


def test_a_clue_and_the_time_of_the_next_step_are_ones_own():
    script = started(players=5, layout="caverns")
    script.take_fools_gold(2), script.take_fools_gold(5)
    one, two, spectator = views(script)
    assert (one.clue, spectator.clue) == (None, None)
    assert two.clue == script.status.seats[1].clue is not None
    assert (one.next_step, two.next_step) == script.state.next_steps[:2]
    assert one.next_step != two.next_step


def test_pieces_are_ruled_out_by_ones_own_clues_and_once_the_gold_is_found():
    script = started(layout="caverns")

    def suspects():
        pieces = list(gold_squares(script.board))
        return [sum(view.may_be_real(piece, 78) for piece in pieces) for view in views(script)]

    script.take_fools_gold(2)
    one, two, spectator = suspects()
    assert 0 < two < one == spectator == 15
    script.take_gold(1)
    assert suspects() == [0, 0, 0]
    script.escape(1)
    assert suspects() == [0, 0, 0]


def test_free_play_rules_out_no_piece():
    script = Script("caverns", 3, players=2, steal=True)
    script.take_gold(1)
    assert all(view.may_be_real(next(gold_squares(script.board)), 78) for view in views(script))


def test_the_exits_are_those_of_the_latest_random_map_and_news_raises_the_stamp():
    script = Script(random_map(9, 20, Random(1)), 3, wins=5, random_maps=True)
    view = script.view(1)
    before, stamp = view.exits, view.stamp
    script.start_match()
    view.update(script.state, script.board, 20)
    assert list(view.exits) == list(script.layout.exits) != list(before)
    assert view.stamp > stamp


@pytest.mark.parametrize("gold", [0, 1])
def test_a_view_tells_whether_the_map_hides_gold(gold):
    assert Script(field(1, 3, gold), 1).view(1).has_gold == bool(gold)


def test_names_get_a_number_only_while_two_share_them():
    script = Script("tiny", 3, players=2)
    script.join(name="p1")
    view = script.view(2)
    assert [view.name_of(number) for number in (1, 2, 3, 4)] == ["p1 1", "p2", "p1 3", "Player 4"]
    left = script.status.who(2)
    assert (view.call(left), view.name_of(0, "p1"), view.is_us(None)) == ("p1 3", "p1", False)
    assert view.standings() == list(view.roster)
    script.leave(3), script.leave(1)
    assert [script.view(2).call(who) for who in (left, None)] == ["p1", "somebody"]


def test_braces_in_a_message_are_only_text():
    script = Script("tiny", 3, players=2)
    (notice,) = script.apply(rules.say(None, "{who} {0", script.game, 1))
    assert (Message(notice), Message(notice).notice) == ("Player 2 says: {who} {0", notice)


def test_the_standings_rank_by_wins_and_keep_those_who_left():
    script = started(wins=2, players=3)
    script.take_gold(1), script.walk(3, script.square(1)), script.escape(3)
    script.leave(3), script.join(name="p3"), script.leave(3), script.join(name="p1")
    assert standings.lines(script.view(2)) == [
        "Standings in round 1; first to 2 wins.",
        "              won found stole",
        "1. p3 (left)    1     0     1",
        "2. p1 1         0     1     0",
        "2. p2 (you)     0     0     0",
        "2. p1 3         0     0     0",
    ]
    for _ in range(2):
        script.wait(match.RESULT), script.win(2)
    assert [standings.lines(view)[0] for view in views(script)] == [
        f"Final standings: {who} won the match." for who in ("p2", "you", "p2")
    ]


@pytest.mark.parametrize(("columns", "name"), [(60, "日本語?[2Jabc"), (30, "日本"), (20, "")])
def test_names_in_the_standings_are_harmless_and_cut_to_fit(columns, name):
    script = Script("tiny", 3, wins=5)
    script.join(name="日本語\x1b[2Jabc")
    heading, ((_, other), (_, own)) = standings.table(script.view(2), columns)
    assert own == f"1. {name} (you)    0     0     0"
    assert width(heading) == width(other) == width(own)


@pytest.mark.parametrize("role", ["--watch", "--renderer=bot"])
def test_bots_and_spectators_never_see_which_gold_is_real(puppet, monkeypatch, role):
    monkeypatch.setitem(render.BUILT_IN, "bot", "tests.support.puppet:PuppetMap")
    script = Script("tiny", 5, players=2)
    stayer, leaver, outsider = puppet("tiny", "--seed=5"), puppet(), puppet(role)

    def sees_all_gold_alike():
        stayer.play(), outsider.play()
        assert any(bits & GOLD for bits in stayer.seen.board)
        disguised = [bits ^ (GOLD | FOOL) if bits & GOLD else bits for bits in stayer.seen.board]
        return list(outsider.seen.board) == disguised

    assert sees_all_gold_alike()
    leaver.play(script.take_gold(2))
    outsider.play()
    assert outsider.seen.carrier is None
    leaver.quit(), script.leave(2)
    assert sees_all_gold_alike()  # The gold has been dropped.
    stayer.play(script.win(1) + "r")
    assert sees_all_gold_alike()  # It is a new deal.


def test_a_maps_view_is_current_from_the_start_and_follows_the_others_without_a_key(puppet):
    script = Script("tiny", 5, players=2)
    one, two = puppet("tiny", "--seed=5"), puppet()
    assert two.seen.squares == list(script.state.squares)
    one.expect(lambda seen: seen.players == [1, 2])
    two.play(script.walk(2, script.status.gold, most=1))
    one.expect(lambda seen: seen.squares == list(script.state.squares))
