"""What a course system must provide, and the records that it returns."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from harness.course.archives import File
from harness.course.sheet import Sheet

NUMBER = re.compile(r"\d[\d.,]*")


@dataclass
class Student:
    id: str  # as the gradebook has it
    name: str
    files: list[File] = field(default_factory=list)
    entries: set[str] = field(default_factory=set)  # their names at the top of the download
    notes: list[str] = field(default_factory=list)
    late: bool = False
    doubt: str = ""  # why `id` must not be looked up in a gradebook
    may_be_a_section: bool = False  # only a folder's name says that this is one person

    def add(self, file: File, name: str, order: int = 0) -> None:
        """Take a file. `name` replaces the first part of its path, which the system made up."""
        entry, *rest = file.path.parts
        self.entries.add(entry)
        if name or rest:
            self.files.append(replace(file, path=PurePosixPath(name, *rest), order=order))


@dataclass(frozen=True)
class Column:
    """A column of the gradebook that can take marks."""

    index: int
    title: str
    points: str = ""  # full marks, as the export writes them


@dataclass(frozen=True)
class Export:
    """Where things are in an exported gradebook."""

    heading: int  # the row with the columns' names
    ids: dict[int, str]  # by row, for each row that is a student's
    columns: list[Column]


class System:
    name: str
    export_name: str  # what the instructor must export, as a message would name it
    # Matches the name of a file or folder at the top of a download, with the groups `id`, `name`
    # and `file`. It must take the first id, so that a student's own file name cannot change it.
    pattern: re.Pattern[str]
    exports_one_assignment = False  # so that the rubric need not name the column
    ids_may_be_groups = False  # so that a student's name must also match their row

    def students(self, files: Sequence[File], roster: Collection[str]) -> list[Student]:
        """Who handed in which files. Files that do not match the pattern are passed over.

        `roster` has the gradebook's ids, to settle names that can be read in two ways.
        """
        students: dict[tuple[str, str], Student] = {}
        for file, match in self.matches(files):
            key = match["id"], match["name"]
            students.setdefault(key, Student(*key)).add(file, match["file"])
        return list(students.values())

    def count_students(self, matches: Iterable[re.Match[str]]) -> int:
        """How many different people these matches of the pattern name."""
        return len({match["id"] for match in matches})

    def read_export(self, sheet: Sheet, heading: int) -> Export | None:
        """None unless the row `heading` is the heading of this system's gradebook."""
        return None

    def matches(self, files: Sequence[File]) -> Iterator[tuple[File, re.Match[str]]]:
        for file in files:
            if match := self.pattern.fullmatch(file.path.parts[0]):
                yield file, match
