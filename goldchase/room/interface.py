"""What a room needs from the operating system. `posix` and `windows` each fill this in.

No method blocks but `Notifier.wait`. One that is turned away says so, and holds nothing.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from mmap import mmap


class Connection(ABC):
    """One process's handles on a room's shared memory and lock.

    It starts closed. A process joins with `attach`, or starts a room with `claim`, `create` and
    `publish`. It may be closed and used again.
    """

    holder_died = False
    """Whether the lock that we hold was taken over from a holder who died."""

    def __init__(self, key: str) -> None:
        self._key = key

    @property
    @abstractmethod
    def objects(self) -> list[tuple[str, str]]:
        """The kind and the name of each system object that the room is made of."""

    @abstractmethod
    def attach(self) -> mmap | None:
        """Map the room's memory; None if no person is in it, or it is being made or removed."""

    @abstractmethod
    def claim(self) -> bool:
        """Get the sole right to `create` the room, if nobody is in it. It lasts until `publish`."""

    @abstractmethod
    def create(self, size: int) -> mmap:
        """Make the room's objects, and map its memory. That is all zeros, and unlocked."""

    @abstractmethod
    def publish(self) -> None:
        """Let others into the room that we have made."""

    @abstractmethod
    def try_lock(self) -> bool:
        """Take the lock, if no living process has it, and set `holder_died`."""

    @abstractmethod
    def unlock(self) -> None:
        """Give the lock back."""

    def is_truncated(self) -> bool:
        """Whether another program has cut the memory short, so that reading it would crash."""
        return False

    def restore_size(self) -> None:  # noqa: B027
        """Undo such a truncation."""

    def was_deleted(self) -> bool:
        """Whether a person is still playing in a room of this name whose objects are gone."""
        return False

    def try_unlink(self) -> bool:
        """Remove the room's objects, unless a person is in it. False means: try again."""
        return True

    @abstractmethod
    def close(self) -> None:
        """Let go of every handle, and remove nothing."""


class Notifier(ABC):
    """Wakes the other processes in a room, is woken by them, and notices their deaths."""

    def __init__(self, key: str, token: int) -> None:
        self._key, self._token = key, token
        self.dead: set[int] = set()
        """The tokens of those whom we follow and know to be gone."""

    @property
    @abstractmethod
    def objects(self) -> list[tuple[str, str]]:
        """The kind and the name of each system object that is this process's own."""

    @abstractmethod
    def open(self) -> None:
        """From now on, count as alive and take notifications."""

    @abstractmethod
    def close(self) -> None:
        """Count as gone. This wakes everyone who follows us."""

    @abstractmethod
    def follow(self, tokens: Collection[int]) -> None:
        """From now on notify just these others, and notice their deaths."""

    @abstractmethod
    def notify(self) -> None:
        """Wake those whom we follow."""

    @abstractmethod
    def wait(self, sources: Sequence[int], timeout: float | None) -> Collection[int]:
        """Sleep until a source has input, we are notified or somebody dies. Says what is ready.

        Input is most likely a step, so it may already wake the others, who take as long to wake as
        the step takes to make.
        """

    def poll(self) -> None:
        """Take in the notifications and deaths up to now, without sleeping."""
        self.wait((), 0)

    def clean_up_after(self, token: int) -> None:  # noqa: B027
        """Remove what a dead process has left behind."""
