"""Plays the full-screen game without a terminal."""

from pathlib import Path

from goldchase.terminal import keys
from mastermind.game import Kind
from mastermind.pages.page import Glyphs
from mastermind.screen.app import App
from mastermind.store import Store, data_folder

CLASSIC = Kind()
SHORT = {"<": keys.LEFT, ">": keys.RIGHT, "^": keys.UP, "_": keys.DOWN, "~": keys.BACKSPACE}


def press(app, events):
    for event in events:
        app.handle(SHORT.get(event, event))
    return app


def guessing(events, kind=CLASSIC, code="FACE"):
    """A sitting that stores nothing."""
    return press(App(kind, Store(None), code, seed=1), events)


def row(app):
    """The row being edited, held pegs in lower case."""
    board = app.board()
    pegs = enumerate(board.entry)
    return "".join(peg.lower() if place in board.held else peg or "." for place, peg in pegs)


def page_text(app, width=78):
    return "\n".join(map(str, app.page.lines(width, Glyphs.of(unicode=True, coloured=True))))


def miss(app):
    """The keys for a guess that is wrong, and new."""
    board = app.board()
    taken = {app.mode.game.code, *(turn.guess for turn in board.turns)}
    guesses = (letter * board.kind.rules.length for letter in board.kind.rules.letters)
    return next(guess for guess in guesses if guess not in taken) + "\n"


def win(app, guesses=1):
    for _ in range(guesses - 1):
        press(app, miss(app))
    return press(app, "x" + app.mode.game.code + "\n")


def store_file():
    return Path(data_folder(), "games.json")
