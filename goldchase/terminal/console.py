"""The part of a terminal that differs between systems. `posix` and `windows` each fill it in."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from goldchase.terminal import keys


class BaseConsole(ABC):
    """The keyboard, the mouse and the window's size. It exists while curses runs."""

    encoding: str
    """That of the text which the terminal sends and shows."""
    sources: list[int]
    """The file descriptors, or handles, to wait on for events."""

    @staticmethod
    @abstractmethod
    def unfit() -> str | None:
        """Why curses cannot use this terminal, and the way out; None if it can."""

    @abstractmethod
    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Sleep until any of `sources` has input, and return those that have."""

    @abstractmethod
    def read(self, ready: Collection[int]) -> list[keys.Event]:
        """The events behind those of `sources` that are `ready`."""

    @abstractmethod
    def close(self) -> None:
        """Stop curses, and leave the terminal as it was found."""

    @abstractmethod
    def palette_size(self) -> int:
        """How many colours can be drawn with, once curses has started colour."""

    def colour(self, number: int) -> int:
        """What curses calls the colour that `colours` gives this number."""
        return number

    def cells(self, words: str) -> str:
        """`words` as curses must be given them, to take the columns that `text.width` says."""
        return words
