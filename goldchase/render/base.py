"""The Map interface, through which alone the game reaches its player."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, NoReturn

from goldchase.board import NOWHERE, SEATS
from goldchase.controls import PLAYING, Mode


class Player(NamedTuple):
    """A line of the roster."""

    number: int
    name: str
    bot: bool
    wins: int


class Message(str):
    """A notice that a player wrote, with who that was."""

    number: int
    name: str


class View:
    """What a Map may know beyond the board. The game keeps it current; it is read-only."""

    room: str = ""
    steal: bool = False
    has_gold: bool = True
    """Whether the map hides any."""
    exits: Sequence[int] = ()
    """The squares from which the board can be left."""
    watching: bool = False
    number: int | None = None
    """Our own; None for a spectator."""

    changed: Sequence[int] | None = None
    """In `drawMap`: the squares that differ from the board last drawn; None if any might."""
    squares: Sequence[int] = (NOWHERE,) * SEATS
    """Where players 1 to 5 stand; -1 for those not on the board."""

    stamp: int = 0
    """Goes up whenever one of the following changes."""
    roster: Sequence[Player] = ()
    round: int = 1
    gold_left: int = 0
    """Pieces on the board, of both kinds."""
    carrier: int | None = None
    """Who has the real gold, if we may know it."""
    winner: int | None = None
    stalled: bool = False
    """Whether the game is waiting for a stopped player."""
    mode: Mode = PLAYING

    wait: Callable[[Sequence[int], float | None], Collection[int]] | None = None
    """`wait(sources, timeout)` sleeps until one of those file descriptors (on Windows, handles)
    has input, or another player acts, or the time is up. Its result holds the ready sources."""
    objects: Sequence[tuple[str, str]] = ()
    """The kind and the name of each system object that the room uses."""
    report_locks: Callable[[Callable[[str, int], None]], None] | None = None
    """Takes a function to call with "lock" or "unlock" and the shared board's CRC-32. That runs
    under the lock, so it must not block."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("the view is read-only")


class Map(ABC):
    """Shows a board and takes keys. A class of your own need not inherit from this one.

    `board` is read-only, a byte for each square, and always the board to show. It is a private
    copy, so no method runs under the room's lock, and a slow Map holds up only its own player.
    """

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        self.board, self.rows, self.cols, self.view = board, rows, cols, view or View()

    @classmethod  # noqa: B027
    def check(cls) -> None:
        """Optional. Raise `Refused` if this Map cannot work; it is called before joining."""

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
