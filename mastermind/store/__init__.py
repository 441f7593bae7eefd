"""Saved games and statistics. Whatever is wrong with the file, the game goes on.

A change that cannot be written is kept in memory, and tried again with the next. A game that is
being played holds a lock of its own, so that no other window takes it up.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from random import randrange

from mastermind.store import encoding
from mastermind.store.contents import Contents, Saved
from mastermind.store.file import File

Change = Callable[[Contents], None]

_RESTORED = "Your saved games were damaged, and have been restored from their backup."


def data_folder() -> str:
    from platformdirs import user_data_dir

    return user_data_dir("goldchase-mastermind", appauthor=False)


def game_number(day: date | None) -> int:
    """A number for a new game. A daily game has the same one in every window."""
    if day:
        return day.toordinal()
    return randrange(date.max.toordinal() + 1, encoding.GAME_NUMBERS.stop)


class Store:
    """The store in `folder`. With no folder, it remembers until the program ends."""

    def __init__(self, folder: str | None) -> None:
        self._file = File(folder) if folder else None
        self._unwritten: list[Change] = []
        self.contents = Contents()
        """As they were at the last `refresh` or change."""
        self.failure = ""
        """Why the file cannot be used at present; empty if it can."""
        self._damage = ""
        self.refresh()

    @classmethod
    def of_user(cls) -> "Store":
        """The store in the user's data folder."""
        try:
            folder = data_folder()
        except RuntimeError:
            store = cls(None)
            store.failure = "Games are not being saved: there is no home folder. Set HOME."
            return store
        return cls(folder)

    @property
    def problem(self) -> str:
        """What has been wrong with the file, in whole sentences; empty if nothing has."""
        return f"{self._damage} {self.failure}".strip()

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    @property
    def all_written(self) -> bool:
        return self.on_disk and not self._unwritten

    def refresh(self) -> None:
        """Catch up with what other windows have done."""
        if not self._file:
            return
        try:
            self.contents = self._with_unwritten(self._file.peek())
        except encoding.Damaged:
            if not self._restore(self._file):
                self.failure = f"{self._file.path} is damaged. The next save will keep a copy."
        except (OSError, encoding.Newer) as error:
            self.failure = _explain(error, self._file.path)
        else:
            if not self._unwritten:
                self.failure = ""

    def claim(self, number: int) -> bool:
        """Reserve a game for this window. Returns False if another has it."""
        with suppress(OSError):  # Where there are no locks, nothing is saved either.
            return not self._file or self._file.locks.acquire(number)
        return True

    def release_others(self, number: int | None) -> None:
        """Let other windows have every game but this one."""
        if self._file:
            for other in self._file.locks.held - {number}:
                self._file.locks.release(other)

    def resume(self, wanted: Callable[[Saved], bool]) -> Saved | None:
        """Claim the latest unfinished game that is `wanted`, and is not open in another window."""
        for number, saved in reversed(list(self.contents.unfinished.items())):
            if wanted(saved) and self.claim(number):
                self.refresh()  # Its last window may have played on before it let go.
                if number in self.contents.unfinished:
                    return self.contents.unfinished[number]
        return None

    def save(self, saved: Saved) -> None:
        """Keep a game for later, or count its result if it is over."""
        self.claim(saved.number)
        self._change(lambda contents: contents.put(saved))

    def set_show_count(self, shown: bool) -> None:
        self._change(lambda contents: setattr(contents, "show_count", shown))

    def close(self) -> None:
        """Try once more to write what is unwritten, and release every game."""
        if self._file:
            if self._unwritten:
                self._write(self._file)
            self._file.locks.close()

    def _change(self, change: Change) -> None:
        change(self.contents)
        if self._file:
            self._unwritten.append(change)
            self._write(self._file)

    def _write(self, file: File) -> None:
        try:
            with file.locked():
                try:
                    self.contents = self._with_unwritten(file.read())
                except encoding.Damaged:
                    # Without a backup, the contents still hold all that was read before the damage.
                    start = _RESTORED if self._restore(file) else "Your saved games were damaged."
                    self._damage = f"{start} The damaged file is kept as {file.keep_damaged()}."
                file.write(self.contents)
        except (OSError, encoding.Newer) as error:
            self.failure = _explain(error, file.path)
        else:
            self.failure, self._unwritten = "", []

    def _restore(self, file: File) -> bool:
        """Take the contents from the backup. Returns False if there is none."""
        backup = file.read_backup()
        if backup:
            self.contents, self._damage = self._with_unwritten(backup), _RESTORED
        return backup is not None

    def _with_unwritten(self, contents: Contents) -> Contents:
        for change in self._unwritten:
            change(contents)
        return contents


def _explain(error: OSError | encoding.Newer, path: str) -> str:
    if isinstance(error, OSError):
        return f"Games are not being saved: {error.filename or path}: {error.strerror}."
    return f"Games are not being saved: {path} is from a newer Mastermind. Upgrade to use it."
