"""The instructor's export: finding the assignment's column and each student's row in it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness.course.download import Download
from harness.course.plain import PLAIN
from harness.course.sheet import DELIMITERS, Sheet, normalised
from harness.course.systems import SYSTEMS, blackboard
from harness.course.systems.base import Column, Export, Student, System
from harness.spec.failure import Refusal
from harness.spec.text import marks

MOST_BYTES, LAST_HEADING = 20 << 20, 20
NO_MARK_YET = re.compile(r"(?i)|-|needs (grading|marking).*|in progress.*")
IN_RUBRIC = "under [gradebook] in the rubric"
# The columns in which a plain folder's name is looked for, besides the system's own id.
OTHER_IDS = {"sis user id", "sis login id", "student id", "id number", "email address", "username"}


@dataclass(frozen=True)
class GradebookOptions:
    """The rubric's [gradebook] table."""

    column: str = ""
    id_column: str = ""
    points: float | None = None
    replace: bool = False


@dataclass
class Placing:
    rows: dict[str, list[int]] = field(default_factory=dict)  # by the student's label
    unplaced: dict[str, str] = field(default_factory=dict)  # why, by label
    absent: list[str] = field(default_factory=list)  # those with nothing in the download


@dataclass
class Filled:
    data: bytes
    written: dict[str, float]  # by label
    kept: dict[str, str]  # why the cell was left as it was, by label


class OwnSheet(System):
    """A gradebook from no known system. The rubric names its column of ids."""

    name = PLAIN

    def __init__(self, id_column: str) -> None:
        self._id_column = normalised(id_column)

    def read_export(self, sheet: Sheet, heading: int) -> Export | None:
        names = sheet.headings(heading)
        if self._id_column not in names or len(names) < 2:
            return None
        key = names.index(self._id_column)
        columns = [
            blackboard.translated_column(index, cell.text) or Column(index, cell.text)
            for index, cell in enumerate(sheet.rows[heading])
            if cell.text and index != key
        ]
        return Export(heading, sheet.below(heading, key), columns)


class Gradebook:
    def __init__(self, path: Path, options: GradebookOptions, title: str) -> None:
        self._path, self._options = path, options
        self._sheet, self._system, self._export = self._read()
        self.column = self._find_column(title)
        self.points = options.points or self._read_points()

    @property
    def roster(self) -> Collection[str]:
        """Every id, login and email address by which a student may go."""
        return [name for _, name in self._names(any_id=True)]

    @property
    def heading(self) -> str:
        return self._sheet.text(self._export.heading, self.column.index)

    def _read(self) -> tuple[Sheet, System, Export]:
        with self._path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise Refusal(f"{self._path} is over {MOST_BYTES >> 20} MB, too big for a gradebook")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise Refusal(f"{self._path} is a workbook or an archive; save the gradebook as CSV")
        id_column = self._options.id_column
        systems = [OwnSheet(id_column)] if id_column else SYSTEMS
        for delimiter in DELIMITERS:
            try:
                sheet = Sheet(data, delimiter)
            except UnicodeError:
                raise Refusal(f"{self._path} is damaged or is not text; export it again") from None
            for row in range(min(LAST_HEADING, len(sheet.rows))):
                for system in systems:
                    if export := system.read_export(sheet, row):
                        return sheet, system, export
        if id_column:
            raise Refusal(f"{self._path} has no column {id_column!r}; see id_column {IN_RUBRIC}")
        raise Refusal(
            f"{self._path} is not {' or '.join(system.export_name for system in systems)}; "
            f"for a sheet of your own, set id_column and column {IN_RUBRIC}"
        )

    def _find_column(self, title: str) -> Column:
        columns, wanted = self._export.columns, normalised(self._options.column)
        names = {c: self._sheet.text(self._export.heading, c.index) for c in columns}
        if self._system.exports_one_assignment:
            found = columns
        elif wanted:
            found = [c for c in columns if normalised(names[c]) == wanted]
            found = found or [c for c in columns if normalised(c.title) == wanted]
            # A column's number serves where its title came out of Excel in another encoding.
            found = found or [c for c in columns if re.findall(r"\d+", names[c])[-1:] == [wanted]]
        elif len(columns) == 1 and self._system.name != PLAIN:
            found = columns
        else:
            found = [c for c in columns if normalised(title) in normalised(c.title)]
            if len(found) == 1 and not normalised(found[0].title).endswith(normalised(title)):
                found = []  # "Project 2: Gold Chase" is the game, but "Gold Chase essay" is not
        if len(found) == 1:
            return found[0]
        if not columns:
            raise Refusal(f"{self._path} has no assignment's column; make it, and export again")
        choices = [names[column] for column in found or columns]
        problem = f"has no column {self._options.column!r}" if wanted and not found else ""
        raise Refusal(
            f"{self._path} {problem or 'has several columns that might take the marks'}; "
            f'{IN_RUBRIC}, name one, as in column = "{choices[0]}". It has: {"; ".join(choices)}'
        )

    def _read_points(self) -> float | None:
        text = self.column.points
        if not text:
            return None
        if re.search(r"(?i)percent|letter|text|complete|scale", text):
            raise Refusal(
                f"the column {self.heading} does not hold points; have it show a score and export "
                f"it again, or set points {IN_RUBRIC}"
            )
        points = None if "/" in text else _number(text.split()[0])
        if points is None:
            raise Refusal(f"cannot tell what {text!r} points means; set points {IN_RUBRIC}")
        return points or None

    def place(self, download: Download) -> Placing:
        """Find each student's row. A row that two students could claim goes to neither."""
        system = self._system.name
        if PLAIN not in (system, download.system) and system != download.system:
            raise Refusal(f"the download is from {download.system}, but {self._path} from {system}")
        compare_names = self._system.ids_may_be_groups and download.system == system
        index = defaultdict(set)
        for row, name in self._names(any_id=download.system == PLAIN):
            index[_key(name)].add(row)
        placing, claims = Placing(), defaultdict(list)
        for label, student in download.students.items():
            rows = sorted(index.get(_key(student.id), []))
            if student.doubt:
                placing.unplaced[label] = student.doubt
            elif not rows:
                placing.unplaced[label] = f"no row has the id {student.id}"
            elif len({self._who(row) for row in rows}) > 1:
                placing.unplaced[label] = f"{len(rows)} rows have the id {student.id}"
            elif compare_names and self._is_someone_else(student, rows[0]):
                placing.unplaced[label] = f"the id {student.id} is that of {self._who(rows[0])}"
            else:
                placing.rows[label] = rows
            for row in rows:
                claims[row].append(label)
        for labels in claims.values():
            for label in labels if len(labels) > 1 else []:
                placing.rows.pop(label, None)
                placing.unplaced.setdefault(label, f"{' and '.join(labels)} fit the same row")
        if not claims:
            label, why = next(iter(placing.unplaced.items()))
            raise Refusal(
                f"nobody in the download is in {self._path} (for {label}, {why}); "
                "give this assignment's export, or leave out --gradebook"
            )
        placing.absent = [self._who(row) for row in self._export.ids if row not in claims]
        return placing

    def _names(self, any_id: bool) -> Iterator[tuple[int, str]]:
        """Each row with its id. With `any_id`, also with its other ids, logins and addresses."""
        names = self._sheet.headings(self._export.heading)
        others = [i for i, name in enumerate(names) if any_id and name in OTHER_IDS]
        for row, own_id in self._export.ids.items():
            if any(cell.text for cell in self._sheet.rows[row][len(names) :]):
                continue  # its cells have slipped, so the mark would land in another column
            for text in filter(None, [own_id, *(self._sheet.text(row, i) for i in others)]):
                yield row, text
                if any_id:
                    yield row, text.partition("@")[0]

    def _who(self, row: int) -> str:
        """A row's first cells, which name the student in every layout."""
        cells = [cell.text for cell in self._sheet.rows[row][: self.column.index] if cell.text]
        return " ".join(cells[:2]) or self._export.ids[row]

    def _is_someone_else(self, student: Student, row: int) -> bool:
        """A group's folder has the group's number, and some other student may have the same.

        Only names in plain letters are compared, since Excel may have spoilt the others.
        """
        text = " ".join(cell.text for cell in self._sheet.rows[row])
        comparable = (student.name + self._who(row)).isascii() and "?" not in self._who(row)
        words = set(re.findall("[a-z]+", student.name.lower()))
        return comparable and bool(words) and words.isdisjoint(re.findall("[a-z]+", text.lower()))

    def scaled(self, score: float, most: float) -> float:
        return round(score * self.points / most if self.points else score, 2)

    def fill(
        self, placing: Placing, new: Mapping[str, float], ours: Collection[tuple[str, float]]
    ) -> Filled:
        """A cell that holds a mark is the instructor's, unless an earlier run wrote it: `ours`."""
        texts, filled = {}, Filled(b"", {}, {})
        separator = "," if self._has_decimal_commas() else "."
        for label, mark in new.items():
            for row in placing.rows.get(label, []):
                old = self._sheet.text(row, self.column.index)
                is_free = NO_MARK_YET.fullmatch(old) or (label, _number(old)) in ours
                if is_free or self._options.replace or _number(old) == mark:
                    texts[row] = marks(mark).replace(".", separator)
                    filled.written[label] = mark
                else:
                    filled.kept[label] = f"it already has {old}, where this run gives {marks(mark)}"
        filled.data = self._sheet.with_column(self.column.index, texts)
        return filled

    def _has_decimal_commas(self) -> bool:
        cells = [cell.text for row in self._sheet.rows for cell in row]
        for text in [*self.column.points.split(), *cells]:
            if match := re.fullmatch(r"\d+([.,])\d\d?", text):
                return match[1] == ","
        return self._sheet.delimiter == ";"


def _key(text: str) -> str:
    """An id in a form that outlasts Excel, which drops leading zeros and may add decimals."""
    text = unicodedata.normalize("NFC", text).casefold().strip()
    match = re.fullmatch(r"'?0*(\d+)(?:[.,]0{1,2})?", text)
    return match[1] if match else text


def _number(text: str) -> float | None:
    """None if it is no number, or if, like 1,000 and 1.000, it could be either of two."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d\d", text):  # Excel's Scientific format
        return float(text.replace(",", "."))
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+(?=[.,]))(?:[.,](\d\d?|\d{4,}))?", text)
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else None
