"""The model and the judge, on boards drawn by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.checks import layouts
from harness.spec import picture
from harness.spec.board import FOOL, GOLD, WALL, Layout, bit, masked
from harness.spec.judge import moves, seats
from harness.spec.model import Model
from harness.spec.protocol import Record

BITS = {".": 0, "*": WALL, "G": GOLD, "F": FOOL, "1": 1, "2": 2, "3": 4}
BITS |= {"+": 3, "g": GOLD | 1, "f": FOOL | 1}
START = "....../.*F.../.12.G./......"


def board(drawing):
    return bytes(BITS[char] for char in drawing.replace("/", ""))


def dealt(drawing=START):
    rows = drawing.split("/")
    model = Model(Layout(len(rows), len(rows[0]), masked(board(drawing), WALL), 2))
    model.seated = {int(char) for char in drawing if char.isdigit()}
    model.deal(board(drawing))
    return model


def play(model, player, keys):
    for key in keys:
        move = model.plan(player, key)
        model.commit(move, model.after(move))


@pytest.mark.parametrize(
    ("keys", "result", "notices"),
    [
        ("k.", START, 0),
        ("hhh", "....../.*F.../1.2.G./......", 0),
        ("l", "....../.*F.../..+.G./......", 0),
        ("lk", "....../.*1.../..2.G./......", 1),
        ("dddd", "....../.*F.../..2..1/......", 1),
        ("lllll", "....../.*F.../..2.../......", 2),
    ],
)
def test_the_model_follows_the_rules(keys, result, notices):
    model = dealt()
    play(model, 1, keys)
    assert (model.board, model.due[1]) == (board(result), notices)


def test_after_a_win_the_others_are_told_and_cannot_move():
    model = dealt()
    play(model, 1, "lllll")
    play(model, 2, "j")
    assert (model.winner, model.squares, model.due[2]) == (1, {2: 14}, 1)


@pytest.mark.parametrize(
    ("before", "key", "shown", "check", "fatal"),
    [
        ("", "k", "....../.1F.../..2.G./......", "walls", False),
        ("h", "h", "....../.*F..1/..2.G./......", "edges", False),
        ("", "j", START, "edge-squares", False),
        ("", "l", START, "sharing", False),
        ("", "l", "....../.*F.../..21G./......", "sharing", False),
        ("", "l", "....../.*F.../..1.G./......", "crossing", False),
        ("l", "l", "....../.*F.../...1G./......", "crossing", False),
        ("h", "h", "....../.*F.../..2.G./......", "edges", True),
        ("ll", "k", "....../.*F1../..21G./......", "move", False),
        ("ll", "l", "....../.*F.../..2.../......", "real-gold", False),
        ("ll", "l", "....../.*F.../..2.g./......", "gold-is-taken", False),
        ("l", "k", "....../.*f.../..2.G./......", "gold-is-taken", False),
        ("", ".", "....../.*F.../.1.2G./......", "move", False),
    ],
)
def test_a_wrong_board_is_laid_to_the_check_that_it_is_about(before, key, shown, check, fatal):
    model = dealt()
    play(model, 1, before)
    made, fault = moves.board_after(model, model.plan(1, key), board(shown), strict=True)
    assert (fault.rule, fault.fatal, made is None) == (check, fatal, fatal)


@pytest.mark.parametrize(
    ("drawing", "doubtful"), [("..../.12./....", False), (".12./..../....", True)]
)
def test_at_an_edge_a_player_in_the_way_may_not_be_the_cause(drawing, doubtful):
    model = dealt(drawing)
    _, fault = moves.board_after(model, model.plan(1, "l"), model.board, strict=False)
    assert (fault.rule, fault.doubtful) == ("sharing", doubtful)


@pytest.mark.parametrize(
    ("shown", "verdict"),
    [
        ("3...../.*F.../.12.G./......", (3, 0)),
        ("1....G/.*F.../....../......", "a different game"),
        (START, "is not on the board"),
        ("2...../.*F.../.12.G./......", "Two players have the number 2"),
        ("....../.*3.../.12.G./......", "dropped on fool's gold"),
        ("3....G/.*F.../.12.../......", "other squares of the board changed"),
    ],
)
def test_a_newcomer_changes_one_empty_square(shown, verdict):
    arrival = seats.newcomer(dealt(), board(shown), 3)
    if isinstance(arrival, tuple):
        arrival = seats.arrival(dealt(), board(shown), *arrival, "join") or arrival
    assert arrival == verdict or verdict in arrival.message


@pytest.mark.parametrize(
    ("shown", "check"),
    [
        ("....../.*F.../..2..G/......", None),
        ("....../.*F.../..2.../......", "dropped-gold"),
        ("....../.*F.../..2..1/......", "quit"),
        ("....../.*..../..2..G/......", "quit"),
    ],
)
def test_a_carrier_who_quits_leaves_the_gold_and_nothing_else(shown, check):
    model = dealt()
    play(model, 1, "llll")
    fault = seats.departure(model, 1, board(shown), "quit")
    assert (fault and fault.rule) == check


def test_exact_counters_want_one_draw_for_a_changed_board_only():
    before = Record(4, 1, b"a")
    assert moves.strict_counters(before, Record(5, 2, b"b"), due=1) is None
    assert "no draws and no notices, but brought 1 draw" in moves.strict_counters(
        before, Record(5, 1, b"a"), due=0
    )


def test_a_picture_marks_the_difference():
    model = dealt("1.*/.G.")
    assert picture.compare(model.layout, model.board, board(".1*/.G.")).split("\n") == [
        "expected    actual",
        "1.*         .1*",
        "^^          ^^",
        ".G.         .G.",
        "row 1, column 1: expected player 1, actual empty floor",
        "row 1, column 2: expected empty floor, actual player 1",
    ]


def test_a_picture_of_a_huge_board_is_cropped_to_the_difference():
    layout = Layout(1000, 1000, bytes(10**6), 0)
    lines = picture.compare(layout, layout.walls, layout.walls[:-1] + bytes([bit(1)])).split("\n")
    assert lines[-2] == "(rows 990-1000, columns 969-1000)"
    assert len(lines) < 20 and max(map(len, lines)) < 76


@pytest.mark.parametrize("name", ["FIELD", "MINE", "CELL", "CLOSET", "ARENA", "YARD"])
def test_no_single_square_cuts_a_checks_map_in_two(name):
    layout = getattr(layouts, name)
    for square in layout.floor():
        walls = layout.walls[:square] + bytes([WALL]) + layout.walls[square + 1 :]
        assert len(list(Layout(layout.rows, layout.cols, walls, 0).regions())) == 1, square


@given(st.integers(1, 6), st.integers(1, 6), st.data())
def test_a_route_exists_within_a_region_and_leads_there(rows, cols, data):
    cells = st.lists(st.sampled_from([0, 0, WALL]), min_size=rows * cols, max_size=rows * cols)
    layout = Layout(rows, cols, bytes([0, *data.draw(cells)[1:]]), 0)
    goal = data.draw(st.sampled_from(layout.floor()))
    keys, square = layout.route(0, [goal]), 0
    assert (keys is not None) == (goal in next(layout.regions()))
    for key in keys or "":
        square = layout.beside(square, key)
        assert not layout.walls[square]
    assert keys is None or square == goal
