"""The game loop, the same for every Map."""

import time
from contextlib import suppress

from goldchase import controls
from goldchase.errors import Refused
from goldchase.presenter import Presenter
from goldchase.render.base import Map
from goldchase.room.names import is_person
from goldchase.room.room import Room
from goldchase.rules import Rule
from goldchase.state import NOBODY, SPECTATOR
from goldchase.terminal import signals


def play(room: Room, map_class: type[Map], bots: int = 0) -> list[str]:
    """Top the room up to so many bots, play until the player quits, and leave the room.

    Returns the lines to print on parting. Signals are held on entry and on return.
    """
    renderer = None
    try:
        presenter = Presenter(room)
        layout = room.setup.layout
        with signals.allowed():
            renderer = map_class(presenter.board, layout.rows, layout.cols, presenter.view)
        if bots:
            _start_bots(room, bots - len(room.state.status.bot_seats), limit=bots)
        parting = []
        with suppress(signals.Quit, EOFError):
            _Loop(room, renderer, presenter).run()
            parting = ["The last player has left."] if presenter.view.watching else []
        if presenter.view.match and presenter.view.round:
            from goldchase import standings

            parting += standings.lines(presenter.view)
        return parting
    except (signals.Quit, EOFError):
        return []
    finally:
        signals.hold()
        room.leave()
        if renderer is not None:
            try:
                with suppress(Exception):  # The Map may be why we are leaving.
                    presenter.show(renderer, controls.PLAYING)
            finally:
                getattr(renderer, "close", lambda: None)()


class _Loop:
    def __init__(self, room: Room, renderer: Map, presenter: Presenter) -> None:
        self._room, self._renderer, self._presenter = room, renderer, presenter
        self._mode = controls.PLAYING
        self._seated, self._person = room.place != SPECTATOR, is_person(room.token)
        self._holds_early_steps = not getattr(renderer, "keeps_pace", False)
        self._unsent: list[Rule] = []

    def run(self) -> None:
        """Take a key, apply its rule, show the result. Returns only for a bot or a spectator."""
        room = self._room
        signals.release()
        while True:
            rule = self._take_key()
            while True:
                signals.hold()
                retry_at = room.play(rule)
                if room.stalled or self._unsent:
                    self._send_late(rule)
                if not self._person and (room.place == NOBODY or not room.state.status.people):
                    return
                if room.place == NOBODY:
                    raise Refused(
                        "this player lost their seat when the room was damaged; join again"
                    )
                signals.release()
                self._presenter.show(self._renderer, self._mode)
                if retry_at is None or not self._holds_early_steps:
                    break
                room.wait((), max(retry_at - time.monotonic(), 0))

    def _send_late(self, rule: Rule | None) -> None:
        """While a stopped player has the lock, steps are dropped, but messages wait for it."""
        room, unsent = self._room, self._unsent
        if room.stalled and rule and self._mode.sent:
            unsent.append(rule)
        while unsent and not room.stalled:
            room.play(unsent[0])
            if not room.stalled:
                del unsent[0]

    def _take_key(self) -> Rule | None:
        key = self._renderer.getKey()
        if isinstance(key, int):
            key = chr(key) if key >= 0 else None  # curses gives -1 when there is no key.
        if not key:
            return None
        if not isinstance(key, str):
            raise Refused(f"the Map's getKey returned {key!r}; return a character or its code")
        if key == controls.ADD_BOT and self._seated:
            _start_bots(self._room, 1)
        self._mode, rule = controls.press(self._mode, key, self._seated)
        return rule


def _start_bots(room: Room, count: int, limit: int = 0) -> None:
    from goldchase.bots import processes  # Most games start sooner without it.

    processes.start(room.setup.name, min(count, room.state.status.seats.count(None)), limit)
