"""Hard mode, in each way of playing."""

from random import Random

import pytest

from mastermind.game import Game, Kind
from mastermind.rules import Rules, score
from mastermind.solver import best_guess
from tests.mastermind.brute_force import all_codes, fitting, total_guesses
from tests.mastermind.command import run
from tests.mastermind.sitting import guessing, page_text, press, row

HARD = Kind(hard=True)
BREAKS_2 = "that breaks reply 2. If it were the code, guess 2 would have got 4b,0w, not 1b,2w."


def test_a_guess_is_taken_if_and_only_if_it_could_be_the_code():
    kind, random = Kind(Rules(3, 4), hard=True), Random(1)
    for code in all_codes(*kind.rules)[::7]:
        game = Game(kind, code)
        while not game.over:
            possible = fitting(all_codes(*kind.rules), game.turns)
            for guess in set(all_codes(*kind.rules)) - set(possible):
                with pytest.raises(ValueError, match="breaks reply"):
                    game.after_guess(guess)
            game = random.choice([game.after_guess(guess) for guess in possible])


def test_a_refused_guess_names_the_reply_and_costs_nothing():
    app = guessing("bbbb\nfdac\nfdac\n\n", HARD)
    assert BREAKS_2 in app.mode.note
    assert (len(app.board().turns), row(app)) == (2, "FDAC")
    assert "breaks reply 1" in press(app, "xfbac\n").mode.note


def test_by_lines_a_refusal_stays_out_of_the_transcript():
    status, out, err = run("--hard --code FACE", "BBBB FDAC FDAC FACE")
    assert (status, out) == run("--code FACE", "BBBB FDAC FACE")[:2]
    assert err == f"Hard mode: {BREAKS_2}\n"


@pytest.mark.parametrize(("colours", "total"), [(5, 2476), (6, 5660)])
def test_the_solver_takes_the_least_number_of_guesses(colours, total):
    def strategy(history):
        guess = best_guess(history, colours=colours, hard=True)
        assert fitting([guess], history)
        return guess

    assert total_guesses(strategy, all_codes(4, colours)) == total


@pytest.mark.parametrize("rules", [Rules(), Rules(5, 8), Rules(4, 10, False), Rules(6)], ids=str)
def test_hints_are_always_taken(rules):
    code = rules.random_code(Random(2))
    app = guessing("a" * rules.length + "\n", Kind(rules, 12, hard=True), code)
    while not app.board().over:
        assert "cannot be the code" not in press(app, "t").mode.note
        assert "breaks" not in press(app, "\n").mode.note
    assert app.board().turns[-1].won


def test_the_computer_obeys_it_too():
    def could_all_win(options):
        lines = run(f"--solve --code AADD {options}")[1].splitlines()[:-1]
        turns = [score(line.split()[2], "AADD") for line in lines]
        return all(fitting([turn.guess], turns[:row]) for row, turn in enumerate(turns))

    assert could_all_win("--hard") and not could_all_win("")


def test_the_review_names_no_guess_that_it_would_refuse():
    app = guessing("aabc\naadd\nv", HARD, "AADD")
    assert app.page and best_guess([("AABC", 2, 0)]) not in page_text(app)
    assert f"needs {5660 / 1296:.2f} guesses" in page_text(app)
