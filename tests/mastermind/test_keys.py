"""What each key does to the games of the curses mode. No terminal is needed for that."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldchase.terminal import keys
from mastermind import Mastermind
from mastermind.game import Kind
from mastermind.rules import Rules, score
from mastermind.screen.app import App
from mastermind.screen.mode import Click, Drag, Spot, Swatch
from mastermind.store import Store
from tests.mastermind.sitting import guessing, page_text, press, row

SOLVE = Kind(source="player")


def click(row, place, right=False):
    return Click(Spot(row, place), right)


def drag(start, end):
    return [Click(start), Drag(start, end)]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("aB36", "ABCF"),
        ("abcd<<f", "ABFD"),
        ("abcd~~", "AB.."),
        ("abcd<<~", "AB.D"),
        ("_>__>^>^_", "ABFA"),
        ("abcdx>e", ".E.."),
        (["a", keys.END, "b", keys.HOME, keys.DELETE], "...B"),
        ("abcd\n", "...."),
        ("abcd\nr>e", "AECD"),
        ("abcd\ne==", "EBC."),
        ("abcd<<< \n", ".b.."),
        ("abcd\n> <eee", "EbEE"),
        ("abcd\n> <eee\n", ".b.."),
        ("abcd\n> <eee~~~", ".b.."),
        ("abcd\n  ", "A..."),
        ("t", "AABC"),
        ([keys.Paste("a b\n34")], "ABCD"),
        ([*"abcd\n", click(0, 2), "f"], "..CF"),
        ([*"abcd\n", click(0, 2, right=True)], "..c."),
        ([click(0, 2)] * 3, "..B."),
        (["a", keys.SHIFT_RIGHT, "b"], "A.B."),
        ("ABCD\nRXTZZ", "ABCD"),
        ("oaob_", "C..."),
        ("ofob^^^^", "A..."),
        ("oaobocodoeof_", "A..."),
        ("abcd<<<< __\n", "c..."),
        ("abcd<<<< e\n", "e..."),
        ("abcd<<<< xz\n", "a..."),
        ("abcd<<<< x" + "bbbb\n", "...."),
        (drag(Swatch("E"), Spot(0, 2)), "..E."),
        ([*drag(Swatch("E"), Spot(0, 2)), "a"], "A.E."),
        ([*"abcd", *drag(Swatch("E"), Spot(0, 1))], "AECD"),
        (drag(Swatch("E"), None), "E..."),
        ([*"abcd\n", *drag(Spot(0, 0), Spot(1, 3))], "...A"),
        ([*"ab<", *drag(Spot(0, 1), Spot(0, 3))], "AB.B"),
        ([*"ab", *drag(Spot(0, 0), None)], ".B.."),
        (drag(Spot(0, 1), Spot(0, 2)), "...."),
    ],
)
def test_editing(events, expected):
    assert row(guessing(events)) == expected


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ("g", "G is not a colour. Use A to F or 1 to 6"),
        ("7", "7 is not a colour"),
        ("\x01", "Ctrl-A is not a colour"),
        ("ab\n", "needs 2 more pegs"),
        ("abcde", "end of the row"),
        ("<", "start of the row"),
        ("r", "no earlier row"),
        ("z", "no hint, copy or clear to undo"),
        ("oz", "Z is not a colour"),
        ("v", "review comes when the game is over"),
        ("uuv", "no guess to review"),
        ("p", "once you finish a daily game"),
        ("md", "run mastermind --daily"),
        ("m1", "the game that you are in"),
        (" ", "no peg here to hold"),
        ([keys.Paste("quit")], "Only the colours A to F"),
        ([click(3, 0)], "not reached that row"),
        ("face\na", "This game is over. You won in 1 guess!"),
    ],
)
def test_refusals_say_why(events, reason):
    mode = guessing(events).mode
    assert reason in mode.note
    assert mode.tone == "bad"


def test_a_hint_takes_away_neither_the_row_nor_the_holds():
    app = guessing([*"faab", keys.HOME, *" \nbct"])
    hint = row(app)
    assert hint[0] != "f" and "Press z" in app.mode.note and "Held pegs return" in app.mode.note
    assert row(press(app, "tz")) == "fBC."
    assert row(press(app, "t\n")) == "f..."
    assert app.board().turns[-1].guess == hint


def test_a_copied_row_takes_away_no_hold():
    assert row(guessing("abcd\nf< r\n\n")) == "f..."


def test_a_second_enter_leaves_the_result_on_the_screen():
    app = guessing("face\n\n\n")
    assert (app.board().revealed, app.page, app.mode.tone) == ("FACE", None, "good")
    assert app.mode.note.startswith("You won in 1 guess!")
    solved = press(App(SOLVE, Store(None)), "bbbb\n\n")
    assert solved.mode.note.startswith("I found AABC")


def test_repeating_a_guess_asks_first():
    app = guessing("aabb\nabcd\naabb\n")
    assert (len(app.board().turns), row(app)) == (2, "AABB")
    assert "That was guess 1" in app.mode.note
    assert len(press(app, "<\n").board().turns) == 2
    assert len(press(app, "\n").board().turns) == 3


def test_a_series_keeps_a_tally():
    app = guessing("abcd\nface\n", Kind(limit=2))
    assert app.mode.note == "You won in 2 guesses! Press v for a review. Play again? (y/n)"
    press(app, "Yaaaa\nbbbb\n")
    assert f"The code was {Mastermind(seed=1).code}." in app.mode.note
    assert press(app, "yuu").board().tally == "You won 1 of 3, average 2.0"
    assert press(app, "N").quitting


def test_giving_up_and_quitting_an_unsaved_game_need_two_presses_running():
    assert not guessing("uau").board().over
    assert not guessing(["u", keys.ESCAPE, "u"]).board().over
    assert guessing("UU").board().revealed == "FACE"
    assert not guessing("abcd\nqaq").quitting
    assert all(guessing(events).quitting for events in ["q", "abcd\nqq", "abcd\nQ"])


def test_counts_and_hints():
    app = guessing("aaaa\n")
    assert app.board().counts == [6**4, 4 * 5**3]
    while not app.board().over:
        press(app, "tt\n")
    assert f"and {len(app.board().turns) - 1} hints!" in app.mode.note
    assert app.board().tally.startswith("With hints: won 1 of 1")


def test_a_hidden_count_is_not_given_away_by_a_hint():
    app = guessing("kaabc\nt")
    assert (app.board().counts, app.mode.note) == (None, "Hint: ADAE.")
    assert press(app, "k").board().counts == [1296, 230]


def test_colours_are_crossed_out_by_key_and_by_mouse():
    app = guessing([*"oao2", Click(Swatch("C"), right=True), "o", Click(Swatch("D")), *"oa"])
    assert (app.board().crossed, row(app)) == ({"B", "C", "D"}, "....")
    assert row(press(app, "b")) == "B..."
    assert not press(app, "uuy").board().crossed


def test_the_menu_changes_the_size_and_keeps_the_game_that_was_left():
    app = guessing("aabc\nfm")
    assert "3  Super           5 pegs, A to H, 12 guesses" in page_text(app)
    assert press(app, "3").board().kind == Kind(Rules(5, 8), 12)
    assert press(app, "mhm4").board().kind == Kind(Rules(4, 10, False), 10, hard=True)
    assert row(press(app, "mhm1")) == "F..."
    assert "You won in 2" in press(app, "ace\n").mode.note


def test_a_key_that_closes_a_page_does_nothing_else_until_the_game_is_over():
    app = guessing("?a?q")
    assert (row(app), app.page, app.quitting) == ("....", None, False)
    assert press(app, "face\nvs").page.title == "Statistics"
    assert press(app, "s").page is None
    assert not press(app, "vy").board().turns


def test_a_friend_sets_a_code_that_is_never_shown():
    app = guessing("mf")
    for key in "debx^debb":
        board = press(app, key).board()
        assert set(board.entry) <= {"", "?"} and not board.revealed
    assert "friend has set the code" in press(app, "\n").mode.note
    assert row(app) == "...."
    assert "no hint, copy or clear" in press(app, "z").mode.note
    assert "You won in 1" in press(app, "debb\n").mode.note
    assert "look away" in press(app, "y").mode.note
    assert "4 pegs, A to F, 10 guesses, set by a friend" in page_text(press(app, "s"))


def test_a_friends_code_obeys_the_rules():
    app = guessing("m4mfaabc\n")
    assert "repeats a colour" in app.mode.note
    assert "friend has set" in press(app, "jabc\n").mode.note


def test_only_a_last_guess_has_to_be_able_to_win():
    def could_win(guess):
        return score("AABC", guess).reply == "2b,0w"

    for limit in (2, 3):
        hinted = guessing("aabc\nt", Kind(limit=limit), "AADD")
        solving = press(App(SOLVE._replace(limit=limit), Store(None)), "bb\n")
        assert row(hinted) == row(solving)
        assert could_win(row(solving)) == (limit == 2)


def test_too_many_codes_is_said_at_once_and_the_game_still_plays():
    app = guessing("", Kind(Rules(9)), "A" * 9)
    assert "no hints and no count" in app.mode.note
    assert "no hints and no count" in press(app, "t").mode.note
    assert "too many codes for me" in press(app, "mc").mode.note
    assert "You won in 1 guess" in press(app, "a" * 9 + "\n").mode.note
    assert not press(app, "y").board().over


def test_correcting_a_reply():
    app = press(App(SOLVE, Store(None)), "0\n0\n")
    assert (app.board().suspects, app.board().row) == ([0, 1], 1)
    board = press(app, "^bbWW~\n").board()
    assert ([turn.reply for turn in board.turns], board.suspects) == (["2b,1w", "0b,0w"], ())
    while not app.board().over:
        press(app, score(row(app), "CABB").reply + "\n")
    assert app.board().revealed == "CABB"
    assert press(app, "y").board().tally.startswith("I won 1 of 1")


NAMED = [keys.HOME, keys.END, keys.DELETE, keys.TAB, keys.ESCAPE, "mf", "mc", "mh", "ma", "md"]
spots = st.builds(Spot, st.integers(0, 2), st.none() | st.integers(0, 1))
targets = spots | st.builds(Swatch, st.sampled_from("ABC"))
gestures = st.lists(
    st.one_of(
        st.sampled_from([*"aabbc120w\n\n\n\n\n<>^_~ xr=tuuyzokvps?", *NAMED]).map(
            lambda key: list(key) if key.startswith("m") else [key]
        ),
        st.tuples(st.characters(exclude_characters="m")),
        st.tuples(st.builds(Click, targets, st.booleans())),
        st.builds(drag, targets, st.none() | spots),
        st.tuples(st.builds(keys.Paste, st.text("ab1 q", max_size=4))),
    ),
    min_size=15,
    max_size=60,
)


@settings(max_examples=100)
@given(st.sampled_from(["random", "player"]), st.sampled_from([None, "CA"]), gestures)
def test_any_events_leave_a_sound_game_and_no_key_is_silently_refused(source, code, gestures):
    app = App(Kind(Rules(2, 3), 3, source=source), Store(None), code, 1)
    for event in (event for gesture in gestures for event in gesture):
        before = copy.deepcopy(app.board()), app.page
        board = press(app, [event]).board()
        if app.quitting:  # The real loop ends here.
            break
        idle = event in (keys.HOME, keys.END, "r", "z", "^", "_")
        if isinstance(event, str) and not idle and (board, app.page) == before:
            assert app.mode.note, event
        assert 0 <= board.cursor <= board.kind.rules.length
        assert 0 <= board.row <= len(board.turns) <= board.kind.limit
        assert not board.counts or len(board.counts) == len(board.turns) + 1
        assert all(board.entry[place] for place in board.held)
        assert not app.page or page_text(app, 20)
