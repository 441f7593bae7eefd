"""The game loop, the same for every Map."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from goldchase import controls
from goldchase.board import FOOL, GOLD, NOWHERE
from goldchase.errors import Refused
from goldchase.render.base import Map, Message, Player, View
from goldchase.room.names import is_person
from goldchase.room.room import Room
from goldchase.state import GALLERY, NOBODY, Notice
from goldchase.terminal import signals

STALLED = "Waiting for a stopped player. You can still quit with Q."

_AS_IT_IS = bytes(range(256))
_ALL_GOLD_ALIKE = bytes(bits & ~GOLD | FOOL if bits & GOLD else bits for bits in range(256))
_RETRY_SECONDS = 0.05


def play(room: Room, map_class: type[Map], on_start: Callable[[], None] = lambda: None) -> str:
    """Play until the player quits, and leave the room. Returns any parting words.

    Signals are held on entry and on return.
    """
    renderer = None
    try:
        mirror = Mirror(room)
        with signals.allowed():
            layout = room.setup.layout
            renderer = map_class(mirror.board, layout.rows, layout.cols, mirror.view)
        on_start()
        return _loop(room, renderer, mirror)
    except (signals.Quit, EOFError):
        return ""
    finally:
        signals.hold()
        room.leave()
        if renderer is not None:
            try:
                with suppress(Exception):  # The Map may be why we are leaving.
                    mirror.show(renderer, controls.PLAYING)
            finally:
                getattr(renderer, "close", lambda: None)()


def _loop(room: Room, renderer: Map, mirror: "Mirror") -> str:
    mode, seated, guest = controls.PLAYING, room.place != GALLERY, not is_person(room.token)
    signals.release()
    while True:
        key = renderer.getKey()
        rule = None
        if key is not None and key != "":
            mode, rule = controls.press(mode, chr(key) if isinstance(key, int) else key, seated)
        signals.hold()
        room.play(rule)
        if guest and (room.place == NOBODY or not room.state.company.has_person):
            return "" if seated else "The last player has left."
        if room.place == NOBODY:
            raise Refused("this player's seat was lost when the room was damaged; join again")
        signals.release()
        mirror.show(renderer, mode)


class Mirror:
    """Passes on to a Map what the room knows and its player may see."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._disguise = _AS_IT_IS if is_person(room.token) else _ALL_GOLD_ALIKE
        self._drawn = room.board.translate(self._disguise)
        self.board = memoryview(self._drawn).toreadonly()
        self.view = View()
        self._facts = vars(self.view)
        self._facts.update(
            room=room.setup.name,
            steal=room.setup.steal,
            has_gold=room.setup.layout.gold > 0,
            exits=tuple(room.setup.layout.exits),
            watching=room.place == GALLERY,
            number=None if room.place == GALLERY else room.place + 1,
            squares=room.state.squares,
            wait=self._wait,
            objects=(*room.site.objects, *room.bells.objects),
            report_locks=lambda spy: setattr(room, "spy", spy),
        )
        self._described: object = None
        self._describe(controls.PLAYING)
        room.touched = []

    def show(self, renderer: Map, mode: controls.Mode) -> None:
        """Draw once if the board is not the one last drawn, and post the notices that are due."""
        room, was_stalled = self._room, self.view.stalled
        self._describe(mode)
        self._facts["squares"] = room.state.squares
        changed = self._facts["changed"] = self._copy_changes()
        if changed != []:
            renderer.drawMap()
        if room.stalled and not was_stalled:
            renderer.postNotice(STALLED)
        while room.inbox:
            renderer.postNotice(_wording(room.inbox.pop(0)))

    def _copy_changes(self) -> list[int] | None:
        room, drawn, disguise = self._room, self._drawn, self._disguise
        touched, room.touched = room.touched, []
        if touched is None:
            board = room.board.translate(disguise)
            if board == drawn:
                return []
            drawn[:] = board
            return None
        changed = []
        for square in touched:
            bits = disguise[room.board[square]]
            if bits != drawn[square]:
                drawn[square] = bits
                changed.append(square)
        return changed

    def _describe(self, mode: controls.Mode) -> None:
        room, state = self._room, self._room.state
        subject = state[1:], mode, room.stalled
        if subject == self._described:
            return
        self._described = subject
        known = state.carrier != NOBODY and (room.setup.steal or state.carrier == room.place)
        self._facts.update(
            stamp=self.view.stamp + 1,
            roster=tuple(
                Player(index + 1, seat.name, seat.bot, seat.wins)
                for index, seat in enumerate(state.company.seats)
                if seat
            ),
            round=state.round,
            gold_left=state.fools + (state.gold != NOWHERE),
            carrier=state.carrier + 1 if known else None,
            winner=None if state.winner == NOBODY else state.winner + 1,
            stalled=room.stalled,
            mode=mode,
        )

    def _wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        if self._room.stalled:  # Nobody rings to say that the lock is free again.
            timeout = _RETRY_SECONDS if timeout is None else min(timeout, _RETRY_SECONDS)
        return self._room.bells.wait(sources, timeout)


def _wording(notice: Notice) -> str:
    if notice.speaker == NOBODY:
        return notice.text
    message = Message(notice.text)
    message.number, message.name = notice.speaker + 1, notice.name
    return message
