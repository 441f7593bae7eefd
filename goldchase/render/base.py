"""The Map interface, through which alone the game reaches its player."""

from abc import ABC, abstractmethod

from goldchase.view import View

__all__ = ["Map", "View"]


class Map(ABC):
    """Shows a board and takes keys. A class of your own need not inherit from this one.

    `board` is read-only, a byte for each square, and always the board to show. It is a private
    copy, so no method runs under the room's lock, and a slow Map holds up only its own player.
    """

    keeps_pace = False
    """Optional. In a match, the game holds a step that comes early until its time, and asks for
    no key meanwhile. A Map that goes by `view.next_step` sets this, to have such a step dropped."""

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        self.board, self.rows, self.cols, self.view = board, rows, cols, view or View()

    @classmethod  # noqa: B027
    def check(cls) -> None:
        """Optional. Raise `Refused` if this Map cannot work; it is called before joining."""

    @classmethod
    def best_size(cls) -> tuple[int, int]:
        """Optional. The rows and columns that `goldchase random` is to give its maps."""
        return 18, 78

    @abstractmethod
    def drawMap(self) -> None:
        """The board has changed."""

    @abstractmethod
    def postNotice(self, text: str) -> None:
        """Tell the player something, without waiting for them."""

    @abstractmethod
    def getKey(self) -> str | int | None:
        """The next key or its code; None just to let the game catch up. EOFError quits."""

    def close(self) -> None:  # noqa: B027
        """Optional. The player has left the room, and the process is about to end."""
