"""A record of a check's play, frame by frame, for --show."""

from typing import NamedTuple

from harness.driver.link import Link
from harness.spec.board import Layout, differences

MOST_FRAMES = 100_000
NEW_GAME = "Player 1 starts a game."


class Frame(NamedTuple):
    caption: str
    notices: list[str]
    size: tuple[int, int]  # when it changes, the board begins again from empty floor
    changes: dict[int, int]  # what each square that differs from the frame before now holds


class Film:
    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self._board = b""
        self._notices: dict[Link, int] = {}

    def add(self, caption: str, layout: Layout, board: bytes, link: Link) -> None:
        """Add this board, with the notices that have come to this player since their last frame."""
        size = layout.rows, layout.cols
        if len(self.frames) == MOST_FRAMES or len(board) != len(layout.walls):
            return
        if not self.frames or self.frames[-1].size != size:
            self._board = bytes(len(board))
        changes = {square: board[square] for square in differences(self._board, board)}
        new = link.last.notices - self._notices.get(link, 0)
        texts = list(link.events.notices)[-new:] if new else []
        notices = [f"{link.name} is told: {text}" for text in texts]
        if new and not texts:
            notices = [f"{link.name} gets a notice."]
        self.frames.append(Frame(caption, notices, size, changes))
        self._board, self._notices[link] = board, link.last.notices
