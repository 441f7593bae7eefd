"""The folder that `grade` writes to. It replaces or removes only what it wrote itself."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from harness.course.store import Store
from harness.report.output import write_whole
from harness.spec.failure import Refusal

GRADES, GRADEBOOK, SUMMARY, FEEDBACK = "grades.csv", "gradebook.csv", "summary.txt", "feedback"


def page_name(label: str) -> str:
    return f"{FEEDBACK}/{label}.html"


class Outputs:
    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._ours = store.written()

    def _digest(self, name: str) -> str:
        """Empty for anything but a plain file."""
        path = self._folder / name
        is_plain = path.is_file() and not path.is_symlink()
        return hashlib.sha256(path.read_bytes()).hexdigest() if is_plain else ""

    def _is_ours(self, name: str) -> bool:
        return (name, self._digest(name)) in self._ours

    def is_free(self, name: str) -> bool:
        return not os.path.lexists(self._folder / name) or self._is_ours(name)

    def claim(self, name: str) -> None:
        if not self.is_free(name):
            raise Refusal(
                f"{self._folder / name} is yours, or you have changed it; "
                "move it away, or choose another --out"
            )

    def refuse_another_class(self, labels: Collection[str]) -> None:
        pages = self._pages()
        if pages and pages.isdisjoint(map(page_name, labels)):
            raise Refusal(f"{self._folder} has the marks of other students; choose another --out")

    def write(self, name: str, data: bytes) -> None:
        self.claim(name)
        digest = hashlib.sha256(data).hexdigest()
        if digest != self._digest(name):
            self._store.note_written(name, digest)  # first, in case the run ends between the two
            (self._folder / name).parent.mkdir(exist_ok=True)
            write_whole(self._folder / name, data)

    def remove(self, name: str) -> bool:
        """Returns whether there was such a file of ours."""
        if is_ours := self._is_ours(name):
            (self._folder / name).unlink()
        return is_ours

    def remove_other_pages(self, labels: Collection[str]) -> int:
        return sum(map(self.remove, self._pages().difference(map(page_name, labels))))

    def _pages(self) -> set[str]:
        names = {name for name, _ in self._ours if name.startswith(f"{FEEDBACK}/")}
        return {name for name in names if (self._folder / name).exists()}
