"""goldchase-course grade: from a download to marks, feedback pages and a gradebook."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.course import assignment, download, marking, pages, store, summary
from harness.course.gradebook import Gradebook, Placing
from harness.course.marking import Marking, Run
from harness.course.outputs import FEEDBACK, GRADEBOOK, GRADES, SUMMARY, Outputs, page_name
from harness.course.pages import one_line
from harness.course.rubric import Rubric
from harness.course.store import Store
from harness.course.summary import Row, Summary
from harness.course.systems.base import Student
from harness.spec.failure import Refusal
from harness.spec.text import count, marks


def grade(source: Path, rubric: Rubric, export: Path | None, out: Path, run: Run) -> Summary:
    """All that can be refused is refused before the first game is built."""
    if source.resolve() in (out.resolve(), (out / FEEDBACK).resolve()):
        raise Refusal(f"--out would write into {source}; choose another folder")
    if export and export.resolve() in [(out / name).resolve() for name in (GRADEBOOK, GRADES)]:
        raise Refusal(f"--out would replace {export}; give the export, or choose another --out")
    book = Gradebook(export, rubric.gradebook, rubric.title) if export else None
    own = [out, export, rubric.path, rubric.map, *rubric.own_checks]
    instructors = [path.resolve() for path in own if path]

    with download.opened(source, book.roster if book else (), instructors) as found:
        placing = book.place(found) if book else Placing()
        _make_folder(out)
        with store.opened(out / store.NAME) as results:
            outputs = Outputs(out, results)
            tables = [GRADES, GRADEBOOK] if book else [GRADES]
            for name in [*tables, SUMMARY]:
                outputs.claim(name)
            outputs.refuse_another_class(found.students)

            run = replace(run, private=[*instructors, source.resolve()])
            markings = marking.mark(found, rubric, results, run)
            rows = [
                _hand_back(label, student, markings[label], rubric, results, outputs)
                for label, student in found.students.items()
            ]
            outputs.write(GRADES, summary.grades_csv(rows, list(rubric.plan.weights)))

            report = Summary()
            report.say(_headline(found.system, rows, rubric))
            report.describe_class(rows)
            report.list_students(rows)
            report.list("Not placed with any student", map(one_line, found.unplaced))
            if book:
                _fill_in(book, placing, rows, results, outputs, report)
            _tidy(out, rows, bool(book), outputs, report)
            if assignment.handout_is_outdated(rubric):
                report.say("The handout no longer matches the rubric; `init` brings it up to date.")
            files = [*tables, f"{FEEDBACK}/", SUMMARY]
            report.say(f"Wrote {', '.join(files)} in {out}.")
            outputs.write(SUMMARY, str(report).encode())
    return report


def _make_folder(out: Path) -> None:
    for folder in (out, out / FEEDBACK):
        if os.path.lexists(folder) and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise Refusal(f"{folder} is not a folder that can be written; choose another --out")
    out.mkdir(0o700, parents=True, exist_ok=True)  # the class may have accounts on this machine


def _hand_back(
    label: str, student: Student, marking: Marking, rubric: Rubric, results: Store, outputs: Outputs
) -> Row:
    """Write one student's page, unless the instructor has changed it, and return their row."""
    if marking.inner_name:  # This name is right whichever of the two is the student's.
        student = replace(student, name=f"{student.name}/{marking.inner_name}")
    row, grade = Row(label, student, marking), None
    if not marking.problem:
        grade = rubric.weigh(results.grade(label))
        if grade.max_score:
            row.score, row.max_score = grade.score, grade.max_score
            row.statuses = {result.name: result.status for result in grade.results}
        else:
            grade, marking.problem = None, "No check that is worth marks could be judged."
    row.page_is_ours = outputs.is_free(page_name(label))
    if row.page_is_ours:
        page = pages.feedback(rubric, student, marking.notes, grade, marking.problem)
        outputs.write(page_name(label), page)
    return row


def _headline(system: str, rows: Sequence[Row], rubric: Rubric) -> str:
    marked = [row for row in rows if row.score is not None]
    kept = sum(row.marking.kept for row in marked)
    return (
        f"A {system} download of {count(len(rows), 'student')}, marked by "
        f"{rubric.path or 'the default rubric'}: {len(marked) - kept} graded, {kept} unchanged, "
        f"{len(rows) - len(marked)} with no mark."
    )


def _fill_in(
    book: Gradebook,
    placing: Placing,
    rows: Sequence[Row],
    results: Store,
    outputs: Outputs,
    report: Summary,
) -> None:
    new = {r.label: book.scaled(r.score, r.max_score) for r in rows if r.score is not None}
    heading = one_line(book.heading)
    filled = book.fill(placing, new, results.filled(heading))
    results.note_filled(heading, filled.written)
    outputs.write(GRADEBOOK, filled.data)

    scale = (
        f"out of {marks(book.points)}"
        if book.points
        else "unscaled, since neither the export nor the rubric gives its points"
    )
    report.say(
        f"The gradebook's column {heading} has {count(len(filled.written), 'mark')}, {scale}."
    )
    absent = map(one_line, placing.absent)
    report.list("In the gradebook, with nothing in the download", absent, serious=False)
    for title, reasons in [
        ("Not found in the gradebook", placing.unplaced),
        ("Left as they were, until the rubric says replace = true under [gradebook]", filled.kept),
    ]:
        report.list(title, (f"{label}: {one_line(why)}." for label, why in reasons.items()))


def _tidy(
    out: Path, rows: Sequence[Row], has_book: bool, outputs: Outputs, report: Summary
) -> None:
    """Leave no old mark about that could be taken for a new one."""
    edited = [str(out / page_name(row.label)) for row in rows if not row.page_is_ours]
    report.list("Not brought up to date, since you have changed them", edited)
    if removed := outputs.remove_other_pages([row.label for row in rows]):
        report.say(f"Removed {count(removed, 'page')} of students who are not in this download.")
    if not has_book and outputs.remove(GRADEBOOK):
        report.say(f"Removed the last run's {GRADEBOOK}; --gradebook makes a new one.")
