"""Reads events, hands them to the app, and has it drawn."""

from contextlib import suppress

from goldchase.terminal import keys, signals
from goldchase.terminal.screen import Terminal
from mastermind.screen import warm_up
from mastermind.screen.app import App
from mastermind.screen.mode import Click, Drag, Spot, Swatch
from mastermind.screen.painter import Painter
from mastermind.screen.viewer import Viewer

_SCROLLING = (keys.PAGE_UP, keys.PAGE_DOWN, keys.WHEEL_UP, keys.WHEEL_DOWN)
_NO_MORE_ROWS = "There are no more rows that way."
_REDRAW = "\f"


def play(app: App) -> None:
    """Play until the user quits or the terminal goes, and leave the game saved."""
    try:
        with suppress(signals.Quit), Terminal(mouse=True) as terminal:
            _Loop(terminal, app).run()
    finally:
        app.close()


class _Loop:
    def __init__(self, terminal: Terminal, app: App) -> None:
        self._terminal = terminal
        self._app = app
        self._painter = Painter(terminal, app)
        self._viewer: Viewer | None = None
        self._picked_up: tuple[keys.Click, Spot | Swatch] | None = None
        """Where the left button went down, and on what."""

    def run(self) -> None:
        app, warmed = self._app, None
        while not app.quitting:
            if not self._terminal.typed:
                self._draw()
            if app.mode.kind.rules != warmed:
                warm_up.start(warmed := app.mode.kind.rules)
            event = self._terminal.read(None if app.page else app.mode.pause)
            signals.hold()  # So that no move is left half made, or half saved.
            self._take(event)
            signals.release()
            if self._viewer is None or self._viewer.page is not app.page:
                self._viewer = app.page and Viewer(self._terminal, app.page)

    def _draw(self) -> None:
        self._terminal.window.erase()
        (self._viewer or self._painter).draw()
        self._terminal.flush()

    def _take(self, event: keys.Event | None) -> None:
        app = self._app
        if event is None:
            if app.mode.pause is not None and not app.page:
                app.mode.step()
        elif event == _REDRAW:
            self._terminal.window.clearok(True)
        elif event == keys.RESIZE:
            pass
        elif isinstance(event, keys.Release):
            self._release(event)
        elif self._viewer:
            if key := self._viewer.take(event):
                app.handle(key)
        elif isinstance(event, keys.Click):
            self._click(event)
        elif isinstance(event, str) and event in _SCROLLING:
            self._scroll(event)
        else:
            self._picked_up = None
            app.handle(event)
            self._painter.follow()

    def _click(self, click: keys.Click) -> None:
        self._draw()  # A click refers to the picture, which keys typed ahead may have aged.
        target, self._picked_up = self._painter.target(click.row, click.col), None
        if target is None:
            self._refuse("There is nothing to click there.")
        elif isinstance(target, str):
            self._app.handle(target)
        else:
            self._picked_up = None if click.right else (click, target)
            self._app.handle(Click(target, click.right))
        self._painter.follow()

    def _release(self, release: keys.Release) -> None:
        if not self._picked_up:
            return
        (click, start), self._picked_up = self._picked_up, None
        if (click.row, click.col) != release:  # Else the click alone may have scrolled the board.
            self._draw()
            end = self._painter.target(release.row, release.col)
            if end != start:
                self._app.handle(Drag(start, end if isinstance(end, Spot) else None))

    def _scroll(self, key: str) -> None:
        self._draw()
        if not self._painter.scroll(key):
            self._refuse(_NO_MORE_ROWS)
        elif self._app.mode.note.startswith(_NO_MORE_ROWS):
            self._app.mode.clear_note()

    def _refuse(self, reason: str) -> None:
        self._app.mode.begin_event()
        self._app.mode.refuse(reason)
