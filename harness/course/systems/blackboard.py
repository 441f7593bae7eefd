"""Blackboard: `Title_ada_attempt_2025-03-01-09-00-00_game.cpp`, and a receipt for each attempt."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

from harness.course.archives import File, Unreadable
from harness.course.sheet import Sheet
from harness.course.systems.base import NUMBER, Column, Export, Student, System

RECEIPT = re.compile(r"[^:\n]*:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.MULTILINE)
COLUMN = re.compile(r"(?s)(?P<title>.*\S)\s*\[[^\[\]]*:(?P<points>[^\[\]]*)\]\s*\|\s*\d+")


class Blackboard(System):
    name = "Blackboard"
    export_name = "a Blackboard gradebook"
    # `id` is the assignment's title and the username together. A receipt has no `file`.
    pattern = re.compile(
        r"(?s)(?P<id>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
    )

    def students(self, files: Sequence[File], roster: Collection[str]) -> list[Student]:
        """The latest attempt that has any files counts."""
        attempts: dict[str, dict[str, list[tuple[File, str]]]] = defaultdict(dict)
        students: dict[str, Student] = {}
        for file, match in self.matches(files):
            student = students.setdefault(match["id"], Student("", ""))
            student.entries.add(file.path.parts[0])
            attempt = attempts[match["id"]].setdefault(match["time"], [])
            if match["file"]:
                attempt.append((file, match["file"]))
            elif (receipt := _receipt(file)) and match["id"].endswith(f"_{receipt['username']}"):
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

    def read_export(self, sheet: Sheet, heading: int) -> Export | None:
        names = sheet.headings(heading)
        matches = [COLUMN.fullmatch(cell.text) for cell in sheet.rows[heading]]
        if "username" not in names or not (any(matches) or "last access" in names):
            return None
        columns = [
            Column(index, match["title"], match["points"].strip().removesuffix("Score").strip())
            for index, match in enumerate(matches)
            if match and "up to" not in match["points"]  # Blackboard works those out itself
        ]
        return Export(heading, sheet.below(heading, names.index("username")), columns)


def translated_column(index: int, heading: str) -> Column | None:
    """A column of an export in another language, which is read as the instructor's own sheet."""
    if not (match := COLUMN.fullmatch(heading)):
        return None
    points = NUMBER.search(match["points"])
    return Column(index, match["title"], points[0] if points else "")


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
