"""What the instructor reads: grades.csv, and a summary that names all who need their attention."""

import csv
import io
import statistics
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from harness.checks.registry import CHECKS
from harness.course.marking import Marking
from harness.course.outputs import page_name
from harness.course.pages import one_line
from harness.course.systems.base import Student
from harness.report.files import as_cell
from harness.spec.text import count, marks

MOST_FAILED, WIDTH = 10, 79


@dataclass
class Row:
    """One student."""

    label: str
    student: Student
    marking: Marking
    score: float | None = None
    max_score: float = 0
    statuses: Mapping[str, str] = field(default_factory=dict)  # by check
    page_is_ours: bool = True


def grades_csv(rows: Sequence[Row], checks: Sequence[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "name", "score", "max_score", "late", "note", "feedback", *checks])
    for row in rows:
        student, marking = row.student, row.marking
        note = " ".join(filter(None, [marking.problem, *marking.notes]))
        id, name, note = (as_cell(one_line(text)) for text in (student.id, student.name, note))
        scores = ["", ""] if row.score is None else [marks(row.score), marks(row.max_score)]
        statuses = [row.statuses.get(check, "") for check in checks]
        late = "late" if student.late else ""
        writer.writerow([id, name, *scores, late, note, page_name(row.label), *statuses])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark to read UTF-8.


class Summary:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self.needs_attention = False

    def __str__(self) -> str:
        return "\n".join(self._lines).lstrip("\n") + "\n"

    def say(self, text: str) -> None:
        self._lines += ["", *_wrapped(text, "")]

    def list(self, heading: str, items: Iterable[str], *, serious: bool = True) -> None:
        """Nothing, if there are no items. An item's own line breaks are kept."""
        lines = []
        for item in items:
            first, *rest = item.split("\n")
            lines += [*_wrapped(first, "  "), *(f"      {one_line(line)}" for line in rest if line)]
        if lines:
            self.say(f"{heading}:")
            self._lines += lines
            self.needs_attention |= serious

    def describe_class(self, rows: Sequence[Row]) -> None:
        marked = [row for row in rows if row.score is not None]
        if not marked:
            return
        scores = [row.score or 0 for row in marked]
        self.say(
            f"Scores run from {marks(min(scores))} to {marks(max(scores))} out of "
            f"{marks(max(row.max_score for row in marked))}, with a median of "
            f"{marks(round(statistics.median(scores), 2))}."
        )
        tally = Counter(pair for row in marked for pair in row.statuses.items())
        failed = [name for name in CHECKS if tally[name, "fail"]]
        worst = sorted(failed, key=lambda name: -tally[name, "fail"])[:MOST_FAILED]
        if worst:
            width = max(len("check"), *map(len, worst))
            self._lines += ["", "Failed most:", f"  {'check':{width}}  failed  skipped  rule"]
            for name in worst:
                counts = f"{tally[name, 'fail']:6}  {tally[name, 'skip']:7}"
                self._lines.append(one_line(f"  {name:{width}}  {counts}  {CHECKS[name].title}"))

    def list_students(self, rows: Sequence[Row]) -> None:
        notes = [f"{r.label}: {one_line(note)}" for r in rows for note in r.marking.notes]
        self.list("More than one version", notes, serious=False)
        nested = [one_line(row.student.name) for row in rows if row.marking.inner_name]
        self.list("Listed under two names, as either may be the student's", nested, serious=False)
        causes = set()
        unmarked = []
        for row in rows:
            if row.score is None:
                cause = row.marking.cause
                details = f"\n{cause}" if cause not in causes else ""  # a class may share one
                unmarked.append(f"{row.label}: {one_line(row.marking.problem)}{details}")
                causes.add(cause)
        self.list(f"No mark for {count(len(unmarked), 'student')}", unmarked)


def _wrapped(text: str, indent: str) -> list[str]:
    """Names are never broken, so that they can be searched for and copied."""
    return textwrap.wrap(
        one_line(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_long_words=False,
        break_on_hyphens=False,
    )
