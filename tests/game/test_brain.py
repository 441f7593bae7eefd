"""Each thing that a bot decides, on a board that is laid out for it."""

from math import inf
from random import Random

import pytest

from goldchase import rules
from goldchase.board import FOOL, NOWHERE, WALL, Grid, survey
from goldchase.bots import brain
from goldchase.bots.brain import SKILLS, Skill
from goldchase.bots.tactics import Tactics
from goldchase.generate import random_map
from goldchase.rules import match
from tests.support.seeded import Script, field, playing
from tests.support.simulation import PaperBot

REACT, FLEE, THINK, TURN, FREE_STEP = 1, 2, 3, 0.5, 0.25
PLAIN = Skill(*((pause, pause) for pause in (REACT, FLEE, THINK, TURN, FREE_STEP)), *[False] * 3)
"""Its pauses are exact and all different, so that a test can tell which one it made."""


def drawn(*rows):
    """A map, and a function that gives the squares which are marked with some letters."""
    text = "".join(rows)
    layout = survey(bytes(WALL * (char == "#") for char in text), len(rows[0]), 1)
    return layout, lambda letters: [square for square, char in enumerate(text) if char in letters]


def laid_out(*rows, in_match=True, carrier=None, **options):
    """A game with the players on their digits, the real gold on G and fool's gold on each $."""
    layout, find = drawn(*rows)
    squares = [square for digit in "123" for square in find(digit)]
    start = playing if in_match else lambda *arguments, **more: Script(layout, 1, **more)
    script = start(layout, players=len(squares), **options)
    status = {"gold": NOWHERE, "carrier": carrier - 1} if carrier else {"gold": find("G")[0]}
    script.arrange(*squares, fools=len(find("$")), **status)
    for square in find("$"):
        script.board[square] = FOOL
    return script, find


def steps(script, count, bot=None, **skill):
    """The next steps of the bot in seat 1: how long it waited before each, and where it got."""
    bot, taken = bot or PaperBot(script, 1, Random(0), PLAIN._replace(**skill)), []
    for _ in range(count):
        began = script.now
        while not bot.act():
            assert script.now < bot.due < inf
            script.now = bot.due
        taken.append((round(script.now - began, 2), script.square(1)))
    return taken


def squares(script, count, bot=None, **skill):
    return [square for _, square in steps(script, count, bot, **skill)]


def test_in_a_match_it_pauses_to_react_to_think_at_corners_and_to_choose_an_exit():
    script, _ = laid_out(
        "########",
        "#1 $ ###",
        "#### G  ",
        "########",
    )
    waits = [wait for wait, _ in steps(script, 8)]
    assert waits == [REACT, 0.08, THINK, 0.08 + TURN, 0.08 + TURN, FLEE, 0.14, 0.14]
    assert script.status.winner


def test_in_free_play_it_starts_late_sets_its_own_pace_and_takes_corners_at_once(monkeypatch):
    monkeypatch.setattr(brain, "FREE_START", (7, 7))
    script, _ = laid_out("########", "#1 $ ###", "#### G  ", "########", in_match=False)
    waits = [wait for wait, _ in steps(script, 7)]
    assert waits == [7, FREE_STEP, REACT, FREE_STEP, FREE_STEP, FLEE, FREE_STEP]


def test_it_takes_time_to_react_to_a_find_but_none_to_run_with_what_it_stole():
    script, _ = laid_out("##########", " $ $1  G2 ", "##########")
    bot = PaperBot(script, 1, Random(0), PLAIN)
    steps(script, 1, bot)  # It is now thinking about the fool's gold.
    script.take_gold(2)
    assert steps(script, 5, bot) == [(REACT, 14), (0.08, 15), (0.08, 16), (0.08, 17), (0.14, 18)]


def test_in_a_chase_it_runs_over_fools_gold_without_stopping():
    script, _ = laid_out("#####", "#1$  ", "#####", carrier=1)
    assert [wait for wait, _ in steps(script, 3)] == [REACT, 0.14, 0.14]


def test_a_pause_does_not_last_into_the_next_round():
    script, _ = laid_out("#######", "#1$ G2 ", "#######")
    bot = PaperBot(script, 1, Random(0), PLAIN._replace(think=(99, 99)))
    steps(script, 1, bot)
    script.win(2), script.wait(match.RESULT)
    assert steps(script, 1, bot)[0][0] == match.COUNTDOWN + REACT


def test_it_sleeps_while_it_has_nothing_to_play_for():
    def is_asleep(script, number):
        bot = PaperBot(script, number, Random(0))
        return not bot.act() and bot.due == inf

    script = playing()
    assert not is_asleep(script, 1)
    script.join(bot=True)
    assert is_asleep(script, 3)
    script.win(2)
    assert is_asleep(script, 1)
    assert is_asleep(Script(field(2, 2, gold=0), 1), 1)


def test_it_plays_with_the_skill_that_the_room_has_chosen():
    for name, skill in SKILLS.items():
        script = playing()
        script.apply(rules.set_skill(name, script.game, 0))
        ((wait, _),) = steps(script, 1, PaperBot(script, 1, Random(0)))
        assert skill.react[0] <= wait <= skill.react[1]


@pytest.mark.parametrize(("reads_clues", "way"), [(False, [3, 2, 1]), (True, [3, 4, 5])])
def test_it_follows_its_clues_if_it_can_read_them(reads_clues, way):
    script, _ = laid_out(" $ $1    G")
    assert squares(script, 3, reads_clues=reads_clues) == way


def test_it_turns_back_when_somebody_else_takes_its_piece():
    script, _ = laid_out("2$" + " " * 12 + "1" + " " * 20 + "G")
    bot = PaperBot(script, 1, Random(0), PLAIN)
    assert squares(script, 1, bot) == [13]
    script.take_fools_gold(2)
    assert squares(script, 1, bot) == [14]


@pytest.mark.parametrize(("cuts_off", "first"), [(False, "a"), (True, "b")])
def test_a_chaser_heads_for_the_carrier_or_cuts_them_off(cuts_off, first):
    script, find = laid_out(
        "###########",
        "#     2   #",
        "# ####### #",
        "#a####### #",
        "#1b        ",
        "###########",
        carrier=2,
    )
    assert squares(script, 1, cuts_off=cuts_off) == find(first)


def test_a_chaser_follows_a_carrier_who_has_changed_course():
    script, _ = laid_out("     1        2     ", carrier=2)
    bot = PaperBot(script, 1, Random(0), PLAIN)
    steps(script, 1, bot)
    script.arrange(6, 0)
    assert squares(script, 4, bot) == [7, 8, 7, 6]


@pytest.mark.parametrize(("plans", "first"), [(False, "a"), (True, "b")])
def test_a_carrier_takes_the_nearest_exit_or_one_that_is_safe(plans, first):
    script, find = laid_out(
        "##############",
        "   a1b        ",
        "# ############",
        "#   2#########",
        "##############",
        carrier=1,
    )
    assert squares(script, 1, plans=plans) == find(first)


def test_a_carrier_turns_away_from_a_chaser_who_comes_up_beside_its_path():
    script, find = laid_out(
        "######################",
        "        a1b           ",
        "###c##################",
        "###2##################",
        "######################",
        carrier=1,
    )
    bot = PaperBot(script, 1, Random(0), PLAIN)
    assert squares(script, 1, bot) == find("a")
    script.walk(2, *find("c"))
    assert squares(script, 2, bot) == find("1b")


def test_a_carrier_with_no_clear_way_still_runs():
    script, _ = laid_out("#########", "# 1    2 ", "#########", carrier=1)
    assert steps(script, 4) == [(REACT, 12), (0.14, 13), (0.14, 14), (0.14, 15)]


def test_it_steps_off_gold_that_fell_at_its_feet_on_an_edge_and_not_off_the_board():
    for seed in range(5):
        script, _ = laid_out("1 G")
        script.arrange(0, gold=0)
        assert squares(script, 2, PaperBot(script, 1, Random(seed), PLAIN)) == [1, 0]


@pytest.mark.parametrize(("plans", "first"), [(False, 4), (True, 6)])
def test_if_it_plans_it_leaves_a_piece_to_a_rival_who_is_nearer(plans, first):
    script, _ = laid_out(" 2$  1      G")
    assert squares(script, 1, plans=plans) == [first]


@pytest.mark.parametrize("in_match", [False, True])
def test_it_does_not_plan_in_free_play_or_on_a_very_large_map(monkeypatch, in_match):
    monkeypatch.setattr(brain, "MOST_SQUARES", 10 if in_match else 100)
    script, _ = laid_out("#" * 14, "#2$  1      G ", "#" * 14, in_match=in_match)
    bot = PaperBot(script, 1, Random(0), SKILLS["hard"])
    assert squares(script, 1, bot) == [18]
    script.arrange(18, 15, gold=NOWHERE, carrier=0)
    assert squares(script, 1, bot) == [19]


def test_it_learns_the_walls_and_exits_of_each_new_map():
    script = playing(random_map(9, 20, Random(1)), players=1, random_maps=True)
    bot = PaperBot(script, 1, Random(0), SKILLS["hard"])
    for _ in range(3):
        for _ in range(200):
            if not script.status.winner:
                steps(script, 1, bot)
        assert script.status.winner
        script.wait(match.RESULT)


def tactics(*rows):
    layout, find = drawn(*rows)
    return Tactics(Grid(layout.walls, layout.cols), layout.exits), find


@pytest.mark.parametrize(
    ("row", "best"),
    [
        # 1 is the bot and 2 a rival. It has ruled out each x, and B or b is the piece to go for.
        ("$      1 B            $", "B"),
        ("$   1    B            $  $  $", "B"),  # It is further, but nearer to most of the rest.
        ("$" + " " * 20 + "1b" + " " * 20 + "$", "b"),  # Its clue saves a long walk back.
        ("x1   B", "B"),
        ("2B     1x", "B"),  # The rival is nearer to it, but there is no other suspect.
        ("2$   1        B", "B"),
        ("2$   1        B" + " " * 20 + "2", "B"),  # Only the nearest rival counts.
        ("2     B 1        $", "B"),
    ],
)
def test_the_best_piece(row, best):
    planner, find = tactics(row)
    assert planner.best_piece(find("1")[0], find("$xBb"), find("$B"), find("2")) == find(best)


@pytest.mark.parametrize(
    "row",
    [
        # 1 chases the carrier, 2, who is making for the exit at the right. It is to aim at X.
        "#  1   2    X        ",
        "#   2  X    1   ",
    ],
)
def test_where_to_cut_the_carrier_off(row):
    planner, find = tactics("#" * len(row), row, "#" * len(row))
    assert [planner.cut_off(find("1")[0], find("2")[0])] == find("X")


@pytest.mark.parametrize("row", ["#1          2  ", "#   21    "])
def test_a_carrier_who_cannot_be_caught_or_is_next_to_us_is_run_at(row):
    planner, find = tactics("#" * len(row), row, "#" * len(row))
    assert [planner.cut_off(find("1")[0], find("2")[0])] == find("2")


@pytest.mark.parametrize("row", ["X 1   2  ", "  2      2  1X", "X 1 2   X", "X 2   1  2 X"])
def test_the_exits_that_are_safe_or_else_all_of_them(row):
    planner, find = tactics("#" * len(row), row, "#" * len(row))
    assert planner.safest_exits(find("1")[0], find("2")) == find("X")


def test_an_exit_is_safe_only_from_every_chaser():
    planner, find = tactics("#" * 22, "  2" + " " * 12 + "1     X", "#" * 22)
    assert planner.safest_exits(find("1")[0], find("2")) == find("X")
    assert planner.safest_exits(find("1")[0], [*find("2"), find("X")[0] - 1]) == [22, 43]
