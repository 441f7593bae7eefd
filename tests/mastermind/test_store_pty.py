"""The store, through the command on a real POSIX terminal."""

import json
import signal
from datetime import date

import pytest

from mastermind import daily
from tests.mastermind.sitting import store_file
from tests.mastermind.test_screen_pty import play

ENDINGS = {
    "q": lambda game: game.send("q"),
    "Ctrl-C": lambda game: game.send("\x03"),
    "a closed terminal": lambda game: game.hang_up(),
    "SIGKILL": lambda game: game.process.send_signal(signal.SIGKILL),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_game_comes_back(ending):
    with play("--no-repeats") as game:
        game.send("aabb\rfe")
        game.expect("2  F   E  [")
        first = game.lines[4]
        ENDINGS[ending](game)
        assert game.process.wait(20) == (-signal.SIGKILL if ending == "SIGKILL" else 0)
    with play("--no-repeats", "Welcome back") as game:
        game.expect(first.strip())
        assert ("2  F   E  [" in game.text) == (ending != "SIGKILL")
        [saved] = json.loads(store_file().read_bytes())["unfinished"]
        game.send(f"x{saved['game']['code']}\rs")
        game.expect("Won 1 of 1 (100%). Average 2.00 guesses.")


@pytest.mark.parametrize("arguments", ["--code FACE", "--seed 0"])
def test_a_game_with_a_known_code_stores_nothing(arguments, data_folder):
    with play(arguments) as game:
        game.send("kaaaa\ruuyts")
        game.expect("not stored")
        game.send("wQ")
        assert game.wait() == 0
    assert not data_folder.exists()


def test_the_daily_result_is_left_in_the_terminal():
    with play("--daily") as game:
        game.send(f"{daily.game_of(date.today()).code}\r")
        game.expect("Press p to share")
        game.send("q")
        assert game.wait() == 0
        result = f"Mastermind {date.today()} 1/10\r\n" + "\N{MEDIUM BLACK CIRCLE}" * 4 + "\r\n"
        assert game.output.endswith(result.encode())


def test_a_problem_with_the_store_is_said_again_after_the_game(data_folder):
    data_folder.write_text("A file is in the way of the folder.")
    with play("") as game:
        game.send("uuq")
        assert game.wait() == 0
        assert b"mastermind: Games are not being saved" in game.output
