"""Reads events, hands them to a game, and has it drawn."""

import threading
from contextlib import suppress

from goldchase.terminal import keys, signals
from goldchase.terminal.screen import Terminal
from mastermind.rules import Rules
from mastermind.screen import help
from mastermind.screen.game import HELP, Game
from mastermind.screen.guessing import Guessing
from mastermind.screen.painter import Painter

_SCROLLING = (keys.PAGE_UP, keys.PAGE_DOWN, keys.WHEEL_UP, keys.WHEEL_DOWN)
_NO_MORE_ROWS = "There are no more rows that way."
_REDRAW = "\f"


def play(rules: Rules, limit: int, code: str | None, seed: int | None, *, solve: bool) -> None:
    """Play until the user quits."""
    game: Game
    if solve:
        from mastermind.screen.replying import Replying

        game = Replying(rules, limit, code)
    else:
        game = Guessing(rules, limit, code, seed)
    with suppress(signals.Quit), Terminal(mouse=True) as terminal:
        painter = Painter(terminal, game)
        _draw(terminal, painter)
        if rules.solvable:
            threading.Thread(target=_warm_up, args=[rules]).start()
        while not game.quitting:
            _take_event(terminal, painter, game)
            if not terminal.typed:
                _draw(terminal, painter)


def _warm_up(rules: Rules) -> None:
    """Load the solver while the player thinks about a first guess."""
    with suppress(ImportError):  # It is reported once the game needs the solver.
        from mastermind.solver import Position

        Position.of(rules)


def _draw(terminal: Terminal, painter: Painter) -> None:
    terminal.window.erase()
    painter.draw()
    terminal.flush()


def _take_event(terminal: Terminal, painter: Painter, game: Game) -> None:
    event = terminal.read(game.pause)
    if isinstance(event, keys.Release):
        return
    if isinstance(event, keys.Click) or event in _SCROLLING:
        _draw(
            terminal, painter
        )  # These refer to the picture, which keys typed ahead may have aged.
    action = painter.target(event) if isinstance(event, keys.Click) else event
    if event is None:
        if game.pause:
            game.step()
    elif action is None:
        game.refuse("There is nothing to click there.")
    elif action == HELP.key:
        help.show(terminal, game)
    elif action == _REDRAW:
        terminal.window.clearok(True)
    elif isinstance(action, str) and action in _SCROLLING:
        if not painter.scroll(action):
            game.refuse(_NO_MORE_ROWS)
        elif game.note.startswith(_NO_MORE_ROWS):
            game.clear_note()
    elif action != keys.RESIZE:
        game.handle(action)
        painter.follow()
