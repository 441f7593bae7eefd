"""Where the gold and the players are placed."""

from itertools import combinations
from random import Random
from statistics import mean

import pytest

from goldchase import catalog, paths
from goldchase.board import FOOL, GOLD, WALL, Grid, gold_squares, survey
from goldchase.generate import random_map
from goldchase.rules import fair, match
from tests.support.rooms import check_invariants
from tests.support.seeded import Script, field, playing


@pytest.mark.parametrize(
    ("layout", "things"),
    [
        ("tiny", {12: 1, 62: 2, 58: GOLD, 36: FOOL}),
        (field(2, 5, gold=7), {1: 1, 5: 2, 4: GOLD} | dict.fromkeys((2, 3, 6, 7, 8, 9), FOOL)),
    ],
)
def test_in_free_play_a_seed_deals_what_it_dealt_in_the_first_release(layout, things):
    board = Script(layout, 5, players=2).board
    assert {square: bits for square, bits in enumerate(board) if bits & ~WALL} == things


def test_five_who_start_a_round_of_free_play_stand_apart_and_off_the_gold():
    script = Script(field(3, 3, gold=2), 1, players=5)
    script.win(1), script.ready(1)
    assert len({*script.state.squares, script.status.gold}) == 6


@pytest.mark.parametrize(
    ("rows", "gold", "pieces"), [(20, 1, 1), (20, 2, 16), (20, 30, 30), (5, 2, 5), (1, 2, 2)]
)
def test_a_match_adds_pieces_where_there_is_floor_unless_the_map_hides_one(rows, gold, pieces):
    assert playing(field(rows, 20, gold)).status.fools + 1 == pieces


def test_each_round_of_a_match_is_a_new_deal_and_any_piece_may_be_real():
    script, ranks = playing(field(4, 10, gold=3), wins=99), set()
    for _ in range(12):
        ranks.add(list(gold_squares(script.board)).index(script.status.gold))
        script.win(1), script.wait(match.RESULT)
    assert ranks == {0, 1, 2}


def test_pieces_lie_well_apart_and_a_chase_away_from_the_exits_and_starts_are_alike():
    layout = catalog.load("caverns")
    grid, run_ups = Grid(layout.walls, layout.cols), []
    to_exit = paths.Distances(grid, layout.exits)
    for seed in range(5):
        pieces, starts = fair.place(layout, 2, Random(seed))
        assert all(5 <= to_exit[piece] <= 20 for piece in pieces)  # The floor has 0 to 28.
        for (row, col), (other_row, other_col) in combinations(
            [divmod(piece, layout.cols) for piece in pieces], 2
        ):
            assert abs(row - other_row) + abs(col - other_col) >= 5
        one, two = (len(paths.shortest(grid, start, pieces)) for start in starts)
        assert abs(one - two) <= 2
        run_ups.append(min(one, two))
    assert mean(run_ups) >= 5


def test_on_a_small_map_too_the_carrier_has_some_way_to_go():
    dead_end = survey(bytes([WALL] * 20 + [0] * 19 + [WALL] * 21), 20, 4)
    for seed in range(5):
        pieces, _ = fair.place(dead_end, 2, Random(seed))
        assert min(pieces) - dead_end.exits[0] >= 3


@pytest.mark.parametrize("seed", range(4))
def test_on_a_map_too_large_to_measure_the_players_start_side_by_side(monkeypatch, seed):
    monkeypatch.setattr(fair, "_MEASURABLE_FLOOR", 50)
    layout = survey(bytes([WALL] * 40 + [0] * 80), 40, 3)
    pieces, starts = fair.place(layout, 5, Random(seed))
    from_first = paths.Distances(Grid(layout.walls, 40), starts[:1])
    assert len({*pieces, *starts}) == 4 + 5 and {*pieces, *starts} <= set(layout.region)
    assert max(from_first[start] for start in starts) <= 2


def test_random_maps_change_with_each_round_and_follow_the_seed():
    def walls():
        script = playing(random_map(18, 78, Random(1)), random_maps=True)
        first = script.layout.walls
        script.win(1), script.wait(match.RESULT)
        return first, script.layout.walls

    assert walls() == walls() and len(set(walls())) == 2


@pytest.mark.parametrize("name", ["caverns", "maze", "arena"])
def test_two_players_each_reach_about_half_of_the_pieces_first(name):
    for seed in range(8):
        script = playing(name, seed=seed)
        grid = Grid(script.layout.walls, script.layout.cols)
        one, two = (paths.Distances(grid, [script.square(player)]) for player in (1, 2))
        leads = [two[piece] - one[piece] for piece in gold_squares(script.board)]
        assert abs(sum(lead > 0 for lead in leads) - sum(lead < 0 for lead in leads)) <= 2
        assert abs(sum(leads)) / len(leads) <= 4


@pytest.mark.parametrize(
    ("rows", "cols", "gold"), [(1, 2, 1), (1, 6, 5), (3, 3, 3), (20, 20, 399), (101, 100, 10_097)]
)
def test_any_map_that_can_be_won_can_be_dealt(rows, cols, gold):
    script = playing(field(rows, cols, gold), players=5)
    check_invariants(script.setup, script.state, script.board)
    assert script.status.fools == gold - 1
    assert script.status.gold not in script.state.squares
