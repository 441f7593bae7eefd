"""The daily game."""

from collections import Counter
from datetime import date, timedelta

import pytest

from mastermind import daily
from mastermind.screen.app import App
from mastermind.store import Store
from mastermind.store.contents import Saved
from tests.mastermind.command import run
from tests.mastermind.sitting import miss, page_text, press, win

HARD = daily.KIND._replace(hard=True)


@pytest.mark.parametrize(
    ("day", "code"), [("2027-01-01", "EADE"), ("2027-01-02", "EDFB"), ("2040-02-29", "FADF")]
)
def test_the_code_of_a_date_never_changes(day, code):
    assert daily.game_of(date.fromisoformat(day)).code == code
    assert daily.game_of(date.fromisoformat(day), hard=True).code == code


def test_the_codes_are_spread_evenly():
    codes = [daily.game_of(date(2027, 1, 1) + timedelta(days)).code for days in range(3000)]
    counts = Counter(peg for code in codes for peg in enumerate(code))
    assert len(counts) == 24 and min(counts.values()) > 420
    assert len(set(codes)) > 1100


def test_it_is_played_once_a_day(sit, today):
    today("2027-01-01")
    win(sit("", daily.KIND), 2)
    for kind, events in [(daily.KIND, ""), (HARD, "aaaa\n"), (daily.KIND, "ymd")]:
        app = sit(events, kind)
        assert "You won in 2 guesses!" in app.mode.note and app.finished_daily.day.day == 1
    assert app.board().tally == "You won 1 of 1, average 2.0"
    today("2027-01-02")
    assert not sit("uu", daily.KIND).board().turns
    assert "You gave up" in sit("", daily.KIND).mode.note
    today("2027-01-01")
    app = sit("", daily.KIND)
    assert "You have played the daily game for 2027-01-01" in app.mode.note
    assert app.board().kind.source == "random"


def test_it_is_mentioned_until_it_has_been_played(sit):
    assert "press m and then d" in sit().mode.note
    sit("mduu")
    assert "daily" not in sit().mode.note


def test_it_can_be_chosen_from_any_way_of_playing(sit):
    for keys, source in [("mf", "friend"), ("mc", "player"), ("mdtm3", "random")]:
        app = sit(keys)
        assert app.board().kind.source == source
        assert press(app, "md").board().kind == daily.KIND


def test_the_first_result_of_a_day_stands(sit):
    late = Store.of_user()
    game = win(sit("", daily.KIND), 2).mode.game
    app = App(daily.KIND, late)
    assert "You won in 2" in app.mode.note
    late.save(Saved(1, daily.game_of(game.day).after_guess(game.code), daily.KIND))
    assert late.contents.dailies[game.day].result == 2
    app.close()


def test_leaving_it_or_changing_its_rules_takes_back_no_guess(sit, today):
    today("2027-01-01")
    assert sit("mh", daily.KIND).board().kind == HARD
    assert "cannot be changed" in sit("aaaa\nmh", daily.KIND).mode.note
    assert not sit().board().turns
    board = sit("", HARD).board()
    assert (len(board.turns), board.kind) == (1, daily.KIND)


def test_yesterdays_game_can_be_finished_but_is_not_todays(sit, today):
    today("2027-01-01")
    sit("aaaa\n", daily.KIND)
    today("2027-01-02")
    win(sit("", daily.KIND))
    app = sit()
    assert "Welcome back to the daily game for 2027-01-01" in app.mode.note
    assert win(app).board().tally == "You won 2 of 2, average 1.5, streak 2"
    assert "You won in 1 guess" in sit("", daily.KIND).mode.note


def test_a_new_day_can_be_chosen_without_quitting(sit, today):
    today("2027-01-01")
    app = sit("aaaa\n", daily.KIND)
    today("2027-01-02")
    assert "daily game for 2027-01-02" in press(app, "md").mode.note


def test_a_missed_day_ends_the_streak(sit, today):
    for day, kind in [(1, daily.KIND), (2, HARD), (3, daily.KIND), (5, daily.KIND)]:
        today(f"2027-01-0{day}")
        win(sit("", kind))
    for day, streak in [(5, 1), (6, 1), (7, 0)]:
        today(f"2027-01-0{day}")
        assert f"Won 4 of 4 (100%). Average 1.00 guesses. Streak {streak}, best 3." in page_text(
            sit("s")
        )


def test_the_result_shows_no_guess_and_no_reply_to_a_hint():
    game = daily.game_of(date(2027, 1, 1), hard=True)._replace(code="FACE")
    game = game.after_guess("BBBB").after_hint().after_guess("FDAC").after_guess("FACE")
    assert daily.result_to_paste(game, unicode=False) == [
        "Mastermind 2027-01-01 3/10 hard",
        "....",
        "(hint)",
        "XXXX",
    ]
    lost = daily.game_of(date(2027, 1, 1))._replace(code="FACE").after_guess("FDAC")
    pegs = "\N{MEDIUM BLACK CIRCLE}" + 2 * "\N{MEDIUM WHITE CIRCLE}" + "\N{HEAVY MINUS SIGN}"
    assert daily.result_to_paste(lost.after_giving_up(), unicode=True) == [
        "Mastermind 2027-01-01 X/10",
        pegs,
    ]


def test_by_lines_it_only_prints_the_result(sit):
    app = sit("", daily.KIND)
    press(app, miss(app))
    status, out, err = run("--daily", "AAAA" * 10)
    assert (status, out) == (1, "") and "full screen" in err
    heading = f"Mastermind {date.today()} 2/10"
    assert heading in page_text(press(win(app), "p"))
    status, out, _ = run("--daily")
    assert (status, out.splitlines()[0], out.count("\n")) == (0, heading, 3)


@pytest.mark.parametrize(
    "extra", ["5", "4 99", "--colours 7", "--seed 0", "--code FACE", "--solve"]
)
def test_it_takes_nothing_that_would_make_it_another_game(extra):
    status, _, err = run(f"--daily {extra}")
    assert status == 2 and "--daily" in err
