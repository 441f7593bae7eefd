"""What each key does to the games of the curses mode. No terminal is needed for that."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldchase.terminal import keys
from mastermind import Mastermind
from mastermind.rules import Rules, score
from mastermind.screen.game import Spot
from mastermind.screen.guessing import Guessing
from mastermind.screen.replying import Replying

SHORT = {"<": keys.LEFT, ">": keys.RIGHT, "^": keys.UP, "v": keys.DOWN, "~": keys.BACKSPACE}


def press(game, events):
    for event in events:
        game.handle(SHORT.get(event, event))
    return game


def guessing(events, limit=10):
    return press(Guessing(Rules(), limit, "FACE", 1), events)


def row(game):
    """The row being edited, held pegs in lower case."""
    pegs = enumerate(game.entry)
    return "".join(peg.lower() if place in game.held else peg or "." for place, peg in pegs)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("aB36", "ABCF"),
        ("abcd<<f", "ABFD"),
        ("abcd~~", "AB.."),
        ("abcd<<~", "AB.D"),
        ("v>vv>^>^v", "ABFA"),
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
        ([*"abcd\n", Spot(0, 2), "f"], "..CF"),
        ([*"abcd\n", Spot(0, 2, right=True)], "..c."),
        ([Spot(0, 2), Spot(0, 2), Spot(0, 2)], "..B."),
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
        (" ", "no peg here to hold"),
        ([keys.Paste("quit")], "Only the colours A to F"),
        ([Spot(3, 0)], "not reached that row"),
        ("face\na", "This game is over. You won in 1 guess!"),
    ],
)
def test_refusals_say_why(events, reason):
    game = guessing(events)
    assert reason in game.note
    assert game.tone == "bad"


def test_a_series_keeps_a_tally():
    game = guessing("abcd\nface\n", limit=2)
    assert (game.note, game.revealed) == ("You won in 2 guesses! Play again? (y/n)", "FACE")
    press(game, "yaaaa\nbbbb\n")
    assert f"The code was {Mastermind(seed=1).code}." in game.note
    assert press(game, "\nuu").tally == "You won 1 of 3, average 2.0"
    assert press(game, "n").quitting


def test_giving_up_and_quitting_need_two_presses_running():
    assert not guessing("uau").over
    assert guessing("uu").revealed == "FACE"
    assert not guessing("abcd\nqaq").quitting
    assert all(guessing(events).quitting for events in ["q", "abcd\nqq", "abcd\nQ"])


def test_counts_and_hints():
    game = guessing("aaaa\n")
    assert game.counts == [4 * 5**3]
    while not game.over:
        press(game, "tt\n")
    assert f"and {len(game.turns) - 1} hints!" in game.note


def test_only_a_last_guess_has_to_be_able_to_win():
    def could_win(guess):
        return score("AABC", guess).reply == "2b,0w"

    for limit in (2, 3):
        hinted = press(Guessing(Rules(), limit, "AADD", None), "aabc\nt")
        solving = press(Replying(Rules(), limit, None), "bb\n")
        assert hinted.entry == list(solving.entry)
        assert could_win(solving.entry) == (limit == 2)


def test_too_many_codes_is_said_at_once_and_the_game_still_plays():
    game = Guessing(Rules(9), 10, "A" * 9, None)
    assert "no hints and no count" in game.note
    assert "no hints and no count" in press(game, "t").note
    assert "You won in 1 guess" in press(game, "a" * 9 + "\n").note


def test_correcting_a_reply():
    game = press(Replying(Rules(), 10, None), "0\n0\n")
    assert (game.suspects, game.row) == ([0, 1], 1)
    press(game, "^bbww~\n")
    assert ([turn.reply for turn in game.turns], game.suspects) == (["2b,1w", "0b,0w"], [])
    while not game.over:
        press(game, score(game.entry, "CABB").reply + "\n")
    assert game.revealed == "CABB"


NAMED = [keys.HOME, keys.END, keys.DELETE, keys.TAB, keys.ESCAPE]
events = st.lists(
    st.one_of(
        st.sampled_from([*"aabbc120w\n\n\n\n\n<>^v~ xr=tuuyz", *NAMED]),
        st.characters(),
        st.builds(Spot, st.integers(0, 2), st.none() | st.integers(0, 1), st.booleans()),
        st.builds(keys.Paste, st.text("ab1 q", max_size=4)),
    ),
    min_size=15,
    max_size=60,
)


@settings(max_examples=120)
@given(st.sampled_from(["guess", "reply", "watch"]), events)
def test_any_events_leave_a_sound_game_and_no_key_is_silently_refused(kind, events):
    rules = Rules(2, 3)
    code = "CA" if kind == "watch" else None
    game = Guessing(rules, 3, None, 1) if kind == "guess" else Replying(rules, 3, code)

    def state():
        return copy.deepcopy([game.turns, game.entry, game.cursor, game.held, game.quitting])

    for event in events:
        before = state()
        press(game, [event])
        if game.quitting:  # The real loop ends here.
            break
        if isinstance(event, str) and event not in (keys.HOME, keys.END, "r") and state() == before:
            assert game.note, event
        assert 0 <= game.cursor <= rules.length
        assert 0 <= game.row <= len(game.turns) == len(game.counts) <= 3
        assert game.over or all(game.entry[place] for place in game.held)
