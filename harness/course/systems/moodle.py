"""Moodle: `Ada Lovelace_101_assignsubmission_file/game.cpp`, and the grading worksheet."""

import re

from harness.course.sheet import Sheet
from harness.course.systems.base import NUMBER, Column, Export, System

PARTICIPANT = re.compile(r"(\D+)(\d+)")


class Moodle(System):
    name = "Moodle"
    export_name = "a Moodle grading worksheet"
    pattern = re.compile(r"(?s)(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
    exports_one_assignment = True
    ids_may_be_groups = True

    def read_export(self, sheet: Sheet, heading: int) -> Export | None:
        """The headings and the word Participant may be translated, so this also goes by place."""
        names = sheet.headings(heading)
        if sum(map(bool, names)) < 3 or (heading + 1 == len(sheet.rows)):
            return None
        first = next(index for index, name in enumerate(names) if name)
        texts = sheet.below(heading, names.index("identifier") if "identifier" in names else first)
        ids = {row: match[2] for row in texts if (match := PARTICIPANT.fullmatch(texts[row]))}
        if not ids or ("identifier" not in names and next(iter(texts)) not in ids):
            return None

        def all_values(column: int) -> str:
            return "/".join(sorted({sheet.text(row, column) for row in ids} - {""}))

        # Maximum Grade is the last column with the same number in every row. Grade is before it.
        numbers = [
            i
            for i in range(first + 3, len(names))
            if NUMBER.fullmatch(all_values(i)) and all(sheet.text(row, i) for row in ids)
        ]
        if "grade" in names and "identifier" in names:
            grade = names.index("grade")
            points = all_values(names.index("maximum grade")) if "maximum grade" in names else ""
            points = "a scale" if "scale" in names else points
        elif numbers:
            grade, points = numbers[-1] - 1, all_values(numbers[-1])
        else:
            return None
        return Export(heading, ids, [Column(grade, sheet.text(heading, grade), points)])
