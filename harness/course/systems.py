"""How each course system names the files in its bulk download.

A system is a function from the download's files to its students. It passes over what it does not
recognise. Its second argument has the gradebook's ids, for names that can be read in two ways.

To add a system, write such a function and list it in `SYSTEMS`. If its gradebook is to be filled
in, write a layout in `exports` that gives the same system's name, and list it in `LAYOUTS`. Teach
`name_several_students` its names, so that a download inside a download is never one person's.
Then add a row to docs/course.md, and cases to test_downloads.py and test_gradebooks.py.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from harness.course.archives import ARCHIVE_SUFFIX, File, Unreadable
from harness.cpp.sources import is_unit

CANVAS, MOODLE, BLACKBOARD, PLAIN = "Canvas", "Moodle", "Blackboard", "plain"

# Each pattern takes the first id in a name, so what a student calls a file cannot change its owner.
CANVAS_NAME = re.compile(
    r"(?s)(?:(?P<early>LATE_)?(?P<anon>anon)_(?P<code>[A-Za-z0-9]+)"
    r"|(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+))"
    r"_(?:(?P<order>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
MOODLE_NAME = re.compile(r"(?s)(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD_NAME = re.compile(
    r"(?s)(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"[^:\n]*:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)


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
        """Take a file, with `name` for the part of its path that the system made up."""
        entry, *rest = file.path.parts
        self.entries.add(entry)
        if name or rest:
            self.files.append(replace(file, path=PurePosixPath(name, *rest), order=order))


def _matches(
    pattern: re.Pattern[str], files: Sequence[File]
) -> Iterator[tuple[File, re.Match[str]]]:
    for file in files:
        if match := pattern.fullmatch(file.path.parts[0]):
            yield file, match


def moodle(files: Sequence[File], roster: Collection[str]) -> list[Student]:
    students: dict[tuple[str, str], Student] = {}
    for file, match in _matches(MOODLE_NAME, files):
        key = match["id"], match["name"]
        students.setdefault(key, Student(*key)).add(file, match["file"])
    return list(students.values())


def canvas(files: Sequence[File], roster: Collection[str]) -> list[Student]:
    students: dict[tuple[str, str], Student] = {}
    anonymous = []
    for file, match in _matches(CANVAS_NAME, files):
        key = (match["code"], "anon") if match["anon"] else (match["id"], match["name"])
        student = students.setdefault(key, Student(*key))
        student.add(file, match["file"] or match["typed"], int(match["order"] or 0))
        student.late |= bool(match["late"] or match["early"])
        if match["anon"]:
            anonymous.append(student)
    # Among random codes, one that happens to be all digits may be somebody else's ID.
    if not all(student.id.isdecimal() for student in anonymous):
        for student in anonymous:
            student.doubt = "the download is anonymous"
    found = list(students.values())
    return [] if _only_looks_like_canvas(found) else found


def _only_looks_like_canvas(students: Sequence[Student]) -> bool:
    """Names such as ada_2024_1_hw.zip and cs_611_1001_ada.zip have a number that is no one's ID."""
    if len(students) != 1:
        return len({student.id for student in students}) * 2 <= len(students)
    works = {
        re.sub(r"-\d+\b", "", file.path.parts[0])
        for file in students[0].files
        if len(file.path.parts) > 1 or ARCHIVE_SUFFIX.search(file.path.name)
    }
    return len(works) > 1


def blackboard(files: Sequence[File], roster: Collection[str]) -> list[Student]:
    """The latest attempt that has any files counts."""
    attempts: dict[str, dict[str, list[tuple[File, str]]]] = defaultdict(lambda: defaultdict(list))
    students: dict[str, Student] = {}
    for file, match in _matches(BLACKBOARD_NAME, files):
        student = students.setdefault(match["owner"], Student("", ""))
        student.entries.add(file.path.parts[0])
        attempt = attempts[match["owner"]][match["time"]]
        if match["file"]:
            attempt.append((file, match["file"]))
        elif (receipt := _receipt(file)) and match["owner"].endswith(f"_{receipt['username']}"):
            student.id, student.name = receipt["username"], receipt["name"]
    for owner, student in students.items():
        times = attempts[owner]
        latest = max(times, key=lambda time: (bool(times[time]), time))
        for file, name in times[latest]:
            student.add(file, name)
        if len(times) > 1:
            student.notes.append(f"Of {len(times)} attempts, that of {latest} counts.")
    _find_usernames(students, roster)
    return list(students.values())


def _receipt(file: File) -> re.Match[str] | None:
    with suppress(Unreadable):
        return RECEIPT.match(file.head()[:500].decode(errors="replace"))
    return None


def _find_usernames(students: dict[str, Student], roster: Collection[str]) -> None:
    """Split Assignment_username for those with no receipt. Both parts may hold underscores."""
    unknown = [owner for owner, student in students.items() if not student.id]
    if not unknown:
        return
    titles = [owner.removesuffix(s.id) for owner, s in students.items() if s.id]
    if not titles:
        starts = [unknown[0][: gap.end()] for gap in re.finditer("_(?=.)", unknown[0])]
        shared = [start for start in starts if all(owner.startswith(start) for owner in unknown)]
        known = {username.casefold() for username in roster}
        hits = {
            start: sum(owner.removeprefix(start).casefold() in known for owner in unknown)
            for start in shared
        }
        titles = [start for start in shared if hits[start] == max(hits.values())]
    for owner in unknown:
        student = students[owner]
        usernames = {owner.removeprefix(title) for title in titles if owner.startswith(title)}
        student.id = student.name = min(usernames, key=len, default=owner)
        if len(usernames) != 1:
            student.doubt = f"with no receipt, it is unclear which part of {owner} is the username"


def plain(files: Sequence[File], roster: Collection[str]) -> list[Student]:
    """A folder or an archive each. ada/ and ada.zip may be two people, so they are kept apart."""
    students: dict[str, Student] = {}
    for file in files:
        entry = file.path.parts[0]
        is_folder = file.is_folder or len(file.path.parts) > 1
        if entry != ".." and (is_folder or ARCHIVE_SUFFIX.search(entry)):
            name = entry if is_folder else ARCHIVE_SUFFIX.sub("", entry) or entry
            students.setdefault(entry, Student(name, name)).add(file, "" if is_folder else entry)
    return list(students.values())


System = Callable[[Sequence[File], Collection[str]], list[Student]]

# The download is of the system that places the most. On a tie, the one listed first has it.
SYSTEMS: dict[str, System] = {MOODLE: moodle, BLACKBOARD: blackboard, CANVAS: canvas, PLAIN: plain}


def nobodys(files: Sequence[File], students: Sequence[Student]) -> list[str]:
    """The names at the top of these files that none of the students has."""
    placed = {entry for student in students for entry in student.entries}
    paths = [file.path for file in files if file.path.parts[0] not in placed]
    return sorted({str(path) if path.parts[0] == ".." else path.parts[0] for path in paths})


def may_be_work(file: File) -> bool:
    return is_unit(file.path) or bool(ARCHIVE_SUFFIX.search(file.path.name))


def name_several_students(files: Sequence[File]) -> bool:
    """Whether one student's files are really a course system's download of a class."""
    names = {part for file in files if may_be_work(file) for part in file.path.parts}
    ids = {match["id"] for name in names if (match := MOODLE_NAME.fullmatch(name))}
    owners = {match["owner"] for name in names if (match := BLACKBOARD_NAME.fullmatch(name))}
    # Canvas's pattern also fits a dated backup, such as game_2024_11_final.cpp.
    matches = [match for name in names if (match := CANVAS_NAME.fullmatch(name))]
    people = min(
        len({m["name"] or m["code"] for m in matches}), len({m["id"] or m["code"] for m in matches})
    )
    return len(ids) > 1 or len(owners) > 1 or people > 1
