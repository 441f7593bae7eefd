"""Between a room and a Map: keeps the Map's board and view current, and makes the calls to it."""

from collections.abc import Callable

from goldchase.board import ALL_GOLD_ALIKE
from goldchase.controls import PLAYING, Mode
from goldchase.render.base import Map
from goldchase.room.names import is_person
from goldchase.room.room import Room
from goldchase.view import Message, View

STALLED = "Waiting for a stopped player. You can still quit with Q."

_AS_IT_IS = bytes(range(256))


class Presenter:
    """Passes on to a Map what the room knows and its player may see."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._disguise = _AS_IT_IS if is_person(room.token) else ALL_GOLD_ALIKE
        self._drawn = room.board.translate(self._disguise)
        self.board = memoryview(self._drawn).toreadonly()
        self.view = view = View()
        view.introduce(room.setup, room.place, room.token)
        view.wait, view.report_locks = room.wait, self._report_locks
        view.objects = (*room.connection.objects, *room.notifier.objects)
        self._update_view(PLAYING)
        view.update_steps(room.state)
        room.touched = []

    def show(self, renderer: Map, mode: Mode) -> None:
        """Draw once if the board is not the one last drawn, and post the notices that are due."""
        room, view, was_stalled = self._room, self.view, self.view.stalled
        if (
            room.state.status is not self._status
            or mode != view.mode
            or room.stalled != was_stalled
        ):
            self._update_view(mode)
        view.update_steps(room.state)
        view.changed = self._copy_changes()
        if view.changed != []:
            renderer.drawMap()
        if room.stalled and not was_stalled:
            renderer.postNotice(STALLED)
        while room.inbox:
            renderer.postNotice(Message(room.inbox.pop(0)))

    def _update_view(self, mode: Mode) -> None:
        room = self._room
        self._status = room.state.status
        self.view.update(room.state, room.board, room.setup.layout.cols)
        self.view.mode, self.view.stalled = mode, room.stalled

    def _copy_changes(self) -> list[int] | None:
        """Bring the Map's board up to date. Returns what `View.changed` is to hold."""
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

    def _report_locks(self, observer: Callable[[str, int], None]) -> None:
        self._room.lock_observer = observer
