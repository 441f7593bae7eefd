"""Shares out the screen's rows and columns, the most needed parts first."""

from goldchase.records import Record
from mastermind.screen.mode import Board

WIDEST = 78
"""The most columns that text takes, however wide the screen is."""
MOST_REPLY_PEGS = 12
"""For a longer code a reply is shown as numbers alone."""


def in_view(start: int, size: int, total: int, wanted: int | None) -> range:
    """A window of `size` on `total` things, moved from `start` just enough to show `wanted`."""
    if wanted is not None:
        start = min(max(start, wanted - size + 1), wanted)
    start = max(min(start, total - size), 0)
    return range(start, min(start + size, total))


class Heights(Record):
    """The rows that each part gets. There are two margins, and a rule on each side of the board."""

    title: int
    margin: int
    secret: int
    rules: int
    board: int
    palette: int
    status: int
    note: int
    buttons: int
    pitch: int
    """The rows from one guess to the next: 2 if there is room for a gap."""

    @classmethod
    def fit(cls, rows: int, board: Board, urgent: int, note: int, buttons: int) -> "Heights":
        """Fit a board, and so many lines of note and buttons. `urgent` lines of note come first."""
        guesses = board.kind.limit
        got = dict.fromkeys(cls._fields, 0) | {"pitch": 1}
        for part, wanted in (
            ("board", 1),
            ("buttons", 1),
            ("note", max(urgent, 2)),
            ("secret", bool(board.revealed)),
            ("board", min(guesses, 3)),
            ("note", max(note, 2)),
            ("secret", 1),
            ("status", 1),
            ("palette", board.palette),
            ("title", 1),
            ("rules", 1),
            ("board", min(guesses, 10)),
            ("buttons", buttons),
            ("margin", 1),
            ("board", guesses),
        ):
            price = 2 if part in ("rules", "margin") else 1
            more = min(wanted - got[part], rows // price)
            got[part] += more
            rows -= more * price
        if rows >= guesses - 1:
            got |= {"board": 2 * guesses - 1, "pitch": 2}
        return cls(**got)


class Columns(Record):
    """A row of the board, left to right: its number, the pegs, the reply, the count."""

    left: int
    digits: int
    wide: bool
    pegs: int
    """How many are in view."""
    reply_pegs: bool
    counts: int
    width: int

    @classmethod
    def fit(cls, cols: int, board: Board, last_row: int) -> "Columns":
        rules = board.kind.rules
        length, digits = rules.length, max(len(str(last_row)), 2)
        reply = len(f" {length}b,{length}w")
        room = cols - (digits + 2) - reply
        # Pegs are narrow only to save scrolling, or where there is little room in any case.
        wide = 4 * length <= room or 2 * length > room >= 40
        pitch = 4 if wide else 2
        pegs = min(max(room // pitch, 1), length)
        room -= pegs * pitch
        reply_pegs = length <= MOST_REPLY_PEGS and length + 2 <= room
        if reply_pegs:
            room -= length + 2
        counts = len(f"  {rules.size:,} left") if rules.solvable else 0
        if counts > room:
            counts = 0
        room = max(room - counts, 0)
        return cls(room // 2, digits, wide, pegs, reply_pegs, counts, cols - room)

    @property
    def pitch(self) -> int:
        return 4 if self.wide else 2

    def peg(self, index: int) -> int:
        return self.left + self.digits + 2 + index * self.pitch

    @property
    def reply(self) -> int:
        return self.peg(self.pegs) + 1

    @property
    def end(self) -> int:
        return self.left + self.width
