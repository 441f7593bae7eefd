"""Mastermind's store and its dragging, in a real Windows console."""

from datetime import date

from mastermind import daily
from tests.mastermind.command import MASTERMIND
from tests.systems.console import Console


def test_a_killed_daily_game_comes_back_and_can_be_reviewed_and_shared():
    code = daily.game_of(date.today()).code
    with Console([*MASTERMIND, "--daily"]) as game:
        game.expect("? help")
        game.send("bbbb\r" if code == "AAAA" else "aaaa\r")
        game.expect("in the right place")
        game.ask("kill")
    with Console([*MASTERMIND, "--daily"]) as game:
        game.expect("Welcome back")
        game.send(f"{code}\rv")
        game.expect("The solver needs 4.34")
        game.send("p")
        game.expect(f"Mastermind {date.today()} 2/10")
        game.send("wq")
        assert game.wait() == (0, True)
        assert f"Mastermind {date.today()} 2/10" in game.text


def test_a_dragged_colour_lands_where_it_is_dropped():
    with Console(MASTERMIND) as game:
        row, col = game.expect("E   F")
        top, left = game.expect("[·]")
        game.mouse(row, col, 1)
        game.mouse(top, left + 9, 0)
        game.expect("[·]  ·   E   ·")
