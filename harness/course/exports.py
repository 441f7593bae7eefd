"""How each course system lays out the gradebook that it exports.

A layout is a function that takes a sheet and the row that may be its heading, and returns what it
finds there, or None if that is not its system's heading.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from harness.course.sheet import Sheet
from harness.course.systems import BLACKBOARD, CANVAS, MOODLE, PLAIN

NUMBER = re.compile(r"\d[\d.,]*")
CANVAS_COLUMN = re.compile(r"(?s)(?P<title>.*\S)\s*[(\uff08]\d+[)\uff09]")
BLACKBOARD_COLUMN = re.compile(
    r"(?s)(?P<title>.*\S)\s*\[[^\[\]]*:(?P<points>[^\[\]]*)\]\s*\|\s*\d+"
)
PARTICIPANT = re.compile(r"(\D+)(\d+)")
# Besides its own key, the columns in which a plain folder's name is looked for.
OTHER_IDS = {"sis user id", "sis login id", "student id", "id number", "email address", "username"}


@dataclass(frozen=True)
class Column:
    """One that can take marks."""

    index: int
    title: str
    points: str = ""  # as written


@dataclass(frozen=True)
class Export:
    system: str
    heading: int  # the row with the columns' names
    ids: dict[int, str]  # by row, for each row that is a student's
    columns: list[Column]


def headings(sheet: Sheet, row: int) -> list[str]:
    return [normalised(cell.text) for cell in sheet.rows[row]]


def normalised(text: str) -> str:
    """A name with its case and spacing evened out."""
    return " ".join(text.replace("_", " ").casefold().split())


def _ids(sheet: Sheet, heading: int, column: int) -> dict[int, str]:
    texts = {row: sheet.text(row, column) for row in range(heading + 1, len(sheet.rows))}
    return {
        row: text for row, text in texts.items() if text and text != sheet.text(heading, column)
    }


def canvas(sheet: Sheet, heading: int) -> Export | None:
    names = headings(sheet, heading)
    if "id" not in names or not {"student", "section", "sis login id"} & set(names):
        return None
    ids = _ids(sheet, heading, names.index("id"))
    # Points Possible, in whatever language, is a row with no ID. It comes first unless sorted.
    spare = [row for row in range(heading + 1, len(sheet.rows)) if row not in ids]
    named = [row for row in spare if "points possible" in headings(sheet, row)]
    leading = [row for row in spare if row < min(ids, default=0)]
    columns = []
    for index, cell in enumerate(sheet.rows[heading]):
        if match := CANVAS_COLUMN.fullmatch(cell.text):
            texts = [sheet.text(row, index) for row in named or leading]
            columns.append(Column(index, match["title"], next(filter(NUMBER.search, texts), "")))
    return Export(CANVAS, heading, ids, columns)


def blackboard(sheet: Sheet, heading: int) -> Export | None:
    names = headings(sheet, heading)
    matches = [BLACKBOARD_COLUMN.fullmatch(cell.text) for cell in sheet.rows[heading]]
    if "username" not in names or not (any(matches) or "last access" in names):
        return None
    columns = [
        Column(index, match["title"], match["points"].strip().removesuffix("Score").strip())
        for index, match in enumerate(matches)
        if match and "up to" not in match["points"]  # Blackboard works those out itself
    ]
    return Export(BLACKBOARD, heading, _ids(sheet, heading, names.index("username")), columns)


def moodle(sheet: Sheet, heading: int) -> Export | None:
    """Its headings and the word Participant are translated, so this goes by their places too."""
    names = headings(sheet, heading)
    if sum(map(bool, names)) < 3 or (heading + 1 == len(sheet.rows)):
        return None
    first = next(index for index, name in enumerate(names) if name)
    texts = _ids(sheet, heading, names.index("identifier") if "identifier" in names else first)
    found = {row: match for row, text in texts.items() if (match := PARTICIPANT.fullmatch(text))}
    if not found or ("identifier" not in names and next(iter(texts)) not in found):
        return None

    def all_values(column: int) -> str:
        return "/".join(sorted({sheet.text(row, column) for row in found} - {""}))

    # Maximum Grade is the last column with one number all the way down, and Grade comes before it.
    numbers = [
        i
        for i in range(first + 3, len(names))
        if NUMBER.fullmatch(all_values(i)) and all(sheet.text(row, i) for row in found)
    ]
    if "grade" in names and "identifier" in names:
        grade = names.index("grade")
        points = all_values(names.index("maximum grade")) if "maximum grade" in names else ""
        points = "a scale" if "scale" in names else points
    elif numbers:
        grade, points = numbers[-1] - 1, all_values(numbers[-1])
    else:
        return None
    ids = {row: match[2] for row, match in found.items()}
    return Export(MOODLE, heading, ids, [Column(grade, sheet.text(heading, grade), points)])


def own(id_column: str, sheet: Sheet, heading: int) -> Export | None:
    """Any other sheet. The rubric names its columns."""
    names = headings(sheet, heading)
    if normalised(id_column) not in names or len(names) < 2:
        return None
    key = names.index(normalised(id_column))
    columns = []
    for index, cell in enumerate(sheet.rows[heading]):
        if match := BLACKBOARD_COLUMN.fullmatch(cell.text):  # translated, so `blackboard` missed it
            points = NUMBER.search(match["points"])
            columns.append(Column(index, match["title"], points[0] if points else ""))
        elif cell.text and index != key:
            columns.append(Column(index, cell.text))
    return Export(PLAIN, heading, _ids(sheet, heading, key), columns)


Layout = Callable[[Sheet, int], Export | None]
LAYOUTS: list[Layout] = [canvas, blackboard, moodle]
