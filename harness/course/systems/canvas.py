"""Canvas: `lovelaceada_LATE_101_9001_game.cpp`, or `anon_aB3xQ_9001_game.cpp` if anonymous."""

import re
from collections.abc import Collection, Iterable, Sequence

from harness.course.archives import ARCHIVE_SUFFIX, File
from harness.course.sheet import Sheet
from harness.course.systems.base import NUMBER, Column, Export, Student, System

COLUMN = re.compile(r"(?s)(?P<title>.*\S)\s*[(\uff08]\d+[)\uff09]")


class Canvas(System):
    name = "Canvas"
    export_name = "a Canvas gradebook"
    pattern = re.compile(
        r"(?s)(?:(?P<anon_late>LATE_)?anon_(?P<code>[A-Za-z0-9]+)"
        r"|(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+))"
        r"_(?:(?P<order>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
    )

    def students(self, files: Sequence[File], roster: Collection[str]) -> list[Student]:
        students: dict[tuple[str, str], Student] = {}
        anonymous = []
        for file, match in self.matches(files):
            key = (match["code"], "anon") if match["code"] else (match["id"], match["name"])
            student = students.setdefault(key, Student(*key))
            student.add(file, match["file"] or match["typed"], int(match["order"] or 0))
            student.late |= bool(match["late"] or match["anon_late"])
            if match["code"]:
                anonymous.append(student)
        # Among random codes, one that happens to be all digits may be somebody else's ID.
        if not all(student.id.isdecimal() for student in anonymous):
            for student in anonymous:
                student.doubt = "the download is anonymous"
        found = list(students.values())
        return [] if _only_looks_like_canvas(found) else found

    def count_students(self, matches: Iterable[re.Match[str]]) -> int:
        """The pattern also fits dated backups, such as game_2024_11_a.cpp, so names must differ."""
        people = [(m["code"] or m["name"], m["code"] or m["id"]) for m in matches]
        return min(len({name for name, _ in people}), len({id for _, id in people}))

    def read_export(self, sheet: Sheet, heading: int) -> Export | None:
        names = sheet.headings(heading)
        if "id" not in names or not {"student", "section", "sis login id"} & set(names):
            return None
        ids = sheet.below(heading, names.index("id"))
        # Points Possible, in whatever language, is a row with no ID. It comes first unless sorted.
        spare = [row for row in range(heading + 1, len(sheet.rows)) if row not in ids]
        named = [row for row in spare if "points possible" in sheet.headings(row)]
        first_student = min(ids, default=0)
        leading = [row for row in spare if row < first_student]
        columns = []
        for index, cell in enumerate(sheet.rows[heading]):
            if match := COLUMN.fullmatch(cell.text):
                texts = [sheet.text(row, index) for row in named or leading]
                points = next(filter(NUMBER.search, texts), "")
                columns.append(Column(index, match["title"], points))
        return Export(heading, ids, columns)


def _only_looks_like_canvas(students: Sequence[Student]) -> bool:
    """Names such as ada_2024_1_hw.zip and cs_611_1001_ada.zip have a number that is no one's ID."""
    if len(students) != 1:
        return len({student.id for student in students}) * 2 <= len(students)
    projects = {
        re.sub(r"-\d+\b", "", file.path.parts[0])
        for file in students[0].files
        if len(file.path.parts) > 1 or ARCHIVE_SUFFIX.search(file.path.name)
    }
    return len(projects) > 1
